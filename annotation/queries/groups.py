"""Each item's groups. Nothing here asks who is looking: a page first leaves out what `Sight` hides."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from accounts.evidence import digest
from accounts.models import Project
from accounts.prepared import prepared
from accounts.remembering import remembered
from annotation.models import Gate, Label
from annotation.queries.answers import Answers, counted, votes
from catalog.bulk import chunks
from catalog.erased import is_erased
from catalog.models import Dataset, Grouping, Item, Question
from engine.formats.cells import number

if TYPE_CHECKING:
    from engine.groups.grouping import Perceived

# One person's impression is not a perceived group.
FEWEST_RATERS = 2
FEW = 500


@remembered
@prepared
def all_groupings(project: Project) -> QuerySet[Grouping]:
    return Grouping.objects.filter(project=project).defer("counts").order_by("pk")


def groupings(project: Project) -> list[Grouping]:
    """Those in use, oldest first."""
    return [each for each in all_groupings(project) if each.used]


def shape(g: Grouping) -> list[Any]:
    return [g.name, g.source, g.combine, g.crossing, g.bins, g.merges, g.others]


def groups_revision(project: Project) -> str:
    """A value that changes when a grouping is added, reshaped, rated further or filled from a table."""
    used = groupings(project)
    rated = [each.question_id for each in used if each.question_id]
    labels = Label.objects.filter(gate__question__in=rated).count() if rated else 0
    tables = project.events.filter(action="groups.imported").count() if used else 0
    return digest([[*map(shape, used)], labels, tables])[:16]


def regrouped_since(dataset: Dataset) -> bool:
    return dataset.record["groups_revision"] != groups_revision(dataset.project)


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
    # Most items have the same few.
    decode = cache(json.loads)
    for ids in chunks(found):
        items = Item.objects.filter(pk__in=ids).exclude(is_erased())
        rows = items.values_list("pk", "project", Cast("groups", TextField()))
        stored.update((item, decode(groups)) for item, owner, groups in rows if owner == project.pk)
    named = {each.name: each for each in (*project.groupings.all(), *wanted)}

    @cache
    def column(name: str) -> dict[int, str]:
        grouping = named[name]
        if grouping.crossing:
            return _crossed([column(part) for part in grouping.crossing])
        if grouping.question:
            seen = perceptions(grouping.question, grouping.combine, stored).items()
            return _shaped(grouping, {item: each.value for item, each in seen if item in stored})
        return _shaped(grouping, {item: groups.get(name) for item, groups in stored.items()})

    for grouping in wanted:
        for item, group in column(grouping.name).items():
            found[item][grouping.name] = group
    return found


def _crossed(parts: Sequence[Mapping[int, str]]) -> dict[int, str]:
    known = set(parts[0]).intersection(*parts[1:])
    return {item: ", ".join([part[item] for part in parts]) for item in known}


def cross_into(groups: Mapping[int, dict[str, str]], crossed: Grouping) -> None:
    """Add a crossing to what `groups_of` gave for its parts, without reading the items again."""
    parts = [{item: of[name] for item, of in groups.items() if name in of} for name in crossed.crossing]
    for item, group in _crossed(parts).items():
        groups[item][crossed.name] = group


def ratings(question: Question, items: Collection[int] | None = None) -> dict[int, Answers]:
    """People's answers by item and rater, from the latest batch in which enough of them rated the item."""
    found: dict[int, Answers] = {}
    for gate in question.gates.exclude(state=Gate.State.WITHDRAWN).order_by("pk"):
        # Many items are quicker read by their gate.
        labels = counted(gate) if items is None or len(items) > FEW else counted(gate).filter(item__in=items)
        found.update((item, by) for item, by in votes(labels).items() if len(by) >= FEWEST_RATERS)
    return found


def perceptions(question: Question, how: Any, items: Collection[int] | None = None) -> dict[int, Perceived]:
    """Each rated item's answers as one. A scale of numbers has their mean, and any other its middle band."""
    from engine.groups.grouping import is_unknown, perceive

    answers = question.answers
    known = [answer for answer in answers if not is_unknown(answer)]
    order = () if all(number(answer) is not None for answer in known) else known

    @cache
    def combined(given: tuple[int, ...]) -> Perceived:
        return perceive([answers[answer] for answer in given], how, order)

    return {item: combined(tuple(sorted(by.values()))) for item, by in ratings(question, items).items()}


def given_values(grouping: Grouping) -> Counter[str]:
    """How many items have each value, before any merge or bin. A crossing has none of its own."""
    if not (question := grouping.question):
        return Counter(dict(grouping.counts))
    # Answers that nobody has given yet can be merged in advance.
    found = Counter(dict.fromkeys(question.answers, 0))
    found.update(each.value for each in perceptions(question, grouping.combine).values() if each.value)
    return found


def binned(grouping: Grouping, values: Sequence[str | None]) -> list[str | None]:
    """Each value's band, if the grouping has bins; None for one that is unknown."""
    from engine.groups.grouping import band, merge

    if not grouping.bins:
        return merge(values, {})
    # A column of ages may also have "prefer not to say".
    return band([None if number(value) is None else value for value in values], grouping.bins)


def _shaped(grouping: Grouping, given: Mapping[int, str | None]) -> dict[int, str]:
    from engine.groups.grouping import merge

    values = list({*given.values()})
    merged = merge(binned(grouping, values), grouping.merges, others=grouping.others or None)
    names = dict(zip(values, merged, strict=True))
    return {item: name for item, value in given.items() if (name := names[value])}
