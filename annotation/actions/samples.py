"""Blind samples: the spot check that gates an import, and an outside reviewer's second opinion."""

import random

from django.db.models import Max
from django.utils.crypto import salted_hmac

from accounts.errors import Refused
from accounts.events import record
from accounts.locks import locked
from accounts.models import Role, User
from accounts.permissions import Permission, require
from annotation.actions.batches import add_items, queue_items, start_batch
from annotation.actions.gate import check, shut_gate
from annotation.actions.making_way import long_write
from annotation.actions.sitting import rater_for
from annotation.models import Batch, Carry, Gate, Intake, Label, Slot, Turn
from annotation.queries import lone
from annotation.queries.answers import compared, counted, erased, outcomes


def _shuffled(items: list[int], seed: str) -> list[int]:
    """One order for good, which nobody without the workspace's key can foresee or draw again."""
    # Another algorithm would draw another order, and a spot check that grows must keep its first items.
    chance = random.Random(salted_hmac("sample", seed, algorithm="sha1").digest())
    return chance.sample(sorted(items), len(items))


@long_write(lambda gate: gate.batch.size)
def spot_check(gate: Gate, *, actor: User) -> Gate:
    """Have linguists label a random sample of an import blind. Their kappa with it gates the whole import."""
    require(actor, Permission.STEER, gate.project)
    locked(gate.project)
    gate = locked(gate)
    plan = lone.plan(gate)
    if plan is None:
        raise Refused("This batch has no imported labels that wait for a spot check.")
    if plan.obstacle:
        raise Refused(f"Its imported labels cannot have a spot check. {plan.obstacle}")
    if gate.state == Gate.State.OPEN:
        gate = _split_off(gate, set(plan.answers), actor)
    batch, earlier = gate.batch, gate.sample_size
    gate.sample_of = gate.sample_of or gate.labels.aggregate(last=Max("pk"))["last"]
    gate.state, gate.sample_size = Gate.State.LABELLING, plan.size
    gate.save(update_fields=["state", "sample_size", "sample_of"])

    dropped, _ = batch.gaps(Slot.Gap.CLOSED).delete()
    places, done = dict(batch.slots.values_list("item", "position")), {*compared(gate), *erased(gate)}
    drawn = _shuffled(list(plan.answers), f"gate {Carry.first_of(gate.pk)}")[earlier : plan.size]
    added = Slot.objects.bulk_create(
        Slot(batch=batch, item_id=item, position=places.get(item, position))
        for position, item in enumerate(drawn, max(places.values(), default=0) + 1)
        if item not in done
    )
    batch.count_in(needed=len(added) - dropped)
    Batch.objects.filter(pk=batch.pk).update(raters_needed=1, masks_due=True)
    summary = f"Started a spot check of {gate}, on {plan.size:,} of its {len(plan.answers):,} labels."
    record(actor, "spot_check.started", gate, summary)
    check(gate, actor=actor)
    gate.refresh_from_db()
    return gate


def _split_off(gate: Gate, items: set[int], actor: User) -> Gate:
    """Give an open batch's lone labels a gate of their own, so that the rest stay admitted meanwhile."""
    batch = gate.batch
    name = f"{batch.name[:280]}, single labels"
    own = start_batch(
        gate.question, name=name, purpose=batch.purpose, raters=1, actor=actor, on_show=batch.on_show
    )
    add_items(own.batch, items)
    labels = counted(gate, models=True).filter(rater__user=None).order_by("pk")
    rows = labels.values("item_id", "rater_id", "answer", "origin", "spans", "created_at")
    copies = Label.objects.bulk_create(Label(gate=own, **row) for row in rows if row["item_id"] in items)
    Intake.objects.create(gate=own, labels=len(copies))
    return own


@long_write(lambda gate: gate.batch.size)
def relabel(gate: Gate, *, raters: int, actor: User) -> Gate:
    """Replace an import that failed its spot check with linguists' labels. The guideline was not at fault."""
    require(actor, Permission.STEER, gate.project)
    gate = shut_gate(gate)
    batch = gate.batch
    if not gate.sample_size or Batch.objects.filter(previous=batch).exists():
        raise Refused("Only an import that failed its spot check is relabelled. Start a fresh round instead.")
    if raters < 2:
        raise Refused("Agreement takes at least two raters for each item.")
    fresh = start_batch(
        gate.question,
        name=f"{batch.name[:280]}, relabelled",
        purpose=batch.purpose,
        raters=raters,
        actor=actor,
        previous=batch,
        on_show=batch.on_show,
    )
    queue_items(fresh.batch, list(batch.items.values_list("pk", flat=True)))
    record(actor, "batch.relabelled", fresh, f"Started {fresh}, after a failed spot check.")
    return fresh


@long_write(lambda gate: gate.batch.size)
def send_for_review(gate: Gate, reviewer: User, size: int, *, actor: User) -> None:
    """Give a reviewer a blind sample of a batch's settled answers. The result changes no gate or dataset."""
    project = gate.project
    require(actor, Permission.STEER, project)
    gate = locked(gate)
    if gate.state != Gate.State.OPEN:
        raise Refused("A reviewer's sample is drawn from a batch whose gate is open.")
    if gate.batch.on_show:
        raise Refused("Reviewers can read the model's answers to these texts, so cannot label them blind.")
    if not project.memberships.filter(user=reviewer, role=Role.REVIEWER).exists():
        raise Refused(f"{reviewer} is not a reviewer. An admin can give that role, under People.")
    if reviewer.pk in (actor.pk, gate.batch.created_by_id):
        raise Refused("Whoever started a batch, or sends its sample, is no outsider to it. Choose another.")
    rater = rater_for(project, reviewer)
    if not rater.active or gate.labels.filter(rater=rater).exists():
        raise Refused(f"{reviewer} has labelled this batch or is deactivated. Choose another reviewer.")
    answers = {item: answer for item, answer in outcomes(gate) if isinstance(answer, int)}
    had = set(
        rater.turns.filter(batch=gate.batch, expected__has_key=str(gate.question_id)).values_list(
            "item", flat=True
        )
    )
    drawn = _shuffled([item for item in answers if item not in had], f"review {gate.pk} {rater.pk}")[:size]
    if not drawn:
        raise Refused(f"{reviewer} has had every text of this batch.")
    Turn.objects.bulk_create(
        Turn(
            rater=rater,
            batch=gate.batch,
            item_id=item,
            kind=Turn.Kind.REVIEW,
            expected={gate.question_id: answers[item]},
        )
        for item in drawn
    )
    Batch.objects.filter(pk=gate.batch_id).update(masks_due=True)
    record(actor, "sample.sent", gate, f"Sent {reviewer} a blind sample of {len(drawn):,} texts from {gate}.")
