"""Whether one model's macro-F1 differs from another's on the same gold set by more than noise."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from engine.errors import BadInput
from engine.learning import MIN_PER_ANSWER

Outcome = Literal["better", "worse", "same", "undefined"]

RESAMPLES = 2000
# Five texts that all favour one model have an exact p of 0.0625, yet their bootstrap interval excludes 0.
_MIN_DIFFERING = 6
# One-sided p = 0.001: a useful model clears it easily, and a useless one may be retrained many times.
_CHANCE_Z = 3.09


@dataclass(frozen=True)
class Change:
    """New macro-F1 minus the baseline's, with a 95% interval; both are None when the outcome is undefined.

    `reason` says why an outcome is undefined, or "same" although the interval excludes 0.
    """

    estimate: float | None
    interval: tuple[float, float] | None
    outcome: Outcome
    reason: str = ""


def compare(truth: ArrayLike, new: ArrayLike, baseline: ArrayLike, *, seed: int = 0) -> Change:
    """The paired change in macro-F1 over gold's answers, with a percentile bootstrap interval over texts.

    Undefined unless gold holds `MIN_PER_ANSWER` texts each of at least two answers.
    """
    gold, ours, theirs = (np.asarray(answers, dtype=int) for answers in (truth, new, baseline))
    if not len(gold) == len(ours) == len(theirs):
        raise BadInput(f"There are {len(gold)} gold answers, but {len(ours)} and {len(theirs)} predictions.")
    if reason := _why_undefined(gold):
        return Change(None, None, "undefined", reason)

    # Resampling texts is a multinomial draw over the distinct (gold, new, baseline) triples.
    shape = (int(max(gold.max(), ours.max(), theirs.max())) + 1,) * 3
    cells, counts = np.unique(np.ravel_multi_index((gold, ours, theirs), shape), return_counts=True)
    cell_gold, cell_ours, cell_theirs = np.unravel_index(cells, shape)
    resampled = np.random.default_rng(seed).multinomial(len(gold), counts / len(gold), size=RESAMPLES)
    tables = np.vstack([counts, resampled]).astype(float)
    changes = _macro_f1(tables, cell_gold, cell_ours) - _macro_f1(tables, cell_gold, cell_theirs)
    low, high = np.quantile(changes[1:], [0.025, 0.975]).tolist()

    change = Change(float(changes[0]), (low, high), "same")
    if low <= 0 <= high:
        return change
    if np.count_nonzero(ours != theirs) < _MIN_DIFFERING:
        return replace(change, reason="The two differ on too few gold texts to tell them apart.")
    return replace(change, outcome="better" if low > 0 else "worse")


def against_majority(truth: ArrayLike, new: ArrayLike, *, seed: int = 0) -> Change:
    """`compare` against always giving gold's commonest answer.

    Guessing at random has a higher macro-F1 than that baseline, so "better" also requires beating chance.
    """
    gold, ours = np.asarray(truth, dtype=int), np.asarray(new, dtype=int)
    commonest = np.bincount(gold, minlength=1).argmax()
    change = compare(gold, ours, np.full_like(gold, commonest), seed=seed)
    if change.outcome == "better" and not _beats_chance(gold, ours):
        return replace(change, outcome="same", reason="The model is not clearly better than guessing.")
    return change


def _why_undefined(gold: np.ndarray) -> str:
    counts = np.unique(gold, return_counts=True)[1]
    if len(counts) == 0:
        return "The gold set is empty."
    if len(counts) == 1:
        return "Every gold text has the same answer."
    if (second := np.sort(counts)[-2]) < MIN_PER_ANSWER:
        return (
            f"The gold set is too small to tell: it needs {MIN_PER_ANSWER} items each of two answers, "
            f"and its second commonest answer has {second}."
        )
    return ""


def _macro_f1(tables: np.ndarray, gold: np.ndarray, given: np.ndarray) -> np.ndarray:
    """Macro-F1 for each row of counts, where column i counts texts with `gold[i]` answered `given[i]`."""
    answers = np.unique(gold)
    due, chosen = gold[:, None] == answers, given[:, None] == answers
    hits, sizes = tables @ (due & chosen), tables @ (due.astype(float) + chosen)
    return (2 * hits / np.maximum(sizes, 1)).mean(axis=1)


def _beats_chance(gold: np.ndarray, given: np.ndarray) -> bool:
    """Whether macro-F1 is well above that of the same answers dealt to the texts at random.

    Dealing keeps each answer's count, so macro-F1 is a sum of credits for (gold, given) pairs. Such a sum has
    an exact mean and variance over all permutations (Hoeffding's combinatorial central limit theorem).
    """
    n, size = len(gold), int(max(gold.max(), given.max())) + 1
    due, chosen = np.bincount(gold, minlength=size) / n, np.bincount(given, minlength=size) / n
    credit = np.diag(1 / np.maximum(due + chosen, 1 / n))
    centred = credit - due @ credit - (credit @ chosen)[:, None] + due @ credit @ chosen
    deviation = n * np.sqrt(due @ centred**2 @ chosen / (n - 1))
    return bool(centred[gold, given].sum() > _CHANCE_Z * deviation)
