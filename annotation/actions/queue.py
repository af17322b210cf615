"""The queue's doors: one request saves a rater's answers and hands them their next items."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from accounts.errors import Refused
from accounts.models import Project, User
from annotation.actions import answering
from annotation.actions.answering import Given, Reply
from annotation.actions.dealing import deal
from annotation.actions.gate import check
from annotation.actions.sitting import Sitting
from annotation.models import Gate, Slot, Turn
from annotation.queries.work import free_slots


@dataclass(frozen=True)
class Exchange:
    """A result for each reply, with any `feedback` or why it was `refused`; and the turns now open."""

    sitting: Sitting
    results: list[dict[str, Any]]
    turns: list[Turn]


def exchange(project: Project, replies: Sequence[Reply], *, wanted: int, actor: User) -> Exchange:
    """Save the replies and top the rater up to `wanted` turns, with one write to disk."""
    with transaction.atomic():
        sitting = Sitting.begin(project, actor)
        results = [{"turn": reply.turn, **_save(sitting, reply)} for reply in replies]
        turns = deal(sitting, wanted)[:wanted]
    _judge(sitting, sitting.ending - {turn.batch_id for turn in turns if turn.kind == Turn.Kind.LABEL})
    return Exchange(sitting, results, turns)


def claim(project: Project, *, actor: User) -> Turn | None:
    """The item that this person holds, or else their next one."""
    return next(iter(exchange(project, [], wanted=1, actor=actor).turns), None)


def submit(gate: Gate, item_id: int, answer: int, *, actor: User, guideline: int | None = None) -> None:
    """Answer an item of a batch that asks one question, under that version of the guideline."""
    with transaction.atomic():
        sitting = Sitting.begin(gate.project, actor)
        turn = sitting.rater.turns.filter(batch=gate.batch_id, item=item_id).last()
        if turn is None:
            # Choosing one's own items must be no way past calibration.
            untested = gate.batch.round_size and not gate.batch.seats.filter(
                rater=sitting.rater, admitted=True
            )
            if untested or not free_slots(gate.batch_id).filter(item=item_id).exists():
                raise Refused("That text is not waiting for your label.")
            turn = sitting.rater.turns.create(batch=gate.batch, item_id=item_id)
        answering.take(sitting, turn, [Given(gate.question_id, answer, guideline)])
    _judge(sitting, sitting.ending)


def _save(sitting: Sitting, reply: Reply) -> dict[str, str]:
    """A refused answer writes nothing, and does not stop the others that came with it."""
    turn = sitting.turns.get(reply.turn) or sitting.rater.turns.filter(pk=reply.turn).first()
    if turn is None:
        return {"refused": "That text was not handed to you."}
    answering.note(turn, reply.notes)
    if not (reply.given or reply.skip):
        return {}
    try:
        feedback = answering.take(sitting, turn, reply.given)
    except Refused as refusal:
        return {"refused": str(refusal)}
    return {"feedback": feedback} if feedback else {}


def _judge(sitting: Sitting, batches: set[int]) -> None:
    # After the commit, so that of two last labels sent at once, one is sure to see the other.
    for batch in batches:
        if not Slot.objects.filter(batch=batch, done=False).exists():
            for gate in sitting.batches[batch]:
                check(gate)
