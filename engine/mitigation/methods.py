"""The methods that are compared. The web process imports this: keep it light."""

from dataclasses import dataclass

from engine.errors import BadInput

BOUNDS = (0.25, 0.5)
UNMITIGATED = "unmitigated"
MAJORITY = "majority_class"


@dataclass(frozen=True)
class Method:
    """`bound` is the mean absolute error that each group should stay under, if the method sets one."""

    name: str
    title: str
    about: str
    bound: float | None = None
    in_paper: bool = False
    needs_group: bool = False
    yes_no_only: bool = False


_ALL = [
    Method(UNMITIGATED, "Unmitigated", "XGBoost, with no regard to groups.", in_paper=True),
    *(
        Method(f"{name}_{bound}", f"{title} ({bound})", about, bound, in_paper=True)
        for name, title, about in (
            (
                "exponentiated_gradient",
                "Exponentiated gradient",
                "Trains again and again, each time giving more weight to groups that are over the bound.",
            ),
            (
                "grid_search",
                "Grid search",
                "Tries ten weightings of the groups. Fairlearn ignores the bound here.",
            ),
        )
        for bound in BOUNDS
    ),
    Method(MAJORITY, "Majority class", "Always gives the commonest answer: a baseline to beat."),
    Method("group_reweighting", "Group reweighting", "Gives every group the same total weight in training."),
    Method("median_class", "Median class", "Answers with XGBoost's median level instead of its likeliest."),
    Method("ordinal_logit", "Ordinal logit", "Adds up the features into one score, and cuts it into levels."),
    Method(
        "correlation_removal",
        "Correlation removal",
        "Takes each group's own average out of every feature.",
        needs_group=True,
    ),
    Method(
        "threshold_error",
        "Thresholds for least error",
        "Gives each group the threshold at which it has the fewest errors.",
        needs_group=True,
        yes_no_only=True,
    ),
    Method(
        "threshold_opportunity",
        "Thresholds for equal opportunity",
        "Gives each group a threshold that finds the same share of its positives.",
        needs_group=True,
        yes_no_only=True,
    ),
]
METHODS = {method.name: method for method in _ALL}
PAPER = [method.name for method in _ALL if method.in_paper]


def suited(levels: int) -> list[str]:
    return [method.name for method in _ALL if levels == 2 or not method.yes_no_only]


def choose(name: str, levels: int) -> Method:
    if name not in suited(levels):
        raise BadInput(
            f'There is no method "{name}" for this scale. Choose from {", ".join(suited(levels))}.'
        )
    return METHODS[name]
