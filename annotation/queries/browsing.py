"""Searching a project's texts as one question sees them. Pages go by id, and nothing is counted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery, TextChoices

from accounts.models import User
from annotation.models import Gate, Label, Origin, Ruling
from annotation.queries.plans import by_item
from annotation.queries.sight import Link, Sight
from catalog.erased import is_erased
from catalog.models import Purpose, Question

PAGE = 50
# One request looks at no more ids than this, so that a search with few matches is quick in any project.
WINDOW = 100_000
# For filters that take a look-up for each row.
NARROW_WINDOW = 10_000


class State(TextChoices):
    UNASKED = "unasked", "Not in a batch"
    LABELLING = "labelling", "Being labelled"
    OPEN = "open", "Gate open"
    SHUT = "shut", "Gate shut"
    LABELLED = "labelled", "Has labels"
    RULED = "ruled", "Ruled on"


class Search(NamedTuple):
    """Every part that is given must hold. With both `answer` and `rater`, that rater gave that answer."""

    text: str = ""
    answer: int | None = None
    rater: int | None = None
    state: str = ""
    disagreement: bool = False
    gate: int | None = None
    items: Sequence[int] = ()

    @property
    def on_labels(self) -> bool:
        named = self.answer is not None or self.rater is not None
        return named or self.disagreement or self.state == State.LABELLED


class View(Sight):
    def __init__(self, question: Question, user: User) -> None:
        super().__init__(question.project, user)
        self.question = question

    @cached_property
    def gates(self) -> dict[int, Gate]:
        return {gate.pk: gate for gate in self.question.gates.select_related("batch").order_by("pk")}

    @cached_property
    def by_batch(self) -> dict[int, Gate]:
        return {gate.batch_id: gate for gate in self.gates.values() if gate.state != Gate.State.WITHDRAWN}


@dataclass(frozen=True)
class Found:
    """`more` is the id to go on after, or None at the end. A page that is not `full` ran out of window."""

    items: list[int]
    more: int | None
    full: bool


def find(view: View, search: Search, *, after: int = 0, size: int = PAGE, templates: bool = False) -> Found:
    """The ids of the next matches. `templates` lets in the audit's, for an export that must be whole."""
    ids = view.project.items.values_list("pk", flat=True)
    first = ids.filter(pk__gt=after).order_by("pk").first()
    if first is None:
        return Found([], None, False)
    last = ids.order_by("pk").last() or 0
    end = last if search.items else _window_end(view, search, first, last)
    if search.on_labels:
        # Going through labels finds a rare answer without a look at each item. An item comes once for each.
        limit, rows = 6 * size, _labels(view, search).filter(item__gte=first, item__lte=end)
        rows = rows.exclude(item__in=view.project.items.filter(is_erased()))
        rows = rows if templates else rows.exclude(item__purpose=Purpose.AUDIT)
        rows = _narrowed(rows, view, search, "item__").order_by("item_id").values_list("item", flat=True)
        # Several gates' matches are all read and sorted, so a common answer is first sought nearby.
        hits = (
            list(rows.filter(item__lte=min(end, first + 4 * limit))[:limit])
            if search.answer is not None
            else []
        )
        hits = hits if len(set(hits)) > size or len(hits) == limit else list(rows[:limit])
    else:
        items = (view.project.items if templates else view.items()).filter(pk__gte=first, pk__lte=end)
        limit, items = size + 1, items.exclude(is_erased())
        hits = list(_narrowed(items, view, search, "").order_by("pk").values_list("pk", flat=True)[:limit])
    found = list(dict.fromkeys(hits))
    if len(found) > size or len(hits) == limit:
        return Found(found[:size], found[:size][-1], True)
    return Found(found, end if end < last else None, False)


