"""All that labelling does without being asked."""

from django.db.models import Exists, OuterRef

from annotation.actions import making_way, masks
from annotation.actions.gate import check
from annotation.models import Gate, Slot
from annotation.summaries import ahead


def sweep() -> None:
    making_way.sweep()
    masks.sweep()
    # Large batches, and those whose last label was saved by a process that then died.
    unfilled = Slot.objects.filter(batch=OuterRef("batch"), done=False)
    for gate in Gate.objects.filter(state=Gate.State.LABELLING).exclude(Exists(unfilled)):
        with making_way.making_way(gate.batch.needed):
            check(gate)
    ahead.sweep()
