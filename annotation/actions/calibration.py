"""Testing a batch's raters against a reference: openly before they join it, and unseen as they work."""

import random
from collections import defaultdict
from itertools import chain, zip_longest

from django.db import transaction

from accounts.errors import Refused, given
from accounts.events import record
from accounts.models import User
from accounts.permissions import Permission, require
from annotation.actions.organising import being_labelled
from annotation.models import Batch, Gate, Reference, Seat, Turn
from annotation.queries.answers import compared
from annotation.queries.probes import references_for
from catalog.models import Purpose

MOST_ROUNDS = 3
MOST_GOLD = 500


# Not a `long_write`, which would first hand raters texts that they could label untested.
@transaction.atomic
def set_reference(
    batch: Batch,
    reference: Batch | None,
    *,
    round_size: int = 0,
    pass_mark: int = 80,
    gold_every: int = 0,
    actor: User,
) -> None:
    """Have raters pass a round of `round_size` texts, and meet a gold item for each `gold_every` others.

    Either may be 0. With no reference, both end.
    """
    require(actor, Permission.ORGANISE, batch.project)
    gates = being_labelled(batch)
    if reference is None:
        round_size = gold_every = 0
        summary = f"Turned calibration and gold items off for {batch}."
    else:
        _choose(batch, reference, gates, round_size, gold_every)
        rounds = f"rounds of {round_size} with a pass mark of {pass_mark}%" if round_size else "no rounds"
        gold = f"a gold item for each {gold_every} texts" if gold_every else "no gold items"
        summary = f"Made {reference} the reference for {batch}: {rounds}, and {gold}."
    Batch.objects.filter(pk=batch.pk).update(
        reference=reference,
        round_size=round_size,
        pass_mark=pass_mark,
        gold_every=gold_every,
        masks_due=True,
    )
    batch.refresh_from_db()
    if reference is None:
        waiting = batch.turns.filter(
            expected__isnull=False, kind=Turn.Kind.CALIBRATION, state=Turn.State.OPEN
        )
        waiting.update(state=Turn.State.LAPSED)
    record(actor, "batch.calibrated", gates[0], summary)


def _choose(batch: Batch, reference: Batch, gates: list[Gate], round_size: int, gold_every: int) -> None:
    if not references_for(batch).filter(pk=reference.pk).exists():
        raise Refused("A reference is a batch that has passed the gate on one of this batch's questions.")
    if not (round_size or gold_every):
        raise Refused("Ask for calibration rounds, gold items or both. To have neither, choose no reference.")
    if batch.turns.filter(expected__isnull=False).exists():
        raise Refused("Raters have begun under the present reference. It can be turned off, but not changed.")
    known = _known(batch, reference, gates)
    # Calibration shows its answers, so its texts cannot also be gold.
    rounds = min(MOST_ROUNDS, len(known) // (2 if gold_every else 1) // round_size) if round_size else 0
    if not known or (round_size and not rounds):
        needed = max(1, round_size * (2 if gold_every else 1))
        raise Refused(
            f"That reference has {len(known):,} usable texts, and this needs {needed:,}. A text is usable if "
            "its raters all agreed or a lead ruled, and it is not in this batch or the guideline."
        )
    practice, shuffle = rounds * round_size, random.Random(batch.pk).sample
    groups = [known[start : start + round_size] for start in range(0, practice, round_size or 1)]
    gold = known[practice : practice + MOST_GOLD] if gold_every else []
    batch.references.all().delete()
    batch.seats.all().delete()
    Reference.objects.bulk_create(
        Reference(
            batch=batch,
            item_id=item,
            kind=Turn.Kind.GOLD if group is gold else Turn.Kind.CALIBRATION,
            answers=answers,
        )
        for group in (*groups, gold)
        for item, answers in shuffle(group, len(group))
    )


def _known(batch: Batch, reference: Batch, gates: list[Gate]) -> list[tuple[int, dict[int, int]]]:
    """The reference's sure answers, taking each answer in turn so that always giving one cannot pass."""
    own = set(batch.items.values_list("family", flat=True))
    usable = reference.items.exclude(purpose=Purpose.AUDIT).values_list("pk", "family")
    items = {item for item, family in usable if family not in own}
    answers: dict[int, dict[int, int]] = defaultdict(dict)
    for gate in reference.gates.filter(
        state=Gate.State.OPEN, question__in=[each.question_id for each in gates]
    ):
        sure = {item: set(by.values()) for item, by in compared(gate).items() if len(by) > 1}
        sure |= {item: {answer} for item, answer in gate.rulings.order_by("pk").values_list("item", "answer")}
        items -= set(gate.rulings.filter(example=True).values_list("item", flat=True))
        for item, agreed in sure.items():
            if len(agreed) == 1:
                answers[item][gate.question_id] = agreed.pop()
    by_answer = defaultdict(list)
    usable_items = sorted(items & answers.keys())
    for item in random.Random(batch.pk).sample(usable_items, len(usable_items)):
        by_answer[tuple(answers[item].items())].append((item, answers[item]))
    return list(filter(None, chain.from_iterable(zip_longest(*by_answer.values()))))


@transaction.atomic
def admit(seat: Seat, reason: str, *, actor: User) -> None:
    """Let a rater join a batch without passing its calibration."""
    require(actor, Permission.ORGANISE, seat.batch.project)
    reason, (gate, *_) = given(reason), being_labelled(seat.batch)
    if seat.rater.user_id == actor.pk:
        raise Refused("Someone else has to admit you. Ask another lead, a manager or an admin.")
    Seat.objects.filter(pk=seat.pk).update(admitted=True)
    record(actor, "calibration.waived", gate, f"Admitted {seat.rater} to {seat.batch}: {reason}")
