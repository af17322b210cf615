"""Taking answers in. Sending the same ones again changes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from accounts.errors import Refused
from accounts.events import record
from annotation.actions import slots
from annotation.actions.sitting import Sitting
from annotation.models import Attempt, Gate, Label, Note, Probe, Seat, Slot, Turn
from annotation.queries import probes
from annotation.queries.cards import standing_answers
from annotation.queries.work import free_slots
from catalog.models import Item

OUT_OF_REACH = "That item’s batch has been judged, closed or given to others, so this answer was not saved."


@dataclass(frozen=True)
class Given:
    """An answer, the version of the guideline that its rater saw, and the words that decided it."""

    question: int
    answer: int
    guideline: int | None = None
    spans: Sequence[Sequence[int]] = ()


@dataclass(frozen=True)
class Reply:
    """What a rater did with a turn. `notes` holds a comment for each kind of Note that they wrote."""

    turn: int
    given: Sequence[Given] = ()
    skip: bool = False
    notes: dict[str, str] = field(default_factory=dict)


def take(sitting: Sitting, turn: Turn, given: Sequence[Given]) -> str:
    """Save answers to all of a turn's questions, or with none a skip. Returns any calibration feedback."""
    gates = sitting.asked(turn)
    state = Turn.State.ANSWERED if given else Turn.State.SKIPPED
    unanswered = turn.state in (Turn.State.OPEN, Turn.State.LAPSED)
    if not given and turn.state == Turn.State.ANSWERED:
        raise Refused("You have answered that item. You can change your answer, but not take it back.")
    if not given and turn.kind == Turn.Kind.CALIBRATION:
        raise Refused("A calibration item cannot be skipped. Give your best answer.")
    if not unanswered and _repeats(turn, given):
        return feedback(turn, gates) if turn.kind == Turn.Kind.CALIBRATION else ""
    if not gates:
        raise Refused(OUT_OF_REACH)
    rows = _rows(sitting, turn, gates, given)
    if not unanswered:
        _may_change(turn, gates)
    if turn.kind == Turn.Kind.LABEL:
        _fill(sitting, turn, gates, Slot.Gap.NONE if given else Slot.Gap.SKIPPED)
        for row in rows:
            Label.objects.create(
                item_id=turn.item_id, rater=sitting.rater, origin=sitting.rater.origin, **row
            )
    else:
        Probe.objects.bulk_create(Probe(turn=turn, **row) for row in rows)
    turn.state = state
    slots.end_turn(turn.pk, state)
    if turn.kind != Turn.Kind.CALIBRATION:
        return ""
    _mark_round(sitting, turn, gates[0])
    return feedback(turn, gates)


def can_wait(sitting: Sitting, turn: Turn, reply: Reply) -> bool:
    """Whether this reply to an open turn is sound, and needs no more of an answer than "saved"."""
    if reply.notes or turn.kind == Turn.Kind.CALIBRATION or not (reply.given or reply.skip):
        return False
    try:
        _rows(sitting, turn, sitting.asked(turn), reply.given)
    except Refused:
        return False
    return True


def note(turn: Turn, notes: dict[str, str]) -> None:
    for kind, comment in notes.items():
        Note.objects.get_or_create(
            batch_id=turn.batch_id, item_id=turn.item_id, rater_id=turn.rater_id, kind=kind, comment=comment
        )


def _repeats(turn: Turn, given: Sequence[Given]) -> bool:
    saved = standing_answers([turn]).get(turn.pk, {})
    return all(saved.get(each.question) == (each.answer, [*map(list, each.spans)]) for each in given)


def _rows(sitting: Sitting, turn: Turn, gates: list[Gate], given: Sequence[Given]) -> list[dict[str, Any]]:
    """The columns that a Label and a Probe share, once each answer has been checked."""
    by_question = {gate.question_id: gate for gate in gates}
    if given and sorted(each.question for each in given) != sorted(by_question):
        raise Refused("Answer each of that item’s questions, once.")
    rows = []
    for each in given:
        gate, versions = by_question[each.question], sitting.guidelines[each.question]
        if each.answer not in range(len(gate.question.answers)):
            raise Refused(f"That is not one of the answers: {', '.join(gate.question.answers)}.")
        if each.spans:
            length = len(Item.objects.values_list("text", flat=True).get(pk=turn.item_id))
            if not all(0 <= start < end <= length for start, end in each.spans):
                raise Refused("The marked words lie outside the text.")
        seen = versions.get(each.guideline or 0) or versions[max(versions)]
        rows.append({"gate": gate, "answer": each.answer, "guideline_id": seen, "spans": list(each.spans)})
    return rows


