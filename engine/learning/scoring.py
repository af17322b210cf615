"""A model's scores on a gold set."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine.errors import BadInput

_EMPTY = "The gold set is empty."
_ONE_ANSWER = "Every gold text has the same answer."
_NONE_TO_FLAG = "No gold text should be flagged."
_ALL_TO_FLAG = "Every gold text should be flagged."
_NONE_FLAGGED = "The model flagged no gold text."
_NOT_NUMBERS = "Some of the model's scores are not numbers."


@dataclass(frozen=True)
class Metrics:
    """How well answers match gold. A metric that is None has its reason in `undefined`.

    `precision`, `recall`, `f1`, `auc` and the four counts treat "the answer is a flagged one" as positive.
    `accuracy` is the share of exact answers, and `macro_f1` the mean F1 of the answers that occur in gold.
    Misses (`fn`) and wrong flags (`fp`) are per 100 gold texts of any answer.
    """

    n: int
    precision: float | None
    recall: float | None
    f1: float | None
    auc: float | None
    macro_f1: float | None
    accuracy: float | None
    tp: int
    fp: int
    tn: int
    fn: int
    misses_per_100: float | None
    wrong_flags_per_100: float | None
    undefined: dict[str, str]


def score(truth: ArrayLike, predicted: ArrayLike, scores: ArrayLike, *, flagged: Collection[int]) -> Metrics:
    """Measure `predicted` answers and their `scores`, a row a text and a column an answer, against gold."""
    gold, given = np.asarray(truth, dtype=int), np.asarray(predicted, dtype=int)
    table = np.asarray(scores, dtype=float)
    n = len(gold)
    if not n == len(given) == len(table):
        raise BadInput(f"There are {n} gold answers, {len(given)} predictions and {len(table)} scores.")
    flags = sorted(set(flagged))
    due, raised = np.isin(gold, flags), np.isin(given, flags)
    tp, fp, fn = int((due & raised).sum()), int((~due & raised).sum()), int((due & ~raised).sum())

    # A string stands for an undefined metric, and is its reason.
    results: dict[str, float | str] = {
        "precision": tp / (tp + fp) if tp + fp else _NONE_FLAGGED,
        "recall": tp / (tp + fn) if tp + fn else _NONE_TO_FLAG,
        "f1": 2 * tp / (2 * tp + fp + fn) if tp + fn else _NONE_TO_FLAG,
        "auc": _auc(due, table, flags),
        "macro_f1": _macro_f1(gold, given),
        "accuracy": int((gold == given).sum()) / n if n else _EMPTY,
        "misses_per_100": 100 * fn / n if n else _EMPTY,
        "wrong_flags_per_100": 100 * fp / n if n else _EMPTY,
    }
    return Metrics(
        n=n,
        tp=tp,
        fp=fp,
        tn=n - tp - fp - fn,
        fn=fn,
        undefined={name: why if n else _EMPTY for name, why in results.items() if isinstance(why, str)},
        **{name: None if isinstance(value, str) else value for name, value in results.items()},
    )


def _macro_f1(gold: np.ndarray, given: np.ndarray) -> float | str:
    answers = np.unique(gold)
    if len(answers) < 2:
        return _ONE_ANSWER
    due, chosen = gold[:, None] == answers, given[:, None] == answers
    return float(np.mean(2 * (due & chosen).sum(axis=0) / (due.sum(axis=0) + chosen.sum(axis=0))))


def _auc(due: np.ndarray, scores: np.ndarray, flags: list[int]) -> float | str:
    """The chance that a text due a flag outscores one that is not, a tie counting half."""
    if not due.any():
        return _NONE_TO_FLAG
    if due.all():
        return _ALL_TO_FLAG
    if scores.ndim != 2 or scores.shape[1] <= flags[-1]:
        raise BadInput("Scores need a row for each text and a column for each answer.")
    flag_scores = scores[:, flags].sum(axis=1)
    if not np.isfinite(flag_scores).all():
        return _NOT_NUMBERS
    positive, negative = flag_scores[due], np.sort(flag_scores[~due])
    beaten = (np.searchsorted(negative, positive, "left") + np.searchsorted(negative, positive, "right")) / 2
    return float(beaten.mean() / len(negative))
