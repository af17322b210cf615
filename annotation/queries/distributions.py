"""How a question's answers fall across groups, as one reader may see it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import fmean
from typing import TYPE_CHECKING

from annotation.models import Gate, Label
from annotation.queries.answers import settled
from annotation.queries.browsing import View
from annotation.queries.groups import cross_into, groupings, groups_of, perceptions, ratings
from catalog.models import Grouping, Question
from engine.errors import BadInput
from engine.formats.cells import number

if TYPE_CHECKING:
    from engine.groups import Distribution

# Past this many values, a column of numbers wants bands.
MOST_NUMBERS = 10


@dataclass(frozen=True)
class Rated:
    """A perceived group's ratings. `overlap` counts items whose rater answered both questions."""

    items: int
    tied: int
    agreement: float | None
    overlap: int
    gate_shut: bool


@dataclass(frozen=True)
class Division:
    """One grouping's distribution, or the `problem` that keeps it from having one."""

    grouping: Grouping
    found: Distribution | None = None
    problem: str = ""
    rated: Rated | None = None

    @property
    def unbinned(self) -> bool:
        names = self.found.counts if self.found else ()
        return len(names) > MOST_NUMBERS and all(number(name) is not None for name in names)


@dataclass(frozen=True)
class Overview:
    """Of the `items` counted, `ungated` have not passed the gate. `held_back` more are veiled."""

    headline: str
    items: int = 0
    ungated: int = 0
    held_back: int = 0
    divisions: list[Division] = field(default_factory=list)


def overview(view: View) -> Overview:
    """Each grouping in use, and the intersection of them all.

    A small cell can give one item's group away, so items that the reader may yet rate are not counted.
    """
    question, project = view.question, view.project
    if question.perceives:
        return Overview("This question's answers are themselves groups.")
    shown = groupings(project)
    if not shown:
        return Overview("No groups are in use yet.")
    given = settled(question, ungated=True)
    veiled = set(project.items.filter(view.veiled()).values_list("pk", flat=True)) if view.veils else set()
    answers = {item: answer for item, answer in given.answers.items() if item not in veiled}
    groups = groups_of(project, answers, among=shown)
    divisions = [_division(question, each, answers, groups) for each in shown]
    # A grouping that is unknown throughout, or not yet binned, would leave no intersection to show.
    plain = [
        each.grouping
        for each in divisions
        if each.found and each.found.counts and not (each.grouping.crossing or each.unbinned)
    ]
    whole = Grouping.crossed(plain) if len(plain) > 1 else None
    if whole and whole.crossing not in [each.crossing for each in shown]:
        cross_into(groups, whole)
        divisions.append(_division(question, whole, answers, groups))
    ungated = sum(given.gates[item].state != Gate.State.OPEN for item in answers)
    nothing = (
        "These labels are still being rated." if given.answers else "There are no labels to compare yet."
    )
    headline = _headline(divisions) if answers else nothing
    return Overview(headline, len(answers), ungated, len(given.answers) - len(answers), divisions)


def _division(
    question: Question,
    grouping: Grouping,
    answers: Mapping[int, int],
    groups: Mapping[int, Mapping[str, str]],
) -> Division:
    import numpy as np

    from engine.groups import distribution, group

    rated = _rated(question, grouping.question, grouping.combine) if grouping.question else None
    try:
        divided = group(grouping.name, [groups[item].get(grouping.name) for item in answers])
    except BadInput as problem:
        return Division(grouping, problem=str(problem), rated=rated)
    labels = np.array(list(answers.values()), dtype=np.intp)
    return Division(grouping, distribution(labels, question.answers, divided), rated=rated)


def _rated(question: Question, perceived: Question, combine: str) -> Rated:
    seen, raters = perceptions(perceived, combine).values(), ratings(perceived)
    answered = Label.objects.filter(gate__question=question, rater__user__isnull=False)
    both = {item for item, rater in answered.values_list("item", "rater") if rater in raters.get(item, ())}
    return Rated(
        items=len(seen),
        tied=sum(each.value is None for each in seen),
        agreement=fmean(shares) if (shares := [each.agreement for each in seen if each.agreement]) else None,
        overlap=len(both),
        gate_shut=perceived.gates.filter(state=Gate.State.SHUT, batch__next_round=None).exists(),
    )


def _headline(divisions: list[Division]) -> str:
    tested = [(each.grouping, each.found) for each in divisions if each.found and each.found.p is not None]
    if not tested:
        return "Labels cannot be compared across groups yet."
    differing = [grouping for grouping, found in tested if found.differs]
    if not differing:
        return "Labels show no clear difference between groups."
    # An intersection is news only where no grouping differs by itself.
    names = [each.name for each in differing if not each.crossing] or [f"{differing[0].name} together"]
    return f"Labels differ by {' and by '.join(names)}."
