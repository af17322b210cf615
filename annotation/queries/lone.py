"""An import's single labels, which only a spot check can admit."""

from dataclasses import dataclass

from annotation.models import Batch, Gate, Slot
from annotation.queries.answers import counted, imported, votes


@dataclass(frozen=True)
class Plan:
    """A spot check of the import's `answers`. Its `size` includes the items of earlier ones."""

    answers: dict[int, int]
    size: int = 0
    obstacle: str = ""


def plan(gate: Gate) -> Plan | None:
    """The spot check that this batch can have next, or None if it has no import to check."""
    from engine.agreement.sampling import sample_size

    answers = _unchecked(gate)
    if not answers:
        return None
    if len(answers) < (fewest := gate.project.min_items):
        return Plan(answers, obstacle=f"It has {len(answers):,} such labels, and the gate needs {fewest:,}.")
    if len(set(answers.values())) < 2:
        return Plan(answers, obstacle="They all give one answer, so kappa would say nothing about them.")
    if gate.sample_size and gate.batch.gaps(Slot.Gap.CLOSED).exists():
        return Plan(answers, obstacle="Its last sample was closed early. Resume that one.")
    if gate.sample_size == len(answers):
        return Plan(answers, obstacle="Every one of them has been checked.")
    return Plan(answers, sample_size(answers.values(), fewest, gate.sample_size))


def _unchecked(gate: Gate) -> dict[int, int]:
    if gate.state == Gate.State.OPEN and not gate.sample_size:
        # The batch passed on its shared items. What is left are those with one label that went no further.
        later = Batch.items.through.objects.filter(
            batch__gates__question=gate.question_id, batch__gt=gate.batch_id
        )
        given, moved_on = votes(counted(gate)), set(later.values_list("item", flat=True))
        lone = imported(gate).items()
        return {
            item: answer for item, answer in lone if len(given.get(item, ())) < 2 and item not in moved_on
        }
    if gate.state != Gate.State.SHUT or gate.next_round or gate.batch.slots.filter(done=False).exists():
        return {}
    # Raters who were compared and fell short are not rescued by comparing them with someone else.
    if (
        not gate.sample_size
        and gate.attempts.filter(agreement__cause__in=["low_kappa", "stopped_early"]).exists()
    ):
        return {}
    return imported(gate)
