"""Joining the heads' logits into calibrated ones, on validation data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from engine.learning import tuning

# A normal prior holds each share near its default and each offset near 0 while validation data is thin.
DEFAULT_SHARE = 0.8
_PRIOR_DEVIATION = 0.4


@dataclass(frozen=True)
class Blend:
    """A share for each head and an offset for each answer. `loss` is the penalised log loss of a text."""

    shares: np.ndarray
    offsets: np.ndarray
    loss: float = 0.0

    def logits(self, heads: Sequence[np.ndarray]) -> np.ndarray:
        return np.tensordot(self.shares, heads, axes=1) + self.offsets


def default_blend(heads: int, answers: int) -> Blend:
    return Blend(np.full(heads, DEFAULT_SHARE), np.zeros(answers))


def blend(heads: Sequence[np.ndarray], answers: np.ndarray, weights: np.ndarray) -> Blend:
    """Platt scaling over several heads: the blend with the least log loss, every answer counting equally."""
    stacked, count = np.array(heads), len(heads)
    start = default_blend(count, stacked.shape[2])
    prior = np.concatenate((start.shares, start.offsets))
    # A family's variants share one text's weight, and are no more evidence than that text.
    weights = tuning.balanced(answers, weights) * min(1.0, weights.mean())
    truth = np.eye(stacked.shape[2])[answers]
    # An answer that validation lacks says nothing about its own score.
    absent = np.where(truth.any(axis=0), 0, -1e4)

    def objective(values: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(np.tensordot(values[:count], stacked, axes=1) + values[count:] + absent, axis=1)
        errors = (np.exp(logs) - truth) * weights[:, None]
        slopes = np.concatenate(((stacked * errors).sum(axis=(1, 2)), errors.sum(axis=0)))
        distance = (values - prior) / _PRIOR_DEVIATION
        loss = -(weights * (truth * logs).sum(axis=1)).sum() + (distance**2).sum() / 2
        return loss, slopes + distance / _PRIOR_DEVIATION

    bounds = [(0, None)] * count + [(None, None)] * stacked.shape[2]
    best = minimize(objective, prior, jac=True, method="L-BFGS-B", bounds=bounds)
    return Blend(best.x[:count], best.x[count:], float(best.fun / weights.sum()))
