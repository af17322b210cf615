"""What a comparison finds. `dataclasses.asdict` makes it JSON. The web process imports this."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scores:
    """Means over the splits, on held-out rows. `f1` weighs levels by their rows; `mae` is in levels."""

    accuracy: float
    f1: float
    macro_f1: float
    mae: float


@dataclass(frozen=True)
class Change:
    """A method's error minus the unmitigated model's, so below zero is better.

    `interval` is Nadeau and Bengio's, at 95% and unadjusted. `beats_noise` says that the error fell, allowing
    for the number of methods tried.
    """

    estimate: float
    interval: list[float]
    beats_noise: bool


@dataclass(frozen=True)
class MethodResult:
    """One method, as it would be served. `change` is in the worst group's error.

    `bound_met` says that every group's mean held-out error is within `bound`, and `splits_met` counts the
    splits in which all were; both are None with no bound. `groups` holds intersections when several
    attributes are crossed, and `attributes` then has each one alone.
    """

    name: str
    title: str
    needs_group: bool
    bound: float | None
    bound_met: bool | None
    splits_met: int | None
    overall: Scores
    groups: dict[str, Scores]
    attributes: dict[str, dict[str, Scores]]
    worst_group: str
    worst_group_mae: float
    change: Change
    overall_change: Change


@dataclass(frozen=True)
class PaperRow:
    """A row such as "Female F1". `best` marks the values to set in bold: the highest, to three places."""

    title: str
    values: list[float]
    best: list[bool]


@dataclass(frozen=True)
class PaperTable:
    """The paper's table. As there, exponentiated gradient draws one of its models at random for each row."""

    columns: list[str]
    rows: list[PaperRow]


@dataclass(frozen=True)
class Comparison:
    """`recommended` is a method's name, or None when none beats the noise. `sizes` counts rows by group."""

    recommended: str | None
    headline: str
    methods: list[MethodResult]
    paper: PaperTable
    attribute: str
    levels: list[str]
    features: list[str]
    rows: int
    sizes: dict[str, int]
    unknown: int
    splits: int
    seed: int
    warnings: list[str]


@dataclass(frozen=True)
class Contribution:
    """How far one feature moved a row up (above zero) or down the scale, in log-odds for each level."""

    feature: str
    value: str | None
    effect: float
    sentence: str


@dataclass(frozen=True)
class Explanation:
    """`contributions` has every feature, the strongest first. `note` tells of groups and unlearnt values."""

    answer: str
    probabilities: dict[str, float]
    contributions: list[Contribution]
    note: str
