"""A gate's story, as its page shows it and a dataset's record keeps it."""

from typing import Any

from annotation.models import Attempt, Gate, Rater, Slot
from annotation.summaries import stored

# A batch that is shut for one of these lacks evidence, so more texts may join it.
TOO_LITTLE = ("too_few_items", "one_answer", "no_shared_items")


def attempts(gate: Gate) -> list[Attempt]:
    """Every check of this batch and of the rounds before it, oldest first."""
    batches, batch = [gate.batch], gate.batch
    while batch.previous:
        batches.append(batch := batch.previous)
    made = Attempt.objects.filter(gate__question=gate.question_id, gate__batch__in=batches)
    return list(made.select_related("gate__batch", "guideline", "set_aside", "actor").order_by("pk"))


def raters(gate: Gate) -> list[Rater]:
    """Those who labelled the batch."""

    def ids() -> list[int]:
        return list(gate.labels.values_list("rater", flat=True).distinct())

    found = ids() if gate.state == Gate.State.LABELLING else stored.summary(gate, "raters", ids)
    return list(Rater.objects.filter(pk__in=found).order_by("name", "pk"))


def may_grow(gate: Gate) -> bool:
    latest = gate.latest
    lacking = latest is not None and latest.agreement["cause"] in TOO_LITTLE
    return gate.state == Gate.State.SHUT and lacking and not gate.sample_size and gate.next_round is None


def may_resume(gate: Gate) -> bool:
    """Whether a batch that was closed early can take the rest of its labels after all."""
    closed = gate.batch.gaps(Slot.Gap.CLOSED)
    return gate.state == Gate.State.SHUT and gate.next_round is None and closed.exists()


def provenance(gate: Gate) -> dict[str, Any]:
    return {
        "gate": gate.pk,
        "name": gate.batch.name,
        "state": gate.state,
        "spot_check": gate.sample_size,
        "consensus": gate.question.get_consensus_display(),
        "skipped": gate.batch.gaps(Slot.Gap.SKIPPED).count(),
        "closings": [
            {
                "on": f"{each.created_at:%Y-%m-%d}",
                "by": each.actor.name,
                "why": each.reason,
                "unfilled": each.unfilled,
            }
            for each in gate.batch.closings.select_related("actor").order_by("pk")
        ],
        "raters": [
            {
                "name": rater.name,
                "origin": rater.origin,
                "made": rater.get_origin_display(),
                "set_aside": rater.pk == gate.set_aside_id,
            }
            for rater in raters(gate)
        ],
        "attempts": [
            {
                "batch": attempt.gate.batch.name,
                "on": f"{attempt.created_at:%Y-%m-%d}",
                "guideline": attempt.guideline.version,
                "set_aside": attempt.set_aside and attempt.set_aside.name,
                "by": attempt.actor and attempt.actor.name,
                "why": attempt.reason,
                **{
                    key: attempt.agreement[key] for key in ("gate", "kappa", "interval", "items", "threshold")
                },
            }
            for attempt in attempts(gate)
        ],
    }