def _window_end(view: View, search: Search, first: int, last: int) -> int:
    # A veil takes three more look-ups.
    narrow = max(1, NARROW_WINDOW // 3) if view.veils else NARROW_WINDOW
    if not search.on_labels:
        # PostgreSQL takes three times as long to ignore case.
        wide = max(1, WINDOW // 3) if connection.vendor == "postgresql" else WINDOW
        return first - 1 + (narrow if search.state or search.gate else wide)
    # An index holds each answer's labels in order.
    if search == Search(answer=search.answer) and not view.veils:
        return first - 1 + WINDOW
    ahead = Label.objects.filter(item__gte=first).order_by("item_id").values_list("item", flat=True)
    return next(iter(ahead[narrow : narrow + 1]), last)


def every_match(view: View, search: Search, *, templates: bool = False) -> Iterator[list[int]]:
    """The ids of all matches, in rising runs."""
    after: int | None = 0
    while after is not None:
        found = find(view, search, after=after, size=2_000, templates=templates)
        if found.items:
            yield found.items
        after = found.more


def _beside(labels: QuerySet[Any]) -> QuerySet[Any]:
    """The labels on the same item and gate as the outer query's label."""
    return by_item(labels, "gate", "rater").filter(item=OuterRef("item"), gate_no=OuterRef("gate"))


def _current(labels: QuerySet[Any]) -> QuerySet[Any]:
    later = _beside(Label.objects.all()).filter(rater_no=OuterRef("rater"), pk__gt=OuterRef("pk"))
    return labels.exclude(Exists(later))


def _labels(view: View, search: Search) -> QuerySet[Any]:
    gates = [pk for pk in view.gates if search.gate in (None, pk)]
    labels = view.labels()
    if search.answer is None:
        labels = labels.filter(gate_no__in=gates)
    else:
        labels = labels.filter(gate__in=gates, answer=search.answer)
    if search.rater is not None:
        labels = labels.filter(rater_no=search.rater)
    if search.disagreement:
        # As at the gate: a model is not a rater, and nor is one who was set aside.
        aside = [Q(gate_no=pk, rater_no=g.set_aside_id) for pk, g in view.gates.items() if g.set_aside_id]
        uncounted = reduce(or_, aside, Q(origin=Origin.MODEL))
        others = _beside(Label.objects.all()).exclude(uncounted).exclude(answer=OuterRef("answer"))
        labels = labels.exclude(uncounted).filter(Exists(_current(others)))
    return _current(labels)


def _narrowed(rows: QuerySet[Any], view: View, search: Search, path: str) -> QuerySet[Any]:
    """Apply the parts of a search that are about the item, which `rows` reach by `path`."""
    for word in search.text.split():
        # SQLite ignores the case of ASCII letters alone.
        forms = {word} if word.isascii() else {word, word.lower(), word.upper(), word.capitalize()}
        rows = rows.filter(reduce(or_, (Q(**{f"{path}text__icontains": form}) for form in forms)))
    if search.items:
        rows = rows.filter(**{f"{path}pk__in": search.items})
    item = OuterRef("item" if path else "pk")
    links = by_item(Link.objects.filter(item=item), "batch")
    if search.gate is not None:
        asked = [gate.batch_id for pk, gate in view.gates.items() if pk == search.gate]
        rows = rows.filter(Exists(links.filter(batch_no__in=asked))).exclude(view.veiled(path))
    if search.state == State.RULED:
        rulings = by_item(Ruling.objects.filter(item=item), "gate").filter(gate_no__in=list(view.gates))
        return rows.filter(Exists(rulings)).exclude(view.veiled(path))
    if search.state in ("", State.LABELLED):
        return rows
    links = links.filter(batch_no__in=list(view.by_batch))
    if search.state == State.UNASKED:
        return rows.exclude(Exists(links)).exclude(view.veiled(path))
    rows = rows.alias(latest=Subquery(links.order_by("-batch_no").values("batch")[:1]))
    in_state = Q(latest__in=[pk for pk, gate in view.by_batch.items() if gate.state == search.state])
    if search.state == State.LABELLING:
        return rows.filter(in_state | view.veiled(path))
    return rows.filter(in_state).exclude(view.veiled(path))
