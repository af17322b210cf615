"""The proportional-odds model, with a ridge penalty so that wide or separable data still have one answer."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

# The penalty grows with the columns, so that the prior spread of the whole score does not.
COLUMNS_PER_PENALTY = 25


@dataclass(frozen=True, eq=False)
class Ordinal:
    """A missing value counts as the column's `centre`, plus that column's entry in `gaps`."""

    centre: np.ndarray
    slopes: np.ndarray
    gaps: np.ndarray
    cuts: np.ndarray

    def effects(self, matrix: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(matrix), self.gaps, (matrix - self.centre) * self.slopes)

    def chances(self, matrix: np.ndarray) -> np.ndarray:
        # A matrix product would round a row differently in batches of different sizes.
        score = np.ascontiguousarray(self.effects(matrix)).sum(axis=1, keepdims=True)
        return np.diff(expit(self.cuts - score), prepend=0, append=1)


def means(matrix: np.ndarray, otherwise: np.ndarray | float = 0.0) -> np.ndarray:
    """Each column's mean over the values that it has."""
    given = (~np.isnan(matrix)).sum(axis=0)
    return np.where(given, np.nansum(matrix, axis=0, dtype=float) / np.maximum(given, 1), otherwise)


def constant(labels: np.ndarray, levels: int, width: int) -> Ordinal:
    """The model that gives every row the shares of the labels."""
    counts = np.bincount(labels, minlength=levels) + 0.5
    return Ordinal(
        np.zeros(width), np.zeros(width), np.zeros(width), logit(counts.cumsum()[:-1] / counts.sum())
    )


def fit(matrix: np.ndarray, labels: np.ndarray, levels: int) -> Ordinal:
    width, missing, centre = matrix.shape[1], np.isnan(matrix), means(matrix)
    centred = np.where(missing, 0, matrix - centre)
    # Scaling up a rare yes/no column would free it from the penalty.
    binary = ((matrix == 0) | (matrix == 1) | missing).all(axis=0)
    spread = centred.std(axis=0)
    scale = np.where(binary | (spread == 0), 1, spread)
    gappy = missing.any(axis=0)
    design = np.hstack([centred / scale, missing[:, gappy]])
    size, penalty = design.shape[1], max(1, width / COLUMNS_PER_PENALTY)

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        slopes, edges = values[:size], np.concatenate([[-np.inf], values[size:].cumsum(), [np.inf]])
        score = design @ slopes
        upper, lower = expit(edges[labels + 1] - score), expit(edges[labels] - score)
        chance = np.maximum(upper - lower, 1e-12)
        above, below = upper * (1 - upper) / chance, lower * (1 - lower) / chance
        by_edge = np.bincount(labels, below, levels + 1) - np.bincount(labels + 1, above, levels + 1)
        gradient = np.concatenate(
            [(above - below) @ design + penalty * slopes, by_edge[-2:0:-1].cumsum()[::-1]]
        )
        return (penalty * slopes @ slopes / 2 - np.log(chance).sum()) / len(labels), gradient / len(labels)

    # The cuts are held as the first and the steps after it, which keeps them in order.
    start = np.concatenate([np.zeros(size), np.diff(constant(labels, levels, width).cuts, prepend=0)])
    bounds = [(None, None)] * (size + 1) + [(1e-4, None)] * (levels - 2)
    values = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    gaps = np.zeros(width)
    gaps[gappy] = values[width:size]
    return Ordinal(centre, values[:width] / scale, gaps, values[size:].cumsum())
