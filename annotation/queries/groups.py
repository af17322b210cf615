"""Each item's groups. Nothing here asks who is looking: a page first leaves out what `Sight` hides."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from accounts.models import Project
from annotation.models import Gate
from annotation.queries.answers import counted, votes
from catalog.bulk import chunks
from catalog.erased import is_erased
from catalog.models import Grouping, Item, Question
from engine.formats.cells import number
from engine.groups.grouping import Perceived, band, merge, perceive

# One person's impression is not a perceived group.
FEWEST_RATERS = 2


def groupings(project: Project, *, crossed: bool = True) -> list[Grouping]:
    """Those in use, oldest first. Leave `crossed` ones out before crossing the rest yourself."""
    return [
        each for each in project.groupings.filter(used=True).order_by("pk") if crossed or not each.crossing
    ]


def groups_of(
    project: Project, item_ids: Iterable[int], *, among: Sequence[Grouping] | None = None
) -> dict[int, dict[str, str]]:
    """Each item's group in each grouping in use, or in each of `among`, merged and binned.

    Every item has an entry. A grouping is missing from it where the item's group is unknown.
    """
    wanted = groupings(project) if among is None else among
    found: dict[int, dict[str, str]] = {item: {} for item in item_ids}
    if not wanted:
        return found
    stored: dict[int, dict[str, str]] = {}
    for ids in chunks(found):
        rows = Item.objects.filter(pk__in=ids).exclude(is_erased()).values_list("pk", "project", "groups")
        stored.update((item, groups) for item, owner, groups in rows if owner == project.pk)
    named = {each.name: each for each in (*project.groupings.all(), *wanted)}

    @cache
    def column(name: str) -> dict[int, str]:
        grouping = named[name]
        if grouping.crossing:
            parts = [column(part) for part in grouping.crossing]
            known = [item for item in parts[0] if all(item in part for part in parts)]
            return {item: ", ".join([part[item] for part in parts]) for item in known}
        if grouping.question:
            seen = perceptions(grouping.question, grouping.combine).items()
            return _shaped(grouping, {item: each.value for item, each in seen if item in stored})
        return _shaped(grouping, {item: groups.get(name) for item, groups in stored.items()})

    for grouping in wanted:
        for item, group in column(grouping.name).items():
            found[item][grouping.name] = group
    return found


def ratings(question: Question) -> dict[int, dict[int, int]]:
    """People's answers by item and rater, from the latest batch in which enough of them rated the item."""
    found: dict[int, dict[int, int]] = defaultdict(dict)
    for gate in question.gates.exclude(state=Gate.State.WITHDRAWN).order_by("pk"):
        found.update((item, by) for item, by in votes(counted(gate)).items() if len(by) >= FEWEST_RATERS)
    return dict(found)


def perceptions(question: Question, how: Any) -> dict[int, Perceived]:
    """Each rated item's answers as one. A scale of numbers has their mean, and any other its middle band."""
    answers = question.answers
    order = () if all(number(answer) is not None for answer in answers) else answers

    @cache
    def combined(given: tuple[int, ...]) -> Perceived:
        return perceive([answers[answer] for answer in given], how, order)

    return {item: combined(tuple(sorted(by.values()))) for item, by in ratings(question).items()}


def _shaped(grouping: Grouping, given: Mapping[int, str | None]) -> dict[int, str]:
    values = list({*given.values()})
    shaped: Sequence[str | None] = values
    if grouping.bins:
        # A later file may bring "prefer not to say" to a column of ages.
        shaped = band([None if number(value) is None else value for value in values], grouping.bins)
    names = dict(zip(values, merge(shaped, grouping.merges, others=grouping.others or None), strict=True))
    return {item: name for item, value in given.items() if (name := names[value])}
