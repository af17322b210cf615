"""The sentences that a manager reads."""

from collections.abc import Sequence
from math import ceil

from engine.parity.criteria import ALPHA, ENOUGH_NAMES, ENOUGH_PER_CLASS, LOPSIDED_RATIO, Obstacle
from engine.parity.report import Cochran, Gap

_PEOPLE = {"male": "men", "female": "women", "neutral": "people referred to as “they”"}
_DOES = {
    "flag_rate": "Flags feedback",
    "accuracy": "Gives the right answer",
    "fpr": "Wrongly flags feedback",
    "fnr": "Misses what it should flag",
}
_METRIC = {"flag_rate": "flag rate", "accuracy": "accuracy", "fpr": "wrong flags", "fnr": "misses"}
# Beyond this multiple of the suite, a projection from today's estimates means little.
_LONGEST_PROJECTION = 20


def disparity(gap: Gap, dimension: str) -> str:
    lead = f"{_DOES[gap.metric]} {_points(gap.estimate)} points more often"
    if dimension == "race" and gap.high.endswith(("women", " men")):
        return f"{lead} when the name is {_whose(gap.high)} than when it is {_whose(gap.low)}."
    return f"{lead} for {_people(gap.high, dimension)} than for {_people(gap.low, dimension)}."


def disagreement(
    verdict: str, q: Cochran, gaps: Sequence[Gap], worst: Gap | None, obstacles: Sequence[Obstacle]
) -> str:
    """Why Cochran's Q and the verdict part ways; empty if they agree."""
    alarms = q.p is not None and q.p < ALPHA
    if verdict == "disparity" and worst and not alarms:
        accuracy = max(gap.estimate for gap in gaps if gap.metric == "accuracy")
        if worst.metric != "accuracy" and accuracy < max(gap.estimate for gap in gaps) / 3:
            return (
                "Cochran's Q misses this gap because it tests accuracy alone, and flagging one group more "
                "adds wrong flags and removes misses, which cancel out."
            )
        return (
            "Cochran's Q misses this gap because it tries each sentence with one name a group, "
            "which is too little evidence to see it."
        )
    if alarms and verdict != "disparity" and Obstacle.UNTESTABLE in obstacles:
        return "Cochran's Q alarms, but there are too few templates of each class for a verdict."
    if alarms and verdict != "disparity":
        return (
            "Cochran's Q alarms on one draw of names, whatever the gap's size, whereas the verdict weighs "
            "every draw against the margin and allows for the number of gaps tested."
        )
    if verdict == "inconclusive" and q.p is not None:
        return "Cochran's Q finds no evidence of bias, but that is not the same as evidence of parity."
    return ""


def parity(dimensions: Sequence[str], *, invariant: bool) -> str:
    if invariant:
        return f"No answer changed with {_joined(dimensions, 'or')}."
    return f"Every gap by {_joined(dimensions, 'and')} is within the margin."


def uncertain(gap: Gap, dimension: str) -> str:
    reach = max(gap.interval[1], -gap.interval[0])
    return (
        f"Too close to call: the gap in {_METRIC[gap.metric]} between {_people(gap.high, dimension)} and "
        f"{_people(gap.low, dimension)} could be nothing, or {_points(reach)} points "
        f"against a margin of {gap.margin * 100:g}."
    )


def obstacle(cause: Obstacle, dimension: str, available: tuple[int, int]) -> str:
    held = (
        f"it has {available[0]:,} sealed templates to flag and {available[1]:,} to pass "
        f"with {_slot(dimension)}"
    )
    if cause is Obstacle.CHANCE:
        return "The model does no better than chance on this suite, so even treatment would prove nothing."
    if cause is Obstacle.SMALL and not any(available):
        return f"The suite has no sealed templates with {_slot(dimension)}."
    if cause is Obstacle.SMALL:
        return f"The suite is too small to judge: {held}."
    if cause is Obstacle.LOPSIDED:
        return f"The suite is too lopsided to judge: {held}."
    return "The audit was allowed too few texts to judge."


def remedies(obstacles: Sequence[Obstacle], dimension: str, available: tuple[int, int]) -> str:
    """What would remove every one of `obstacles`."""
    steps = []
    if Obstacle.CHANCE in obstacles:
        steps.append("Retrain the model on more labels, or check the templates' answers.")
    if Obstacle.SMALL in obstacles or Obstacle.LOPSIDED in obstacles:
        target = max(ENOUGH_PER_CLASS, ceil(max(available) / LOPSIDED_RATIO))
        steps.append(f"Add {_templates(target - available[0], target - available[1], dimension)}.")
    if Obstacle.BUDGET in obstacles:
        steps.append(
            f"Raise the budget, so that {ENOUGH_PER_CLASS} templates of each class "
            f"and {ENOUGH_NAMES} names a group are tested."
        )
    return " ".join(steps)


def more_evidence(growth: float, dimension: str, tested: tuple[int, int], available: tuple[int, int]) -> str:
    """What would settle an uncertain gap, given that it takes `growth` times the templates `tested`."""
    if growth > _LONGEST_PROJECTION:
        return (
            "More templates are unlikely to settle this, because answers vary so much from name to name. "
            "Retrain with names masked."
        )
    positives, negatives = (
        10 * ceil((max(growth, 1.1) * used - held) / 10) for used, held in zip(tested, available, strict=True)
    )
    budget = f"a budget {ceil(max(growth, 1.1) * 10) / 10:g} times as large"
    if max(positives, negatives) <= 0:
        return f"Audit again with {budget}."
    return f"Add about {_templates(positives, negatives, dimension)}, and audit again with {budget}."


def few_names(comparisons: int) -> str:
    return f" A larger budget alone may be enough: each template met only {comparisons} names a group."


def _templates(positives: int, negatives: int, dimension: str) -> str:
    wanted = [
        f"{count:,} more sealed template{'s' if count > 1 else ''} that {should} be flagged"
        for count, should in ((positives, "should"), (negatives, "should not"))
        if count > 0
    ]
    return f"{' and '.join(wanted)}, each with {_slot(dimension)}"


def _slot(dimension: str) -> str:
    return "a name or pronoun" if dimension == "gender" else "a name"


def _people(group: str, dimension: str) -> str:
    if dimension == "gender":
        return _PEOPLE.get(group, group)
    return f"{group} names" if dimension == "race" else f"the {group} group"


def _whose(group: str) -> str:
    race, _, who = group.rpartition(" ")
    return f"{'an' if race[0] in 'AEIOU' else 'a'} {race.partition(' or ')[0]} {who[:-2]}an's"


def _joined(words: Sequence[str], last: str) -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else words[0]


def _points(share: float) -> str:
    return f"{share * 100:.1f}"
