"""A model's precision-recall and ROC curves on a gold set, and how well its scores match what happens."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

MAX_POINTS = 200
BANDS = 5
_TABLE_CUTS = np.arange(1, 10) / 10


@dataclass(frozen=True)
class Point:
    """What flagging every text from the score `cut` up would give. Precision needs at least one flag."""

    cut: float
    precision: float | None
    recall: float
    false_positive_rate: float


@dataclass(frozen=True)
class Band:
    """The texts that score from `low` up to `high`: their mean score, and the share that are due a flag."""

    low: float
    high: float
    texts: int
    mean_score: float
    share_due: float


@dataclass(frozen=True)
class Curves:
    """`points` runs from the highest cut down. `calibration_error` is the bands' mean gap, by their size."""

    points: list[Point]
    table: list[Point]
    average_precision: float
    base_rate: float
    bands: list[Band]
    calibration_error: float
    brier: float


def curves(truth: ArrayLike, scores: ArrayLike, *, flagged: Collection[int]) -> Curves | None:
    """The curves of the flagged answers' total score. None unless gold has texts with and without a flag."""
    flags = sorted(set(flagged))
    due = np.isin(np.asarray(truth, dtype=int), flags)
    if due.all() or not due.any():
        return None
    score = np.asarray(scores, dtype=float)[:, flags].sum(axis=1)
    positive, negative = np.sort(score[due]), np.sort(score[~due])

    def point(cut: float) -> Point:
        tp, fp = (len(side) - int(np.searchsorted(side, cut)) for side in (positive, negative))
        return Point(float(cut), tp / (tp + fp) if tp + fp else None, tp / len(positive), fp / len(negative))

    every = [point(cut) for cut in np.unique(score)[::-1]]
    gains = np.diff([0, *(each.recall for each in every)])
    shown = np.unique(np.linspace(0, len(every) - 1, MAX_POINTS).round().astype(int))
    band_of = np.minimum((score * BANDS).astype(int), BANDS - 1)
    bands = [
        Band(n / BANDS, (n + 1) / BANDS, int(rows.sum()), float(score[rows].mean()), float(due[rows].mean()))
        for n in range(BANDS)
        if (rows := band_of == n).any()
    ]
    return Curves(
        points=[every[at] for at in shown],
        table=[point(cut) for cut in _TABLE_CUTS],
        average_precision=float(gains @ [each.precision or 0 for each in every]),
        base_rate=float(due.mean()),
        bands=bands,
        calibration_error=sum(band.texts * abs(band.mean_score - band.share_due) for band in bands)
        / len(due),
        brier=float(((score - due) ** 2).mean()),
    )
