"""Taking texts that nobody should spend time on out of the queue."""

from django.db import transaction
from django.template.defaultfilters import pluralize

from accounts.errors import Refused, given
from accounts.events import record
from accounts.models import User
from accounts.permissions import Permission, require
from annotation.actions.gate import check
from annotation.actions.organising import being_labelled
from annotation.models import Batch, Gate, Slot
from annotation.queries.browsing import Search, View, every_match
from catalog.bulk import chunks
from catalog.models import Purpose, Question


def take_out(question: Question, search: Search, reason: str, *, actor: User) -> str:
    """Drop the matches that no rater has been handed from their unfinished batches, and say what happened.

    A spot check, a fresh round or a batch that has been judged keeps all of its texts: without the hard
    ones, its gate would open on the easy ones alone.
    """
    require(actor, Permission.STEER, question.project)
    reason = given(reason)
    found = {item for run in every_match(View(question, actor), search) for item in run}
    first_tries = question.gates.filter(
        state=Gate.State.LABELLING,
        batch__purpose=Purpose.TRAINING,
        batch__previous=None,
        batch__on_show=False,
    ).exclude(batch__gates__attempts__isnull=False)
    # Not `making_way`, which would first hand raters the very texts that are to go.
    with transaction.atomic():
        said = [_prune(gate.batch, found, reason, actor) for gate in first_tries.order_by("pk")]
    if not any(said):
        raise Refused(
            "None of those texts can be taken out. They must wait in a training batch that has never been "
            "judged, and not have been handed to a rater. Texts that are being labelled again all stay."
        )
    return " ".join(filter(None, said))


def _prune(batch: Batch, found: set[int], reason: str, actor: User) -> str:
    # Slots before gates, as a rater's request takes them.
    slots = batch.slots.select_for_update(no_key=True).values_list("item", "rater", "done")
    places = [place for ids in chunks(sorted(found)) for place in slots.filter(item__in=ids)]
    begun = {item for item, rater, done in places if rater or done}
    begun.update(batch.turns.values_list("item", flat=True) if places else ())
    if not (items := {item for item, *_ in places} - begun):
        return ""
    if len(items) == batch.slots.values("item").distinct()[: len(items) + 1].count():
        raise Refused(f"That would leave {batch} with no texts. Withdraw it instead, under Work.")
    gates = being_labelled(batch)
    watched = any(gate.watched for gate in gates)
    for ids in chunks(items):
        if watched:
            batch.slots.filter(item__in=ids).update(done=True, gap=Slot.Gap.CLOSED)
        else:
            places_lost, _ = batch.slots.filter(item__in=ids).delete()
            links, _ = Batch.items.through.objects.filter(batch=batch, item__in=ids).delete()
            batch.count_in(size=-links, needed=-places_lost)
    summary = f"Took {len(items):,} text{pluralize(len(items))} out of {batch}"
    record(actor, "batch.pruned", gates[0], f"{summary}: {reason}")
    for gate in gates:
        check(gate, actor=actor, reason=reason)
    stricter = " Someone had seen how it was going, so its whole 95% interval must be above the threshold."
    return f"{summary}.{stricter * watched}"
