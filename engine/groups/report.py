"""The result of an audit of observed groups. `dataclasses.asdict` makes it JSON."""

from dataclasses import dataclass

from engine.parity.criteria import Obstacle
from engine.parity.report import Gap, Verdict


@dataclass(frozen=True)
class GroupMargins:
    """The largest gaps that count as parity. Selection rates decide only if `selection` is given."""

    accuracy: float = 0.05
    mae: float = 0.1
    selection: float | None = None


@dataclass(frozen=True)
class Estimate:
    """A figure and its 90% interval."""

    estimate: float
    interval: list[float]


@dataclass(frozen=True)
class Observed:
    """One group's results. `reason` says why a figure is None.

    `confusion` is true level by predicted level. `selected` counts predictions at or above the report's
    `selected_from`, and `positives` the labels; `fpr` and `fnr` are about that same cut.
    """

    rows: int
    accuracy: Estimate
    f1: Estimate
    macro_f1: Estimate
    mae: Estimate
    selected: int
    positives: int
    selection_rate: float
    base_rate: float
    impact_ratio: float | None
    fpr: float | None
    fnr: float | None
    confusion: list[list[int]]
    reason: str


@dataclass(frozen=True)
class Fairness:
    """The largest gap in a rate, over every pair of groups and every cut "`level` or above".

    `gap` is None if fewer than two groups have the rate. `reason` names the groups that lack it.
    """

    gap: Gap | None
    level: str | None
    reason: str


@dataclass(frozen=True)
class Attribute:
    """The result for one attribute, or for the `crossed` ones. `gaps` are those that decide the verdict.

    `unknown` counts rows of no group. Impact ratios divide by the selection rate of `reference`.
    """

    verdict: Verdict
    headline: str
    advice: str
    crossed: bool
    obstacles: list[Obstacle]
    unknown: int
    groups: dict[str, Observed]
    reference: str | None
    gaps: list[Gap]
    worst: Gap | None
    demographic_parity: Fairness
    equal_opportunity: Fairness
    equalised_odds: Fairness


@dataclass(frozen=True)
class GroupReport:
    """`scored` rows had a label and a prediction; `skipped` lacked one. Family-wise error is `alpha`.

    `headline` ends with `caveat`, which counts the rows of no known group.
    """

    verdict: Verdict
    headline: str
    caveat: str
    advice: str
    scored: int
    skipped: int
    levels: list[str]
    selected_from: str
    overall: dict[str, Estimate]
    dimensions: dict[str, Attribute]
    margins: GroupMargins
    look: int
    alpha: float
