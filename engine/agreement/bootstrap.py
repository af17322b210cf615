"""A percentile bootstrap over items for pooled kappa."""

import numpy as np

from engine.agreement.coding import Patterns
from engine.agreement.kappa import Scale, disagreement

MOST_RESAMPLES = 2_000
FEWEST_RESAMPLES = 200
# Labels visited over all resamples. A batch large enough to reach it has a narrow interval, whose ends
# fewer resamples place as closely.
WORK = 4_000_000
CELLS_AT_ONCE = 200_000


def interval(shared: Patterns, scale: Scale, seed: int) -> tuple[float, float] | None:
    """The middle 95% of the resamples in which kappa is defined."""
    items = int(shared.count.sum())
    if items < 2:
        return None
    random = np.random.default_rng(seed)
    resamples = min(max(WORK // len(shared.rater), FEWEST_RESAMPLES), MOST_RESAMPLES)
    step = max(CELLS_AT_ONCE // max(len(shared.rater), len(shared.raters) * len(shared.answers)), 1)
    observed = disagreement(shared, scale)
    cell = shared.rater * len(shared.answers) + shared.answer
    found = []
    for done in range(0, resamples, step):
        # Drawing items with replacement is drawing a count for each pattern.
        counts = random.multinomial(items, shared.count / items, min(step, resamples - done)).astype(float)
        by_chance = _expected(shared, scale, cell, counts)
        defined = by_chance > 1e-9
        found.append(1 - (counts * observed).sum(axis=1)[defined] / by_chance[defined])
    kappas = np.concatenate(found)
    if not len(kappas):
        return None
    low, high = np.quantile(kappas, [0.025, 0.975])
    return float(low), float(high)


def _expected(shared: Patterns, scale: Scale, cell: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Expected disagreement for each row of pattern `counts`, without visiting pairs of labels.

    Over an item's m raters, with mean points u and mean squared lengths q, the pairs add up to
    (m - 1) * sum(q) + sum(|u|^2) - |sum(u)|^2.
    """
    shape = len(counts), len(shared.raters), len(shared.answers)
    weights = counts.take(shared.pattern, axis=1)
    tally = np.array([np.bincount(cell, row, shape[1] * shape[2]) for row in weights]).reshape(shape)
    labels = tally.sum(axis=2)
    shares = tally / np.maximum(labels, 1)[:, :, None]
    means = shares @ scale.points
    squares = shares @ (scale.points**2).sum(axis=1)

    def per_pattern(by_rater: np.ndarray) -> np.ndarray:
        return np.add.reduceat(by_rater.take(shared.rater, axis=1), shared.start, axis=1)

    parts = (shared.size - 1) * per_pattern(squares)
    for axis in range(means.shape[2]):
        parts -= per_pattern(means[:, :, axis]) ** 2
    return (counts * parts).sum(axis=1) + (labels * (means**2).sum(axis=2)).sum(axis=1)
