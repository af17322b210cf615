"""The paper's XGBoost, and Fairlearn's reductions around it.

Fairlearn runs as published. It is faster here because its losses are computed on arrays instead of row by
row, and because a weighting that it asks for twice is trained once. Neither changes a result.
"""

import hashlib
import logging
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import xgboost
from fairlearn.reductions import AbsoluteLoss, BoundedGroupLoss, ExponentiatedGradient, GridSearch

from engine.mitigation.predictor import chances

SETTINGS = {"max_depth": 2, "reg_alpha": 5, "subsample": 0.9}
ROUNDS = 100

# Its advice about the size of the grid is for whoever set that size, and the protocol fixes it.
logging.getLogger("fairlearn.reductions._grid_search._grid_generator").setLevel(logging.ERROR)


class Trainer:
    """Boosters for one set of rows, under any weights."""

    def __init__(self, matrix: np.ndarray, labels: np.ndarray, levels: int, seed: int) -> None:
        self.matrix, self.labels, self.levels, self.seed = matrix, labels, levels, seed
        self._trained: dict[bytes, tuple[xgboost.Booster, np.ndarray]] = {}

    def train(self, weights: np.ndarray | None = None) -> tuple[xgboost.Booster, np.ndarray]:
        """A booster, and its answers on the training rows."""
        # XGBoost reads weights in single precision, so those that are equal there give one model.
        weights = None if weights is None else np.asarray(weights, dtype=np.float32)
        key = b"" if weights is None else hashlib.sha256(weights.tobytes()).digest()
        if key not in self._trained:
            booster = self._boost(weights)
            self._trained[key] = booster, chances(booster, self.matrix).argmax(axis=1)
        return self._trained[key]

    def _boost(self, weights: np.ndarray | None) -> xgboost.Booster:
        settings: dict[str, Any] = SETTINGS | {"seed": self.seed, "nthread": 1}
        if self.levels == 2:
            settings["objective"] = "binary:logistic"
        else:
            settings |= {"objective": "multi:softprob", "num_class": self.levels}
        if not np.bincount(self.labels, weights, self.levels).all():
            # XGBoost starts from the log of each level's share, which an absent level does not have.
            settings["base_score"] = 0.5
        rows = xgboost.QuantileDMatrix(self.matrix, self.labels, weight=weights, nthread=1)
        booster = xgboost.Booster(settings, [rows])
        for number in range(ROUNDS):
            booster.update(rows, number)
        return booster.reset()


def exponentiated_gradient(
    trainer: Trainer, codes: np.ndarray, bound: float
) -> tuple[list[xgboost.Booster], np.ndarray]:
    """The boosters in Fairlearn's mixture, and their weights."""
    found = _reduce(ExponentiatedGradient, trainer, codes, bound)
    weights = found.weights_.sort_index()
    weights = weights[weights > 0]
    return [found.predictors_[at].booster for at in weights.index], weights.to_numpy()


def grid_search(trainer: Trainer, codes: np.ndarray, bound: float) -> xgboost.Booster:
    found = _reduce(GridSearch, trainer, codes, bound)
    return found.predictors_[found.best_idx_].booster


def _reduce(reduction: Any, trainer: Trainer, codes: np.ndarray, bound: float) -> Any:
    constraint = _GroupLoss(AbsoluteLoss(0, trainer.levels - 1), upper_bound=bound)
    search = reduction(_Oracle(trainer), constraint)
    # The trainer holds the rows, so Fairlearn needs only their number.
    search.fit(np.zeros((len(codes), 1)), trainer.labels, sensitive_features=codes)
    return search


class _Oracle:
    """The estimator that Fairlearn copies, fits and asks about the training rows."""

    def __init__(self, trainer: Trainer) -> None:
        self.trainer = trainer

    def __deepcopy__(self, memo: object) -> _Oracle:
        return _Oracle(self.trainer)

    def fit(self, rows: object, labels: object, sample_weight: pd.Series) -> None:
        self.booster, self.answers = self.trainer.train(sample_weight.to_numpy())

    def predict(self, rows: object) -> np.ndarray:
        return self.answers


class _GroupLoss(BoundedGroupLoss):
    def default_objective(self) -> _GroupLoss:
        objective = _GroupLoss(self.reduction_loss)
        objective.no_groups = True
        return objective

    def load_data(self, X: np.ndarray, y: np.ndarray, *, sensitive_features: np.ndarray) -> None:
        super().load_data(X, y, sensitive_features=sensitive_features)
        self.labels = np.asarray(y)
        self.codes = np.zeros_like(y) if self.no_groups else self.index.get_indexer(sensitive_features)
        self.sizes = np.bincount(self.codes)

    def gamma(self, predictor: Callable[[object], np.ndarray]) -> pd.Series:
        losses = np.abs(self.labels - predictor(self.X))
        return pd.Series(np.bincount(self.codes, losses) / self.sizes, self.index)

    def signed_weights(self, lambda_vec: pd.Series | None = None) -> pd.Series:
        if lambda_vec is None:
            return pd.Series(np.ones(len(self.codes)))
        return pd.Series((lambda_vec / self.prob_attr).reindex(self.index).to_numpy()[self.codes])
