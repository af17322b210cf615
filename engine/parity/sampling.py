"""How a budget of texts is spread over templates and names."""

from math import ceil

import numpy as np
from numpy.typing import NDArray

# Two, so that the effect of a name can be told from that of a template.
FEWEST_COMPARISONS = 2


def comparisons_within(budget: int, texts_per_round: int, most: int) -> int:
    """How many comparisons each template gets, when one for every template costs `texts_per_round`.

    If even the fewest exceed the budget, the caller must leave templates out.
    """
    return max(min(budget // max(texts_per_round, 1), most), FEWEST_COMPARISONS)


def choose_templates(positive: NDArray[np.bool_], limit: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """The positions of at most `limit` random templates, as evenly split between the classes as can be.

    Positives come first, so that names dealt in order are spread over each class.
    """
    positives, negatives = (rng.permutation(np.flatnonzero(side)) for side in (positive, ~positive))
    positives = positives[: max(limit // 2, limit - len(negatives))]
    return np.concatenate([positives, negatives[: limit - len(positives)]])


def deal_casts(
    templates: int, comparisons: int, strata: list[int], rng: np.random.Generator
) -> NDArray[np.int64]:
    """A cast number for each template and comparison, each cast used about equally often.

    `strata` gives the number of casts of each kind, numbered consecutively. Every template gets the same
    share of each kind, to within one, in random order, and no cast twice.
    """
    hand = ceil(comparisons / len(strata))
    hands, first = [], 0
    for size in strata:
        per_shuffle = size // hand
        shuffles = [rng.permutation(size)[: per_shuffle * hand] for _ in range(templates // per_shuffle + 1)]
        hands.append(first + np.concatenate(shuffles).reshape(-1, hand)[:templates])
        first += size
    return rng.permuted(np.hstack(hands), axis=1)[:, :comparisons]
