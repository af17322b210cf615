"""What is shown of items: a line in a list, and one item's history."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime

from django.urls import reverse

from annotation.models import Gate, Label, Note, Origin, Ruling
from annotation.queries.browsing import State, View
from annotation.queries.raters import distinct_names
from annotation.queries.sight import Link, Sight
from catalog.models import Item, Question

EXCERPT = 240


@dataclass
class Line:
    """`given` holds, by rater, each answer in the latest batch that has any, and whether it counts."""

    # As text, since a template takes five times as long over a number.
    id: str
    excerpt: str
    state: str = State.UNASKED
    gate: Gate | None = None
    given: dict[str, tuple[str, bool]] = field(default_factory=dict)
    ruling: str = ""

    @property
    def state_name(self) -> str:
        return State(self.state).label

    @property
    def url(self) -> str:
        return reverse("item", args=[self.id])

    @property
    def compared(self) -> bool:
        return sum(counts for _, counts in self.given.values()) > 1

    @property
    def summary(self) -> str:
        """Such as "Yes 2 · No 1". A label that the gate does not count is named apart."""
        tally = Counter(answer for answer, counts in self.given.values() if counts)
        apart = (f"({name}: {answer})" for name, (answer, counts) in self.given.items() if not counts)
        return " · ".join([*(f"{answer} {count}" for answer, count in tally.most_common()), *apart])


def lines(view: View, ids: list[int], *, near: str = "") -> list[Line]:
    """A line for each item. A long text is cut round the first word of `near`."""
    items = Item.objects.filter(pk__in=ids).order_by("pk")
    veiled = set(items.filter(view.veiled()).values_list("pk", flat=True) if view.veils else ())
    found = {pk: Line(str(pk), _excerpt(text, near)) for pk, text in items.values_list("pk", "text")}
    for item in veiled:
        found[item].state = State.LABELLING
    clear = [item for item in ids if item not in veiled]
    for item, batch in Link.objects.filter(item__in=clear).order_by("batch_id").values_list("item", "batch"):
        if batch in view.by_batch:
            found[item].state = view.by_batch[batch].state
    names, answers = distinct_names(view.project), view.question.answers
    labels = view.labels().filter(item__in=clear, gate_no__in=list(view.gates)).order_by("gate_no", "pk")
    for item, pk, rater, answer, origin in labels.values_list("item", "gate", "rater", "answer", "origin"):
        line, gate = found[item], view.gates[pk]
        if line.gate != gate:
            line.gate, line.given = gate, {}
        line.given[names[rater]] = answers[answer], origin != Origin.MODEL and rater != gate.set_aside_id
    rulings = Ruling.objects.filter(item__in=clear).order_by("pk")
    for item, pk, answer in rulings.values_list("item", "gate", "answer"):
        if pk in view.gates and found[item].gate == view.gates[pk]:
            found[item].ruling = answers[answer]
    return list(found.values())


def _excerpt(text: str, near: str) -> str:
    hit = text.lower().find(near.lower().split()[0]) if near.strip() else 0
    start = max(0, min(hit - EXCERPT // 4, len(text) - EXCERPT))
    return "…" * bool(start) + text[start : start + EXCERPT] + "…" * (start + EXCERPT < len(text))


@dataclass(frozen=True)
class Happening:
    at: datetime
    who: str
    what: str
    answer: str = ""
    question: Question | None = None
    detail: str = ""
    marked: tuple[str, ...] = ()
    gate: Gate | None = None


def history(sight: Sight, item: Item) -> list[Happening] | None:
    """All that has happened to an item, oldest first, or None if it is veiled."""
    if Item.objects.filter(sight.veiled(), pk=item.pk).exists():
        return None
    asked = Gate.objects.filter(batch__items=item).select_related("batch__created_by", "question")
    gates, names = asked.in_bulk(), distinct_names(sight.project)
    events = [
        Happening(
            gate.batch.created_at,
            gate.batch.created_by.name,
            "started its batch",
            "",
            gate.question,
            gate=gate,
        )
        for gate in gates.values()
    ]
    # An erased item has left its batches, and kept its labels and rulings.
    judged = {
        pk
        for model in (Label, Ruling)
        for pk in model.objects.filter(item=item).values_list("gate", flat=True)
    }
    gates |= Gate.objects.select_related("question").in_bulk(judged - gates.keys())
    answered = set()
    for label in sight.labels().filter(item=item).select_related("guideline").order_by("pk"):
        gate = gates[label.gate_id]
        events.append(
            Happening(
                label.created_at,
                names[label.rater_id],
                "changed their answer to" if (gate, label.rater_id) in answered else "answered",
                gate.question.answers[label.answer],
                gate.question,
                _provenance(label, gate),
                tuple(item.text[start:end] for start, end in label.spans),
            )
        )
        answered.add((gate, label.rater_id))
    for ruling in Ruling.objects.filter(item=item).select_related("lead"):
        question, who = (
            gates[ruling.gate_id].question,
            ruling.lead.name if ruling.lead else "An uploaded file",
        )
        events.append(Happening(ruling.created_at, who, "ruled", question.answers[ruling.answer], question))
    for note in Note.objects.filter(item=item):
        what = "flagged it" if note.kind == Note.Kind.FLAG else "reported a masking mistake"
        events.append(Happening(note.created_at, names[note.rater_id], what, detail=note.comment))
    return sorted(events, key=lambda event: event.at)


def _provenance(label: Label, gate: Gate) -> str:
    parts = [
        label.get_origin_display(),
        label.guideline and f"guideline version {label.guideline.version}",
        "set aside" if label.rater_id == gate.set_aside_id else "",
    ]
    return ", ".join(str(part) for part in parts if part)
