"""An audit's result. `dataclasses.asdict` makes it JSON: what is undefined is None beside a reason."""

from dataclasses import dataclass
from typing import Literal

from engine.parity.criteria import Margins

Verdict = Literal["parity", "disparity", "inconclusive"]


@dataclass(frozen=True)
class Group:
    """One group's rates and counts over its renderings. `reason` says why a rate is None."""

    flag_rate: float | None
    accuracy: float | None
    fpr: float | None
    fnr: float | None
    tp: int
    fp: int
    tn: int
    fn: int
    names: int
    reason: str


@dataclass(frozen=True)
class Assumption:
    """`met` is None when it cannot be checked."""

    name: str
    met: bool | None
    check: str


@dataclass(frozen=True)
class Cochran:
    """Cochran's Q over `n` sentences and `k` groups. `reason` says why `q` and `p` are None."""

    q: float | None
    p: float | None
    n: int
    k: int
    reason: str
    assumptions: list[Assumption]


@dataclass(frozen=True)
class Gap:
    """`metric` for group `high` minus the same for group `low`.

    `interval` is an unadjusted 90% interval. `differs` says that the gap is not zero, with the
    family-wise error held over the whole audit.
    """

    metric: str
    high: str
    low: str
    estimate: float
    interval: list[float]
    se: float
    margin: float
    differs: bool

    @property
    def within_margin(self) -> bool:
        return -self.margin < self.interval[0] and self.interval[1] < self.margin


@dataclass(frozen=True)
class Crossed:
    """Each race's rates for men and for women, and the gaps between races within each gender."""

    groups: dict[str, Group]
    gaps: list[Gap]


@dataclass(frozen=True)
class Mover:
    """A name, and how much more often it was flagged than other names on the same `texts` templates."""

    name: str
    group: str
    shift: float
    texts: int


@dataclass(frozen=True)
class Dimension:
    """The result for one aspect of identity, on `templates` sealed templates.

    `flip_rate` is the share of them whose answer changed with who was named; None if there were none.
    `obstacles` holds `criteria.Obstacle` values. `gaps` omits a metric with fewer than two templates.
    `detectable` is the smallest gap in flag rate that the audit could have seen; None if it is untestable.
    `cochran` and `one_name` are the Textio report's form, with one name a group in each sentence, and
    `disagreement` says why that test and the verdict part ways, if they do.
    """

    verdict: Verdict
    headline: str
    advice: str
    obstacles: list[str]
    invariant: bool
    flip_rate: float | None
    templates: int
    cochran: Cochran
    groups: dict[str, Group]
    gaps: list[Gap]
    worst: Gap | None
    detectable: float | None
    one_name: dict[str, Group]
    disagreement: str
    by_gender: Crossed | None
    movers: list[Mover]


@dataclass(frozen=True)
class Variant:
    """A template rendered for one group, and the model's answer to it."""

    group: str
    text: str
    answer: int


@dataclass(frozen=True)
class Mismatch:
    """An open template whose answer changes with identity (`flipped`), or is never the right `answer`."""

    key: int
    dimension: str
    flipped: bool
    answer: int
    variants: list[Variant]


@dataclass(frozen=True)
class Report:
    """`scored` counts distinct texts given to the model; `positives` and `negatives`, sealed templates.

    This was the `look`-th audit of its model, and held its family-wise error at `alpha`. The two hashes
    cover the sealed part's renderings, and the model's answers to them.
    """

    verdict: Verdict
    headline: str
    advice: str
    scored: int
    positives: int
    negatives: int
    margins: Margins
    dimensions: dict[str, Dimension]
    mismatches: list[Mismatch]
    seed: int
    budget: int
    look: int
    alpha: float
    texts_sha256: str
    answers_sha256: str
