"""Intervals for a share, written out because the web process loads no statistics library."""

import math
from statistics import NormalDist


def wilson(hits: float, trials: float) -> tuple[float, float]:
    """Wilson's 95% interval."""
    z2 = NormalDist().inv_cdf(0.975) ** 2
    reach = math.sqrt(z2 * (hits * (trials - hits) / trials + z2 / 4))
    return (hits + z2 / 2 - reach) / (trials + z2), (hits + z2 / 2 + reach) / (trials + z2)
