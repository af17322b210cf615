"""Finds the raters who clearly pull kappa down."""

from statistics import NormalDist

import numpy as np

from engine.agreement.coding import Patterns
from engine.agreement.kappa import PairSums

# Naming a colleague is a serious claim: the gap must be large, rest on enough items, and beat the noise.
MIN_GAP = 0.10
MIN_ITEMS = 20
FALSE_ALARMS = 0.05


def suspects(shared: Patterns, sums: PairSums, expected: np.ndarray) -> tuple[str, ...]:
    """Raters whose kappa with the others is clearly below the others' kappa among themselves.

    They are taken out one at a time, worst first, so that one poor rater neither hides a second nor
    taints a partner. Those left stay a majority: otherwise nobody can be said to stand out.
    """
    labels = shared.tally().sum(axis=1)
    panel = np.count_nonzero(labels)
    if panel < 3:
        return ()
    critical = NormalDist().inv_cdf(1 - FALSE_ALARMS / panel)
    tables = np.array([sums.items, sums.observed, sums.observed_squares, expected])
    found: list[str] = []
    while len(found) < (panel - 1) // 2:
        own = tables.sum(axis=2)
        rest = own.sum(axis=1, keepdims=True) / 2 - own
        # Pairs of labels on one item are not independent, so an item counts once.
        own_items, rest_items = np.minimum(labels, own[0]), np.minimum(shared.count.sum(), rest[0])
        with np.errstate(divide="ignore", invalid="ignore"):
            own_kappa, own_variance = _kappa_and_variance(own)
            rest_kappa, rest_variance = _kappa_and_variance(rest)
            noise = np.sqrt(np.maximum(own_variance, rest_variance) / own_items + rest_variance / rest_items)
            gap = rest_kappa - own_kappa
        enough = np.minimum(own_items, rest_items) >= MIN_ITEMS
        clear = enough & (gap >= MIN_GAP) & (gap > critical * noise)
        if not clear.any():
            break
        worst = int(np.where(clear, rest_kappa, -np.inf).argmax())
        found.append(shared.raters[worst])
        tables[:, worst, :] = tables[:, :, worst] = 0
    return tuple(found)


def _kappa_and_variance(totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Kappa, and the variance that a single pair of labels brings to it."""
    pairs, observed, squares, expected = totals
    expected = np.where(expected > 1e-6, expected, np.nan)
    return 1 - observed / expected, np.maximum(squares * pairs - observed**2, 0) / expected**2
