"""Exports of a question's texts, labels and rulings, in the layout that `engine.formats.own` reads back."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, TextField
from django.db.models.functions import Cast

from accounts.errors import Refused
from accounts.events import record
from accounts.models import User
from accounts.permissions import Permission, require
from annotation.actions.gate import watch
from annotation.models import Gate, Label, Origin, Ruling
from annotation.queries.browsing import Search, State, View, every_match
from annotation.queries.groups import perceptions
from annotation.queries.items import Line
from annotation.queries.raters import distinct_names
from catalog.groups import feature_kinds
from catalog.models import Item, Question
from engine.formats import FORMATS, own
from engine.formats.columns import SOURCES
from engine.formats.rows import Value, written

NO_ANSWER = ("", "", "", "item", *[""] * 7)
# Its columns from "rater" to "gate".
Answer = tuple[str, ...]


@transaction.atomic
def export(question: Question, search: Search, *, format: str, actor: User) -> Iterator[bytes]:
    """A file of the texts that `search` finds, made as it is read, less those that `actor` may yet label.

    Only an admin's has the audit's templates.
    """
    require(actor, Permission.STEER, question.project)
    if format not in FORMATS:
        raise Refused(f"An export can be {', '.join(FORMATS)}.")
    view = View(question, actor)
    if next(_runs(view, search), None) is None:
        held_back = (
            " Texts that you may yet label are held back until their batch ends." if view.veils else ""
        )
        raise Refused(f"There is nothing to export.{held_back}")
    which = "every text" if search == Search() else "chosen texts"
    record(actor, "labels.exported", question, f"Exported {which} of {question} as {FORMATS[format].name}.")
    watch_unfinished(view, search)
    return _file(view, search, format)


def watch_unfinished(view: View, search: Search) -> None:
    """An export, or a list of disagreements, shows how a batch is going as plainly as its kappa does."""
    labelled = Exists(Label.objects.filter(gate=OuterRef("pk")))
    gates = view.question.gates.filter(labelled, state=Gate.State.LABELLING, watched=False)
    for gate in gates.exclude(batch__in=view.own_batches):
        if search.gate in (None, gate.pk) and search.state not in (State.OPEN, State.SHUT, State.UNASKED):
            watch(gate, actor=view.user)


def watch_compared(view: View, lines: Iterable[Line]) -> None:
    """So do raters' answers side by side."""
    for gate in {line.gate for line in lines if line.compared}:
        if gate and gate.state == Gate.State.LABELLING and not gate.watched:
            watch(gate, actor=view.user)


def _text(field: str) -> Cast:
    """Decoding each row's JSON and time would take longer than all the rest of an export."""
    return Cast(field, TextField())


def _among(field: str, ids: list[int]) -> Q:
    """True of those ids, and perhaps of a few between them: a range is far quicker than a list."""
    if ids[-1] - ids[0] < 4 * len(ids):
        return Q(**{f"{field}__gte": ids[0], f"{field}__lte": ids[-1]})
    return Q(**{f"{field}__in": ids})


def _runs(view: View, search: Search) -> Iterator[list[tuple[Any, ...]]]:
    for ids in every_match(view, search, templates=Permission.ADMINISTER in view.held):
        items = Item.objects.filter(_among("pk", ids)).exclude(view.veiled()).order_by("pk")
        rows = items.values_list("pk", "source_id", "text", "purpose", "template", _text("groups"))
        wanted = set(ids)
        if run := [row for row in rows if row[0] in wanted]:
            yield run


def _file(view: View, search: Search, format: str) -> Iterator[bytes]:
    answers, more = _Answers(view), _Further(view)

    def rows(items: list[tuple[Any, ...]]) -> list[tuple[str, ...]]:
        given = answers.of([item[0] for item in items])
        return [
            (source_id, text, *answer, purpose, template, *cells)
            for (pk, source_id, text, purpose, template, _), cells in zip(items, more.of(items), strict=True)
            for answer in given.get(pk, [NO_ANSWER])
        ]

    yield from FORMATS[format].write([*own.COLUMNS, *more.header], map(rows, _runs(view, search)))


