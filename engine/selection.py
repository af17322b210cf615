"""Which texts are worth a person's time, judged from a model's scores. Each function returns row numbers."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

# The diverse choice is made among this many times as many of the least certain texts.
SHORTLIST = 4
# How much certainty a text may have, on a scale of 0 to 1, to make up for repeating one already chosen.
REPETITION = 0.5


def least_certain(
    texts: Sequence[str], scores: ArrayLike, count: int, threshold: float | None = None
) -> list[int]:
    """The texts nearest to the model's decision, passing over those much like one already chosen.

    Each pick has the lowest sum of its margin and its TF-IDF cosine with the nearest earlier pick.
    """
    from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

    best = np.sort(_centred(scores, threshold), axis=1)
    margins = best[:, -1] - best[:, -2]
    shortlist = np.argsort(margins, kind="stable")[: SHORTLIST * count]
    # Letter sequences serve languages that are written without spaces too.
    counter = HashingVectorizer(
        analyzer="char_wb", ngram_range=(4, 4), alternate_sign=False, norm=None, n_features=2**16
    )
    vectors = TfidfTransformer(sublinear_tf=True).fit_transform(
        counter.transform([texts[row] for row in shortlist])
    )
    costs, likeness, chosen = margins[shortlist], np.zeros(len(shortlist)), []
    for _ in range(min(count, len(shortlist))):
        pick = int(np.argmin(costs + REPETITION * likeness))
        chosen.append(int(shortlist[pick]))
        costs[pick] = np.inf
        likeness = np.maximum(likeness, vectors @ vectors[pick].toarray().ravel())
    return chosen


def likely_errors(
    scores: ArrayLike, answers: Sequence[int], count: int, threshold: float | None = None
) -> list[int]:
    """The texts whose answer the model believes least, taken from each answer in turn.

    Taking turns keeps a common answer from filling the batch, and kappa needs more than one answer.
    """
    given = np.asarray(answers, dtype=int)
    belief = _centred(scores, threshold)[np.arange(len(given)), given]
    turns = np.zeros(len(given), dtype=int)
    for answer in np.unique(given):
        rows = np.flatnonzero(given == answer)
        turns[rows[np.argsort(belief[rows], kind="stable")]] = np.arange(len(rows))
    return np.lexsort((belief, turns))[:count].tolist()


def _centred(scores: ArrayLike, threshold: float | None) -> np.ndarray:
    """The scores, with the odds of two answers shifted so that the model's threshold lies at one half."""
    table = np.asarray(scores, dtype=float)
    if threshold is None or not 0 < threshold < 1:
        return table
    shifted = table * [threshold, 1 - threshold]
    return shifted / shifted.sum(axis=1, keepdims=True)
