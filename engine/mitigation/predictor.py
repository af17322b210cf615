"""What a method learns. Comparisons and serving both answer through this."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import xgboost

from engine.mitigation.ordinal import Ordinal


def chances(booster: xgboost.Booster, matrix: np.ndarray) -> np.ndarray:
    """Rows by levels."""
    found = booster.inplace_predict(matrix)
    return np.column_stack([1 - found, found]) if found.ndim == 1 else found


@dataclass(frozen=True, eq=False)
class Predictor:
    """Boosters with their `weights`, or an `ordinal` model, and the `rule` that picks a level.

    `shifts` and `thresholds` have an entry for each group, and a last one for rows of no group.
    """

    rule: Literal["likeliest", "median", "vote", "threshold"]
    boosters: list[xgboost.Booster] = field(default_factory=list)
    weights: np.ndarray = field(default_factory=lambda: np.ones(1))
    ordinal: Ordinal | None = None
    shifts: np.ndarray | None = None
    thresholds: np.ndarray | None = None

    def chances(self, matrix: np.ndarray, codes: np.ndarray) -> np.ndarray:
        if self.ordinal:
            return self.ordinal.chances(matrix)
        matrix = self._shifted(matrix, codes)
        return self._mixed([chances(booster, matrix) for booster in self.boosters])

    def answers(self, matrix: np.ndarray, codes: np.ndarray) -> np.ndarray:
        if self.rule == "vote":
            each = [chances(booster, matrix) for booster in self.boosters]
            shares = self._mixed([np.eye(found.shape[1])[found.argmax(axis=1)] for found in each])
        else:
            shares = self.chances(matrix, codes)
        if self.thresholds is not None:
            return (shares[:, 1] >= self.thresholds[codes]).astype(np.intp)
        if self.rule == "likeliest":
            return shares.argmax(axis=1)
        return (shares.cumsum(axis=1)[:, :-1] < 0.5).sum(axis=1)

    def drawn(self, matrix: np.ndarray, seed: int) -> np.ndarray:
        """A mixture's answers as Fairlearn gives them: for each row, those of a booster drawn at random."""
        picks = np.random.RandomState(seed).choice(len(self.weights), len(matrix), p=self.weights)
        answers = np.array([chances(booster, matrix).argmax(axis=1) for booster in self.boosters])
        return answers[picks, np.arange(len(matrix))]

    def effects(self, matrix: np.ndarray, codes: np.ndarray, towards: np.ndarray | None = None) -> np.ndarray:
        """Rows by places: how far each value moves its row up the scale, in log-odds for each level.

        Answers with no order have no scale, so effects are then `towards` each row's answer.
        """
        if self.ordinal:
            return self.ordinal.effects(matrix)
        rows = xgboost.DMatrix(self._shifted(matrix, codes), nthread=1)
        shapley = self._mixed(
            [each.predict(rows, pred_contribs=True, strict_shape=True)[..., :-1] for each in self.boosters]
        )
        if shapley.shape[1] == 1:
            return shapley[:, 0] * (1 if towards is None else 2 * towards[:, None] - 1)
        if towards is not None:
            return shapley[np.arange(len(matrix)), towards] - shapley.mean(axis=1)
        # The slope of a straight line through a value's effects on the levels.
        steps = np.arange(shapley.shape[1]) - (shapley.shape[1] - 1) / 2
        return (shapley * steps[:, None]).sum(axis=1) / (steps @ steps)

    def _shifted(self, matrix: np.ndarray, codes: np.ndarray) -> np.ndarray:
        return matrix if self.shifts is None else matrix - self.shifts[codes]

    def _mixed(self, parts: list[np.ndarray]) -> np.ndarray:
        return sum((w * part for w, part in zip(self.weights, parts, strict=True)), np.zeros(parts[0].shape))
