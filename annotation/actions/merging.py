"""Merging the levels of a scale. Labels and models hold answers by index, so the result is a new question."""

import json
from collections.abc import Sequence

from django.db import connection, transaction
from django.db.models import Max

from accounts.errors import Refused
from accounts.events import record
from accounts.locks import locked
from accounts.models import User
from accounts.permissions import Permission, require
from annotation.actions.batches import add_items, start_batch
from annotation.actions.gate import check
from annotation.actions.making_way import making_way
from annotation.models import Batch, Carry, Closing, Gate, Intake, Label, Ruling, Slot, Tally
from catalog.actions import add_merged, merged_places
from catalog.bulk import insert
from catalog.models import Question
from engine.reports.figures import fixed


def obstacle(question: Question) -> str:
    """Why its levels cannot be merged just now, if they cannot."""
    if question.order is None or len(question.answers) < 3:
        return "Only a scale of three or more levels has levels to merge."
    if question.perceives:
        return (
            "Its answers are a perceived group. Merge them on that grouping's page, where it can be undone."
        )
    if successor := question.successor:
        # Trying one merge after another would sooner or later open a gate by luck.
        return f"Its levels have already been merged, as {successor}. Carry on with that question."
    if busy := question.gates.filter(state=Gate.State.LABELLING).first():
        return f"{busy} is still being labelled on the present scale. Let it finish, or close it, first."
    return ""


def merge_levels(question: Question, *, name: str, levels: Sequence[str], actor: User) -> Question:
    """Make the question's next version, and carry every batch over to it, to be gated afresh.

    `levels` names what each present level becomes. The question keeps its labels, datasets and models.
    """
    require(actor, Permission.STEER, question.project)
    with making_way(Label.objects.filter(gate__question=question).count()), transaction.atomic():
        return _merge(question, name, levels, actor)


def _merge(question: Question, name: str, levels: Sequence[str], actor: User) -> Question:
    locked(question.project)
    gates = [locked(gate) for gate in question.gates.exclude(state=Gate.State.WITHDRAWN).order_by("batch")]
    if why := obstacle(question):
        raise Refused(why)
    merged = add_merged(question, name=name, levels=levels, actor=actor)
    moves = ", ".join(f"{old} → {new}" for old, new in zip(question.answers, levels, strict=True))
    record(actor, "question.merged", merged, f"Merged levels of {question} to make {merged}: {moves}.")
    places, copies = merged_places(question, levels), dict[int | None, Batch]()
    for source in gates:
        gate = _copy_batch(source, merged, copies.get(source.batch.previous_id))
        copies[source.batch_id] = gate.batch
        _copy_answers(source, gate, places)
        check(gate, actor=actor, reason=f"Carried over from {question} ({moves}). {_past(source)}")
    return merged


def _past(source: Gate) -> str:
    """Its earlier checks, which stay on the record of every dataset that the merged labels enter."""
    checks = [
        f"kappa {fixed(attempt.agreement['kappa'])}, gate {attempt.agreement['gate']}"
        + (f" [{attempt.reason}]" if attempt.reason else "")
        for attempt in source.attempts.order_by("pk")
    ]
    return f"There it had {'; then '.join(checks)}."


def _copy_batch(source: Gate, question: Question, previous: Batch | None) -> Gate:
    """All that bears on a gate comes along: a skip, an early close, a look at kappa, a rater set aside."""
    old = source.batch
    gate = start_batch(
        question,
        name=old.name,
        purpose=old.purpose,
        raters=old.raters_needed,
        actor=old.created_by,
        previous=previous,
        on_show=old.on_show,
    )
    Carry.objects.create(gate=gate, source=source)
    Batch.objects.filter(pk=gate.batch_id).update(masked=old.masked, priority=old.priority)
    gate.batch.assignees.set(old.assignees.all())
    add_items(gate.batch, list(old.items.values_list("pk", flat=True)))
    columns = ("item", "position", "rater", "gap")
    slots = list(old.slots.filter(done=True).values_list(*columns))
    insert(Slot, columns, slots, batch=gate.batch_id, done=True)
    gate.batch.count_in(needed=len(slots))
    tallies = old.tallies.values("rater_id", "given", "skipped")
    Tally.objects.bulk_create(Tally(batch=gate.batch, **tally) for tally in tallies)
    closings = old.closings.order_by("pk").values("unfilled", "reason", "actor_id", "created_at")
    Closing.objects.bulk_create(Closing(batch=gate.batch, **closing) for closing in closings)
    gate.set_aside_id, gate.watched, gate.sample_size = (
        source.set_aside_id,
        source.watched,
        source.sample_size,
    )
    gate.save(update_fields=["set_aside", "watched", "sample_size"])
    return gate


def _copy_answers(source: Gate, gate: Gate, places: Sequence[int]) -> None:
    """In their order, since the latest counts. Each label keeps the guideline that its rater saw."""
    columns = ("answer", "spans", "created_at", "item", "rater", "origin", "guideline")
    labels, stored = (
        source.labels.order_by("pk").values_list(*columns),
        connection.ops.adapt_datetimefield_value,
    )

    def carry(**lookup: int) -> int:
        rows = [
            (places[answer], json.dumps(spans), stored(at), *rest)
            for answer, spans, at, *rest in labels.filter(**lookup)
        ]
        insert(Label, columns, rows, gate=gate.pk)
        return len(rows)

    count = carry(pk__lte=source.sample_of)
    gate.sample_of = gate.labels.aggregate(last=Max("pk"))["last"] or 0
    gate.save(update_fields=["sample_of"])
    count += carry(pk__gt=source.sample_of)
    # They name no lead, since nobody ruled on this scale. So any lead can change one.
    rulings = Ruling.objects.bulk_create(
        Ruling(gate=gate, item_id=ruling.item_id, answer=places[ruling.answer], example=ruling.example)
        for ruling in source.rulings.order_by("pk")
    )
    Intake.objects.create(gate=gate, labels=count, rulings=len(rulings))
