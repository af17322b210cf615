"""All that labelling does without being asked."""

from annotation.actions import making_way, masks
from annotation.actions.gate import check
from annotation.models import Gate
from annotation.queries.plans import unfinished
from annotation.summaries import ahead


def sweep() -> None:
    making_way.sweep()
    masks.sweep()
    # Large batches, and those whose last label was saved by a process that then died.
    for gate in Gate.objects.filter(state=Gate.State.LABELLING).exclude(unfinished("batch")):
        with making_way.making_way(gate.batch.needed):
            check(gate)
    ahead.sweep()
