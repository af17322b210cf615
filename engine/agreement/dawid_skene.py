"""Each item's likeliest answer, weighing raters by the mistakes that they tend to make."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from engine.agreement.coding import Patterns, Ratings, encode

MAX_ROUNDS = 100
SETTLED = 1e-5
# Imagined labels in each row of a rater's confusion table: some spread over every answer, some right.
# They keep a rater with few labels from seeming infallible, or reliably wrong.
PRIOR_ANY = 0.5
PRIOR_RIGHT = 1.0


@dataclass(frozen=True, slots=True)
class Consensus:
    """`confidence` is the model's probability for `answer`. It takes raters' errors to be independent.

    It is `tied` when another answer has as good a claim.
    """

    item: Hashable
    answer: Hashable
    confidence: float
    tied: bool = False


def consensus(ratings: Ratings) -> list[Consensus]:
    """Dawid and Skene's estimate for every rated item, in the order in which the items first appear."""
    patterns, numbers = encode(ratings)
    if not numbers:
        return []
    answers = range(len(patterns.answers))
    votes = np.array([np.bincount(patterns.pattern, patterns.answer == answer) for answer in answers])
    belief = votes / patterns.size
    for _ in range(MAX_ROUNDS):
        before, belief = belief, _revise(patterns, belief)
        if np.abs(belief - before).max() < SETTLED:
            break
    # The model may doubt every rater of an item, but must not supply an answer that nobody gave.
    belief = np.where(votes > 0, belief, -1)
    best, confidence = belief.argmax(axis=0).tolist(), belief.max(axis=0).tolist()
    tied = ((belief > belief.max(axis=0) - SETTLED).sum(axis=0) > 1).tolist()
    return [Consensus(item, patterns.answers[best[n]], confidence[n], tied[n]) for item, n in numbers.items()]


def _revise(patterns: Patterns, belief: np.ndarray) -> np.ndarray:
    """One round of expectation-maximisation on `belief`, which is true answers by patterns."""
    raters, answers = len(patterns.raters), len(patterns.answers)
    cell = patterns.rater * answers + patterns.answer
    # A label that nobody else checked agrees with itself, which says nothing about its rater.
    checked = patterns.count * (patterns.size > 1)
    scores = np.empty_like(belief)
    for truth, share in enumerate(belief):
        seen = np.bincount(cell, (share * checked)[patterns.pattern], raters * answers)
        confusion = seen.reshape(raters, answers) + PRIOR_ANY / answers
        confusion[:, truth] += PRIOR_RIGHT
        likelihood = np.log(confusion / confusion.sum(axis=1, keepdims=True)).ravel()
        prevalence = (share * checked).sum() + 1
        scores[truth] = np.log(prevalence) + np.add.reduceat(likelihood[cell], patterns.start)
    odds = np.exp(scores - scores.max(axis=0))
    return odds / odds.sum(axis=0)
