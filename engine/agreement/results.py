"""What the gate reports. A statistic that is undefined is None, never NaN."""

from dataclasses import dataclass
from typing import Literal

Cause = Literal["agreed", "low_kappa", "too_few_items", "one_answer", "no_shared_items", "stopped_early"]


@dataclass(frozen=True)
class Pair:
    """Cohen's kappa for two raters, on the items that both labelled."""

    raters: tuple[str, str]
    items: int
    kappa: float | None
    raw: float


@dataclass(frozen=True)
class Without:
    """The gate as it would stand with one rater's `labels` set aside, and `items` left to count."""

    rater: str
    labels: int
    kappa: float | None
    items: int
    opens: bool


@dataclass(frozen=True)
class Agreement:
    """The gate's decision and its evidence.

    `items` counts those with two or more raters; `labels` counts every label given. `raw` is the share
    of pairs of labels on one item that are equal. `pairs` leaves out raters who share no item.
    """

    gate: Literal["open", "shut"]
    cause: Cause
    reason: str
    kappa: float | None
    interval: tuple[float, float] | None
    alpha: float | None
    raw: float | None
    items: int
    labels: int
    threshold: float
    min_items: int
    pairs: tuple[Pair, ...]
    without: tuple[Without, ...]
    suspects: tuple[str, ...]
