"""An import's single labels, which only a spot check can admit."""

from dataclasses import dataclass
from typing import Any

from accounts.evidence import digest
from annotation.models import Batch, Gate, Slot
from annotation.queries.answers import counted, imported, votes
from annotation.summaries import stored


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


def offer(gate: Gate) -> dict[str, Any] | None:
    """What a page says of the plan: its `size`, its `obstacle`, and how many `labels` it would admit."""

    def read() -> dict[str, Any] | None:
        found = plan(gate)
        return (
            {"labels": len(found.answers), "size": found.size, "obstacle": found.obstacle} if found else None
        )

    # Later batches only take labels away, so an open gate that has none to check never will.
    if gate.state == Gate.State.OPEN and not stored.summary(gate, "lone", lambda: bool(_lone(gate))):
        return None
    later = gate.question.gates.filter(batch__gt=gate.batch_id).values_list("pk", "state", "batch__size")
    return stored.summary(gate, "spot check", read, gate.project.min_items, digest(sorted(later)))


def _lone(gate: Gate) -> dict[int, int]:
    given = votes(counted(gate))
    return {item: answer for item, answer in imported(gate).items() if len(given.get(item, ())) < 2}


def _unchecked(gate: Gate) -> dict[int, int]:
    if gate.state == Gate.State.OPEN and not gate.sample_size:
        # The batch passed on its shared items. What is left are those with one label that went no further.
        later = Batch.items.through.objects.filter(
            batch__gates__question=gate.question_id, batch__gt=gate.batch_id
        )
        moved_on = set(later.values_list("item", flat=True))
        return {item: answer for item, answer in _lone(gate).items() if item not in moved_on}
    if gate.state != Gate.State.SHUT or gate.next_round or gate.batch.slots.filter(done=False).exists():
        return {}
    # Raters who were compared and fell short are not rescued by comparing them with someone else.
    if (
        not gate.sample_size
        and gate.attempts.filter(agreement__cause__in=["low_kappa", "stopped_early"]).exists()
    ):
        return {}
    return imported(gate)
