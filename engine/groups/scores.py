"""Accuracy, F1 and absolute error from confusion counts, so that resampling never touches a row."""

import numpy as np

from engine.parity.criteria import ALPHA

METRICS = ("accuracy", "f1", "macro_f1", "mae")
RESAMPLES = 4_000


def tally(
    truth: np.ndarray, predicted: np.ndarray, codes: np.ndarray, groups: int, levels: int
) -> np.ndarray:
    """Counts by group, true level and predicted level. Rows of no group are left out."""
    cells = ((codes + 1) * levels + truth) * levels + predicted
    return np.bincount(cells, minlength=(groups + 1) * levels**2).reshape(-1, levels, levels)[1:]


def distances(levels: int) -> np.ndarray:
    return np.abs(np.arange(levels)[:, None] - np.arange(levels))


def score(counts: np.ndarray) -> np.ndarray:
    """METRICS along the last axis, for confusion tables in the last two. NaN for an empty table.

    `f1` weighs each level by its true rows; `macro_f1` weighs alike every level that is true or predicted.
    """
    true, said = np.einsum("...ij->i...", counts), np.einsum("...ij->j...", counts)
    right = np.einsum("...ii->i...", counts)
    rows, seen = true.sum(axis=0), true + said
    f1 = 2 * right / np.maximum(seen, 1)
    error = np.einsum("...ij,ij->...", counts, distances(counts.shape[-1]))
    with np.errstate(invalid="ignore"):
        macro = f1.sum(axis=0) / (seen > 0).sum(axis=0)
        return np.stack([right.sum(axis=0) / rows, (f1 * true).sum(axis=0) / rows, macro, error / rows], -1)


def intervals(counts: np.ndarray, *, resamples: int = RESAMPLES, seed: int = 0) -> np.ndarray:
    """Groups by METRICS by (low, high): 90% percentile intervals, resampling each group's rows."""
    random = np.random.default_rng(seed)
    found = np.empty((len(counts), len(METRICS), 2))
    for at, table in enumerate(counts):
        rows = table.sum()
        drawn = random.multinomial(rows, table.ravel() / rows, resamples).reshape(-1, *table.shape)
        found[at] = np.quantile(score(drawn), [ALPHA, 1 - ALPHA], axis=0).T
        # Resampling a group that is all right or all wrong shows no doubt. The exact binomial limit does.
        if np.trace(table) in (0, rows):
            reach = 1 - ALPHA ** (1 / rows)
            found[at] = np.clip(found[at] + [-reach, reach], 0, [[1], [1], [1], [len(table) - 1]])
    return found
