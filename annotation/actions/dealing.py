"""Handing items out. A slot is taken by a conditional update, so two people never get the same one."""

from collections.abc import Iterable
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from annotation.actions import slots
from annotation.actions.sitting import Sitting
from annotation.models import Batch, Rater, Seat, Slot, Turn
from annotation.queries import probes
from annotation.queries.work import free_slots, linguists_for, new_to

HOLD = timedelta(minutes=10)
RENEW_AFTER = timedelta(minutes=1)


def deal(sitting: Sitting, wanted: int) -> list[Turn]:
    """The rater's open turns, topped up to `wanted` if there is work enough."""
    now = timezone.now()
    held = slots.holds(sitting.rater.pk, now, now + HOLD - RENEW_AFTER)
    turns = _still_open(sitting, [hold for hold in held if hold.rater == sitting.rater.pk])
    for pk, (gate, *_) in sitting.batches.items():
        expired = [h.slot for h in held if h.batch == pk and h.expired and h.rater != sitting.rater.pk]
        while len(turns) < wanted and (more := _next(gate.batch, sitting.rater, expired, ahead=bool(turns))):
            turns += more
    # Only now look behind their furthest items, which reads the whole queue.
    for gate, *_ in sitting.batches.values():
        turns = turns or _next(gate.batch, sitting.rater, None, ahead=False)
    return turns


def release(raters: Iterable[Rater], batches: Iterable[int]) -> None:
    """Let the raters' holds in those batches run out now, so that colleagues get the items."""
    held = Slot.objects.filter(held_until__isnull=False, rater__in=list(raters), batch__in=list(batches))
    held.update(held_until=timezone.now() - RENEW_AFTER)


def _still_open(sitting: Sitting, own: list[slots.Hold]) -> list[Turn]:
    """Renew the rater's holds, and let the turns lapse that are no longer theirs to take."""
    now = timezone.now()
    own = [hold for hold in own if hold.batch in sitting.batches]
    if aging := [hold.slot for hold in own if hold.aging]:
        Slot.objects.filter(pk__in=aging, rater=sitting.rater, done=False).update(held_until=now + HOLD)
    items = {(hold.batch, hold.item) for hold in own}
    turns, lapsed = [], []
    for turn in [turn for turn in sitting.turns.values() if turn.state == Turn.State.OPEN]:
        if turn.kind == Turn.Kind.LABEL:
            theirs = (turn.batch_id, turn.item_id) in items
            items.discard((turn.batch_id, turn.item_id))
        else:
            theirs = turn.kind == Turn.Kind.REVIEW or turn.batch_id in sitting.batches
        if theirs:
            turns.append(turn)
        else:
            lapsed.append(turn.pk)
    if lapsed:
        Turn.objects.filter(pk__in=lapsed).update(state=Turn.State.LAPSED)
    # A batch that was taken from them and given back can leave a hold with no turn.
    return turns + [sitting.rater.turns.create(batch_id=batch, item_id=item) for batch, item in sorted(items)]


def _next(batch: Batch, rater: Rater, expired: list[int] | None, *, ahead: bool) -> list[Turn]:
    """The rater's next turn in the batch, after a gold one if that is due."""
    seat = None
    if batch.round_size or batch.gold_every:
        seat = batch.seats.get_or_create(rater=rater)[0]
        if probes.must_calibrate(seat):
            return _practice(seat)
    item = _take(batch, rater, expired, ahead=ahead)
    if item is None:
        return []
    gold = _gold(seat) if seat and batch.gold_every else []
    return [*gold, Turn.objects.create(rater=rater, batch=batch, item_id=item)]


def _take(batch: Batch, rater: Rater, expired: list[int] | None, *, ahead: bool) -> int | None:
    """Hold a slot and return its item: one of `expired`, or a fresh one; with None, any that is free."""
    if expired is None:
        return _hold(rater, _new_to(rater, free_slots(batch.pk)))
    if expired and (item := _hold(rater, _new_to(rater, Slot.objects.filter(pk__in=expired)))):
        return item
    while few := slots.fresh(batch.pk, rater.pk):
        if ahead and len(few) < slots.PLENTY and len(few) < len(linguists_for(batch)):
            return None
        if item := _hold(rater, few):
            return item
    return None


def _new_to(rater: Rater, free: QuerySet[Slot]) -> list[int]:
    return list(new_to(rater, free).order_by("position").values_list("pk", flat=True)[: slots.PLENTY])


def _hold(rater: Rater, candidates: list[int]) -> int | None:
    now = timezone.now()
    return slots.hold(candidates, rater.pk, now, now + HOLD)


def _practice(seat: Seat) -> list[Turn]:
    had = set(probes.round_turns(seat).values_list("item", flat=True))
    return [
        seat.rater.turns.create(
            batch=seat.batch, item_id=text.item_id, kind=text.kind, round=seat.round, expected=text.answers
        )
        for text in [text for text in probes.round_of(seat) if text.item_id not in had][:1]
    ]


def _gold(seat: Seat) -> list[Turn]:
    seat.handed += 1
    turns = []
    if seat.gold < probes.gold_due(seat, seat.handed):
        pool = seat.batch.references.filter(kind=Turn.Kind.GOLD).order_by("pk")
        turns = [
            seat.rater.turns.create(
                batch=seat.batch, item_id=text.item_id, kind=text.kind, expected=text.answers
            )
            for text in pool[seat.gold : seat.gold + 1]
        ]
    seat.gold += len(turns)
    seat.save(update_fields=["handed", "gold"])
    return turns
