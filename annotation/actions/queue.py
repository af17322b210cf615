"""The queue's doors: one request saves a rater's answers and hands them their next items."""

import threading
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from typing import Any

from django.db import connection, transaction

from accounts.errors import Refused
from accounts.events import record
from accounts.models import Project, User
from annotation import kept
from annotation.actions import answering
from annotation.actions.answering import Given, Reply
from annotation.actions.dealing import deal
from annotation.actions.gate import check
from annotation.actions.sitting import Sitting
from annotation.models import Gate, Rater, Slot, Turn
from annotation.queries.work import free_slots
from catalog.erased import is_erased
from catalog.models import Item

# A batch of more labels than this is left to the sweep, so that its last rater does not wait.
JUDGED_AT_ONCE = 5_000
# Whoever waits for SQLite's own lock sleeps for up to 100 ms at a time, and is overtaken meanwhile.
line = threading.RLock()


@dataclass(frozen=True)
class Exchange:
    """A result for each reply, with any `feedback` or why it was `refused`; and the turns now open."""

    sitting: Sitting
    results: list[dict[str, Any]]
    turns: list[Turn]


def exchange(project: Project, replies: Sequence[Reply], *, wanted: int, actor: User) -> Exchange:
    """Save the replies and top the rater up to `wanted` turns."""
    if kept.is_announced() and (done := _keep(project, replies, wanted=wanted, actor=actor)):
        return done
    return write(project, replies, wanted=wanted, actor=actor)


def write(project: Project, replies: Sequence[Reply], *, wanted: int, actor: User) -> Exchange:
    """An exchange in the database, with one write to disk."""
    in_line = connection.vendor == "sqlite" and not connection.in_atomic_block
    with line if in_line else nullcontext(), transaction.atomic():
        sitting = _begin(project, actor)
        results = [{"turn": reply.turn, **_save(sitting, reply)} for reply in replies]
        turns = deal(sitting, wanted)[:wanted]
    _judge(sitting, sitting.ending - {turn.batch_id for turn in turns if turn.kind == Turn.Kind.LABEL})
    return Exchange(sitting, results, turns)


def _keep(project: Project, replies: Sequence[Reply], *, wanted: int, actor: User) -> Exchange | None:
    """An exchange that needs no write lock, if these are first answers and the rater has more in hand."""
    sitting = Sitting.begin(project, actor)
    rater = sitting.rater.pk
    # Files before rows: a file goes only once its answer is in the database.
    answered = kept.waiting().get(rater, set())
    turns = {pk: turn for pk, turn in sitting.turns.items() if pk not in answered and sitting.asked(turn)}
    for reply in replies:
        turn = turns.pop(reply.turn, None)
        if turn is None or not answering.can_wait(sitting, turn, reply):
            return None
    if not turns:
        return None
    try:
        for reply in replies:
            kept.keep(rater, reply.turn, asdict(reply))
    except FileExistsError:
        # Their other tab got there first.
        return None
    return Exchange(sitting, [{"turn": reply.turn} for reply in replies], [*turns.values()][:wanted])


def _begin(project: Project, actor: User) -> Sitting:
    """Begin with any answers that were kept, since they came before whatever this request brings."""
    sitting = Sitting.begin(project, actor)
    rater = sitting.rater
    if turns := sorted(kept.waiting().get(rater.pk, ())):
        # If a process died between saving one and discarding it, the rater may since have changed it.
        unanswered = rater.turns.filter(pk__in=turns, state__in=[Turn.State.OPEN, Turn.State.LAPSED])
        for turn in sorted(unanswered.values_list("pk", flat=True)):
            if reply := kept.read(rater.pk, turn):
                given = [Given(**each) for each in reply["given"]]
                if why := _save(sitting, Reply(turn, given, reply["skip"])).get("refused"):
                    report_unsaved(rater, why)
        transaction.on_commit(lambda: kept.discard(rater.pk, turns))
    return sitting


def report_unsaved(rater: Rater, why: str) -> None:
    summary = f"What {rater} answered during a long write could no longer be saved after it. {why}"
    record(None, "answer.unsaved", rater.project, summary)


def claim(project: Project, *, actor: User) -> Turn | None:
    """The item that this person holds, or else their next one."""
    return next(iter(exchange(project, [], wanted=1, actor=actor).turns), None)


def submit(gate: Gate, item_id: int, answer: int, *, actor: User, guideline: int | None = None) -> None:
    """Answer an item of a batch that asks one question, under that version of the guideline."""
    with transaction.atomic():
        sitting = _begin(gate.project, actor)
        turn = sitting.rater.turns.filter(batch=gate.batch_id, item=item_id).last()
        if turn is None:
            # Choosing one's own items must be no way past calibration.
            untested = gate.batch.round_size and not gate.batch.seats.filter(
                rater=sitting.rater, admitted=True
            )
            if untested or not free_slots(gate.batch_id).filter(item=item_id).exists():
                raise Refused("That item is not waiting for your label.")
            turn = sitting.rater.turns.create(batch=gate.batch, item_id=item_id)
        answering.take(sitting, turn, [Given(gate.question_id, answer, guideline)])
    _judge(sitting, sitting.ending)


def _save(sitting: Sitting, reply: Reply) -> dict[str, str]:
    """A refused answer writes nothing, and does not stop the others that came with it."""
    turn = sitting.turns.get(reply.turn) or sitting.rater.turns.filter(pk=reply.turn).first()
    if turn is None:
        return {"refused": "That item was not handed to you."}
    # Erasing ends an item's open turns. A late note could quote what was erased.
    if turn.pk not in sitting.turns and Item.objects.filter(is_erased(), pk=turn.item_id).exists():
        return {"refused": "That item has been erased, so nothing was saved."}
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
        large = any(gate.batch.needed > JUDGED_AT_ONCE for gate in sitting.batches.get(batch, ()))
        if not large and not Slot.objects.filter(batch=batch, done=False).exists():
            for gate in sitting.batches[batch]:
                check(gate)