class _Further:
    """The columns that depend on the project: its groups, before any merge, and its rows' features."""

    def __init__(self, view: View) -> None:
        self.view, project = view, view.project
        groupings = [each for each in project.groupings.order_by("name") if not each.crossing]
        imported = [each for each in groupings if each.imported]
        self.names = [each.name for each in imported]
        self.rated = {each: perceptions(each.question, each.combine) for each in groupings if each.question}
        self.header = [f"group:{g.name}{SOURCES.get(g.source, '')}" for g in (*imported, *self.rated)]
        self.texts_alone = not project.items.exclude(kind=Item.Kind.TEXT).exists()
        self.features = [] if self.texts_alone else feature_kinds(project)
        if not self.texts_alone:
            self.header += [own.KIND, *(f"{kind}:{name}" for name, kind in self.features)]

    def of(self, items: list[tuple[Any, ...]]) -> list[tuple[str, ...]]:
        ids, stored = [item[0] for item in items], [item[5] for item in items]
        groups = {text: tuple(json.loads(text).get(name, "") for name in self.names) for text in set(stored)}
        cells = [groups[text] for text in stored]
        for seen in self.rated.values():
            found = (seen[pk].value if pk in seen else None for pk in ids)
            cells = [(*row, value or "") for row, value in zip(cells, found, strict=True)]
        run = Item.objects.filter(_among("pk", ids))
        if self.view.hides_groups and cells[0]:
            hidden = set(run.filter(self.view.ungrouped()).values_list("pk", flat=True))
            cells = [("",) * len(row) if pk in hidden else row for pk, row in zip(ids, cells, strict=True)]
        if self.texts_alone:
            return cells
        rows = run.values_list("pk", "kind", "values")
        content = {pk: (kind, *self._cells(values or {})) for pk, kind, values in rows}
        return [row + content[pk] for pk, row in zip(ids, cells, strict=True)]

    def _cells(self, values: dict[str, Value]) -> Iterator[str]:
        for name, kind in self.features:
            value = values.get(name)
            yield written(value) if isinstance(value, str) == (kind == "category") else ""


class _Answers:
    def __init__(self, view: View) -> None:
        self.view, self.names = view, distinct_names(view.project)
        self.guidelines = {pk: str(n) for pk, n in view.question.guidelines.values_list("pk", "version")}
        self.aside = {(pk, gate.set_aside_id) for pk, gate in view.gates.items()}
        self.batches = {
            pk: (str(pk), gate.batch.name, gate.batch.purpose, gate.state) for pk, gate in view.gates.items()
        }

    def of(self, items: list[int]) -> dict[int, list[Answer]]:
        """Each item's labels and rulings: in each batch, the latest of each rater and the latest ruling."""
        answers, latest = self.view.question.answers, {}
        labels = self.view.labels().filter(_among("item", items), gate_no__in=list(self.batches))
        fields = (
            "item",
            "gate",
            "rater",
            "answer",
            "origin",
            "guideline",
            _text("spans"),
            _text("created_at"),
        )
        for item, gate, rater, answer, origin, guideline, spans, at in labels.order_by(
            "item_id", "pk"
        ).values_list(*fields):
            marked = "" if spans == "[]" else own.spans_as_text(json.loads(spans))
            kind = own.SET_ASIDE if (gate, rater) in self.aside else "label"
            latest[item, gate, rater] = (
                *(self.names[rater], answers[answer], origin, kind, marked),
                *(self.guidelines.get(guideline, ""), _moment(at), *self.batches[gate]),
            )
        rulings = Ruling.objects.filter(_among("item", items)).order_by("item_id", "pk")
        for item, gate, lead, simulated, answer, at in rulings.values_list(
            "item", "gate", "lead__name", "lead__simulated", "answer", _text("created_at")
        ):
            if gate in self.batches:
                origin = Origin.SIMULATION if simulated else Origin.PERSON if lead else Origin.IMPORT
                latest[item, gate, 0] = (
                    *(lead or "", answers[answer], origin.value, "ruling", "", "", _moment(at)),
                    *self.batches[gate],
                )
        given: dict[int, list[Answer]] = defaultdict(list)
        for (item, _, _), row in latest.items():
            given[item].append(row)
        return given


def _moment(stored: str) -> str:
    """Both databases write a time in UTC as YYYY-MM-DD HH:MM:SS, and then differ."""
    return f"{stored[:10]}T{stored[11:19]}Z"
