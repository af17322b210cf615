"""The kappa gate. Only `check` opens one."""

from dataclasses import asdict

from django.db import transaction

from accounts.errors import Refused, given
from accounts.events import record
from accounts.locks import locked
from accounts.models import User
from accounts.permissions import Permission, require
from annotation.models import Attempt, Gate, Rater, Slot
from annotation.queries.agreement import measured
from annotation.queries.answers import counted, each_compared


@transaction.atomic
def check(gate: Gate, *, actor: User | None = None, set_aside: Rater | None = None, reason: str = "") -> None:
    """Decide a batch once all of its labels are in. Looking earlier would let luck open it."""
    gate = locked(gate)
    if gate.state != Gate.State.LABELLING or gate.batch.slots.filter(done=False).exists():
        return
    peeked = gate.watched and gate.batch.gaps(Slot.Gap.CLOSED).exists()
    agreement = measured(gate, each_compared(gate), peeked=peeked)
    Attempt.objects.create(
        gate=gate,
        agreement=asdict(agreement),
        guideline=gate.question.guideline,
        set_aside=set_aside,
        reason=reason,
        actor=actor,
    )
    gate.state = agreement.gate
    gate.save(update_fields=["state"])
    record(
        actor, f"gate.{agreement.gate}", gate, f"The gate of {gate} is {agreement.gate}. {agreement.reason}"
    )


def shut_gate(gate: Gate) -> Gate:
    """Lock a gate on which one of the ways on is about to be taken."""
    gate = locked(gate)
    if gate.state != Gate.State.SHUT:
        raise Refused("This batch's gate is not shut.")
    if gate.next_round:
        raise Refused("A fresh round has replaced this batch. Carry on with that one.")
    return gate


def reopen(gate: Gate) -> None:
    """Let a shut batch take more labels. Those that it has stay, and count in the next check."""
    gate.state = Gate.State.LABELLING
    gate.save(update_fields=["state", "set_aside"])


@transaction.atomic
def set_rater_aside(gate: Gate, rater: Rater, reason: str, *, actor: User) -> None:
    require(actor, Permission.DECIDE, gate.project)
    reason, gate = given(reason), shut_gate(gate)
    if gate.set_aside:
        raise Refused(
            f"Only one rater can be set aside in a batch, and {gate.set_aside} is. Start a fresh round."
        )
    if not counted(gate).filter(rater=rater).exists() or (gate.sample_size and rater.user_id is None):
        raise Refused(f"{rater} is not one of this batch's raters.")
    gate.set_aside = rater
    reopen(gate)
    record(actor, "rater.set_aside", gate, f"Set the labels of {rater} aside in {gate}: {reason}")
    check(gate, actor=actor, set_aside=rater, reason=reason)


@transaction.atomic
def watch(gate: Gate, *, actor: User) -> None:
    """Note that someone has seen kappa before the last label: closing early could now pick a lucky moment."""
    if Gate.objects.filter(pk=gate.pk, watched=False, state=Gate.State.LABELLING).update(watched=True):
        record(actor, "gate.watched", gate, f"Looked at the kappa of {gate} before its last label.")
