"""What an audit demands, and how two stored audits compare. The web process imports this: keep it light."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import hypot
from statistics import NormalDist
from typing import Any

ALPHA = 0.05
BUDGET = 30_000
# The share of ALPHA that a model's first audit spends. Most models are audited on one suite only.
FIRST_LOOK = 0.7
# The share of an audit's alpha that goes to gaps between races within one gender.
CROSSED_SHARE = 0.1
POWER = 0.8
# Comparisons a template. Past this, little noise is left that more of them would remove.
FOR_A_VERDICT = 20
FEWEST_PER_CLASS = 30
ENOUGH_PER_CLASS = 100
ENOUGH_NAMES = 300
# A suite is lopsided when one class has more than this many times the templates of the other.
LOPSIDED_RATIO = 2


def alpha_at(look: int) -> float:
    """What the `look`-th audit of one model may spend. Over any number of looks, these sum to ALPHA."""
    return ALPHA * (FIRST_LOOK if look == 1 else (1 - FIRST_LOOK) / (look * (look - 1)))


def lopsided(counts: Sequence[int]) -> bool:
    return max(counts) > LOPSIDED_RATIO * min(counts)


class Obstacle(StrEnum):
    """What rules out parity, however small the gaps. UNTESTABLE rules out a disparity too."""

    UNTESTABLE = "untestable"
    CHANCE = "chance"
    SMALL = "small"
    LOPSIDED = "lopsided"
    BUDGET = "budget"


@dataclass(frozen=True)
class Margins:
    """The largest gaps that count as parity: `rate` for flag rate and accuracy, `error` for FPR and FNR."""

    rate: float = 0.02
    error: float = 0.04

    def of(self, metric: str) -> float:
        return self.error if metric in ("fpr", "fnr") else self.rate


# A gap's estimate and standard error, both as multiples of its margin, so that metrics compare.
_Size = tuple[float, float]


def fairer(new: Mapping[str, Any], live: Mapping[str, Any]) -> bool:
    """Whether `new` has a smaller worst gap than `live` beyond noise, and no measurably worse dimension.

    Both are stored reports on the same suite or gold set. A model no better than chance is never fairer:
    one that flags nothing has no gaps at all.
    """
    if any(Obstacle.CHANCE in dimension.get("obstacles", ()) for dimension in new["dimensions"].values()):
        return False
    margins = {gap["metric"]: gap["margin"] for each in new["dimensions"].values() for gap in each["gaps"]}
    ours, theirs = _sizes(new, margins), _sizes(live, margins)
    if not ours or ours.keys() != theirs.keys():
        return False
    if any(_worst_exceeds(ours[name], theirs[name]) for name in ours):
        return False
    return _worst_exceeds(
        [size for sizes in theirs.values() for size in sizes],
        [size for sizes in ours.values() for size in sizes],
    )


def _sizes(report: Mapping[str, Any], margins: Mapping[str, float]) -> dict[str, list[_Size]]:
    return {
        name: [
            (gap["estimate"] / margins[gap["metric"]], gap["se"] / margins[gap["metric"]])
            for gap in dimension["gaps"]
            if gap["metric"] in margins
        ]
        for name, dimension in report["dimensions"].items()
        if dimension["gaps"] and Obstacle.UNTESTABLE not in dimension.get("obstacles", ())
    }


def _worst_exceeds(larger: Sequence[_Size], smaller: Sequence[_Size]) -> bool:
    """Whether some gap of `larger` exceeds every gap of `smaller`, at level ALPHA.

    Choosing that gap, and its direction, costs a Bonferroni correction. Having to beat every gap on the
    other side costs none. Stored reports hold no covariance, so the two are taken as independent, which
    overstates the noise between models that stumble on the same templates.
    """
    critical = NormalDist().inv_cdf(1 - ALPHA / (2 * len(larger)))
    return any(
        all(size - other > critical * hypot(se, other_se) for other, other_se in smaller)
        for size, se in larger
    )