def _lock_unjudged(gates: list[Gate]) -> None:
    """Keep the gates from being judged until this answer is in."""
    rows = Gate.objects.select_for_update(no_key=True).filter(pk__in=[gate.pk for gate in gates])
    if set(rows.order_by("pk").values_list("state", flat=True)) != {Gate.State.LABELLING}:
        raise Refused(OUT_OF_REACH)


def _may_change(turn: Turn, gates: list[Gate]) -> None:
    """An answer can be changed until its result is known, and never after."""
    if turn.kind == Turn.Kind.CALIBRATION:
        raise Refused("In calibration, your first answer stands.")
    if turn.kind == Turn.Kind.REVIEW:
        if not Turn.objects.filter(rater=turn.rater_id, batch=turn.batch_id, state=Turn.State.OPEN).exists():
            raise Refused("That sample is complete, so your earlier answer stands.")
        return
    _lock_unjudged(gates)
    # A shut batch may be taking more labels. Those on which it was judged stay as they were.
    if Attempt.objects.filter(gate__in=gates, created_at__gte=turn.handed_at).exists():
        raise Refused("That item’s batch has been judged, so your earlier answer stands.")


def _fill(sitting: Sitting, turn: Turn, gates: list[Gate], gap: int) -> None:
    sitting.ending.add(turn.batch_id)
    given = int(gap == Slot.Gap.NONE)
    if slots.fill(turn.batch_id, turn.item_id, turn.rater_id, gap):
        slots.tally(turn.batch_id, turn.rater_id, given=given, skipped=1 - given)
        return
    place = {"batch_id": turn.batch_id, "item_id": turn.item_id}
    filled = {"rater": sitting.rater, "held_until": None, "done": True, "gap": gap}
    own = Slot.objects.filter(**place, rater=sitting.rater)
    _lock_unjudged(gates)
    if own.exists():
        if turn.state in (Turn.State.OPEN, Turn.State.LAPSED):
            raise Refused("You had already answered that item, and your first answer stands.")
        if given and own.filter(gap=Slot.Gap.SKIPPED).update(gap=gap):
            slots.tally(turn.batch_id, turn.rater_id, given=1, skipped=-1)
    elif given:
        # Their hold ran out, perhaps while they were offline. Their work counts, even as one label too many.
        free = free_slots(turn.batch_id).filter(item=turn.item_id)
        if not any(free.filter(pk=pk).update(**filled) for pk in free.values_list("pk", flat=True)):
            Slot.objects.create(**place, **filled, position=Slot.objects.filter(**place)[0].position)
            gates[0].batch.count_in(needed=1)
        slots.tally(turn.batch_id, turn.rater_id, given=1, skipped=0)


def _mark_round(sitting: Sitting, turn: Turn, gate: Gate) -> None:
    """Admit the rater or move them to the next round, once this one is complete."""
    seat = gate.batch.seats.get(rater=sitting.rater)
    if not probes.must_calibrate(seat) or seat.round != turn.round:
        return
    if (score := _round_score(seat, turn.round)) is None:
        return
    seat.admitted = _passes(seat, *score)
    seat.round += not seat.admitted
    seat.save(update_fields=["admitted", "round"])
    verb = "passed" if seat.admitted else "failed"
    summary = f"{verb.capitalize()} calibration round {turn.round} of {gate}, with {score[0]} of {score[1]}."
    record(sitting.rater.user, f"calibration.{verb}", gate, summary)


def _round_score(seat: Seat, number: int) -> tuple[int, int] | None:
    turns = probes.round_turns(seat, number).filter(state=Turn.State.ANSWERED)
    if not 0 < seat.batch.round_size <= turns.count():
        return None
    return probes.scores(Probe.objects.filter(turn__in=turns))[seat.rater_id, Turn.Kind.CALIBRATION, number]


def _passes(seat: Seat, right: int, given: int) -> bool:
    return 100 * right >= seat.batch.pass_mark * given


def feedback(turn: Turn, gates: list[Gate]) -> str:
    questions = {gate.question_id: gate.question for gate in gates}
    lines = []
    for each in probes.compared(turn.probes.filter(gate__in=gates)):
        question = questions[each.question]
        named = f"{question}: " if len(gates) > 1 else ""
        right = question.answers[each.expected]
        lines.append(
            f"{named}Right, the reference also says {right}."
            if each.answer == each.expected
            else f"{named}The reference says {right}, and you said {question.answers[each.answer]}."
        )
    seat = Seat.objects.select_related("batch").get(batch=turn.batch_id, rater=turn.rater_id)
    if score := _round_score(seat, turn.round):
        lines.append(f"You got {score[0]} of {score[1]} right. The pass mark is {seat.batch.pass_mark}%.")
        if _passes(seat, *score):
            lines.append("You have passed.")
        elif probes.round_of(seat):
            lines.append("Read the guideline again: another round follows, with new items.")
        else:
            lines.append("That was the last round. A lead can go through it with you, and admit you.")
    return " ".join(lines)
