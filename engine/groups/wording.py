"""The sentences of an audit of observed groups."""

from collections.abc import Mapping, Sequence
from math import ceil

from engine.formats.spelling import listed, quoted
from engine.groups.gaps import FEWEST_ROWS
from engine.groups.report import GroupMargins, Observed
from engine.parity.report import Gap

OUT_OF_REACH = 100
CHANCE = "The model does no better than chance, so equal results would not show that it is fair."
NO_GROUPS = "No row has a known group, so there is nothing to compare.", "Give the rows their groups."
DISPARITY_ADVICE = "Check that group's labels, add examples of it, or compare mitigation methods."


def disparity(gap: Gap, attribute: str, groups: Mapping[str, Observed]) -> str:
    high, low = groups[gap.high], groups[gap.low]
    above, below = quoted(gap.high), quoted(gap.low)
    if gap.metric == "accuracy":
        return (
            f"By {attribute}, the model is right less often for {below} ({low.accuracy.estimate:.0%}) "
            f"than for {above} ({high.accuracy.estimate:.0%})."
        )
    if gap.metric == "mae":
        return (
            f"By {attribute}, the model is further off for {above} ({high.mae.estimate:.2f} of a level on "
            f"average) than for {below} ({low.mae.estimate:.2f})."
        )
    return (
        f"By {attribute}, the model selects {below} less often ({low.selection_rate:.0%}) "
        f"than {above} ({high.selection_rate:.0%})."
    )


def parity(attributes: Sequence[str], margins: GroupMargins) -> str:
    selection = "" if margins.selection is None else f", and {margins.selection * 100:g} points of selection"
    return (
        f"The model is about as accurate for every group by {' and by '.join(attributes)}: gaps are within "
        f"{margins.accuracy * 100:g} points of accuracy and {margins.mae:g} of a level{selection}."
    )


def uncertain(gap: Gap, attribute: str) -> str:
    reach = max(gap.interval[1], -gap.interval[0])
    size = {
        "accuracy": f"{reach * 100:.0f} points of accuracy",
        "mae": f"{reach:.2f} of a level",
        "selection_rate": f"{reach * 100:.0f} points of selection rate",
    }[gap.metric]
    return (
        f"There are too few rows to tell whether the model is even-handed by {attribute}: the gap between "
        f"{quoted(gap.high)} and {quoted(gap.low)} could be chance, or as much as {size}."
    )


def more_rows(growth: float, rows: int) -> str:
    if growth > OUT_OF_REACH:
        return "Settling it would take many times the rows. Add rows to the smallest groups, or merge them."
    more = ceil(max(growth - 1, 0.1) * rows / 10) * 10
    return f"About {more:,} more rows would settle it, if the gaps stay as they are."


def too_small(names: Sequence[str], attribute: str) -> tuple[str, str]:
    return (
        f"By {attribute}, {listed(names)} cannot be judged on fewer than {FEWEST_ROWS} rows.",
        "Add rows, or merge small groups.",
    )


def one_group(attribute: str) -> tuple[str, str]:
    return f"There are not two known groups by {attribute} to compare.", "Add rows from other groups."


def unknowns(counts: Mapping[str, int], rows: int) -> str:
    if not any(counts.values()):
        return ""
    most = max(counts, key=counts.__getitem__)
    which = f"By {most}, the" if len(counts) > 1 else "The"
    return f"{which} group is unknown for {counts[most]:,} of {rows:,} rows."
