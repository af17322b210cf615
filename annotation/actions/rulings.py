from django.db import transaction

from accounts.errors import Refused
from accounts.events import record
from accounts.locks import locked
from accounts.models import User
from accounts.permissions import Permission, require
from annotation.models import Gate, Reference, Ruling
from annotation.queries.answers import voices
from annotation.queries.cards import names_in, plain
from annotation.queries.plans import by_item
from catalog.actions import revise_guideline
from catalog.models import Item, Purpose

LONGEST_EXAMPLE = 500


@transaction.atomic
def rule(gate: Gate, item_id: int, answer: int, *, example: bool = False, why: str = "", actor: User) -> str:
    """Settle a disagreement, or change a ruling. Kappa is measured before rulings, so none can open a gate.

    With `example`, the guideline gains a version that quotes it. Returns why it could not, if so.
    """
    require(actor, Permission.ADJUDICATE, gate.project)
    gate = locked(gate)
    question = gate.question
    if question.perceives:
        raise Refused("Nobody rules on a perceived group. Its raters' answers are combined as they are.")
    if gate.state != Gate.State.OPEN:
        raise Refused("Disagreements are ruled on once the batch's gate is open.")
    if answer not in range(len(question.answers)):
        raise Refused(f"That is not one of the answers: {', '.join(question.answers)}.")
    if len(set(voices([gate.pk], [item_id]).values_list("answer", flat=True))) < 2:
        raise Refused("The raters do not differ on that item.")
    earlier = (
        by_item(Ruling.objects.all(), "gate").filter(item=item_id, gate_no=gate.pk).order_by("pk").last()
    )
    if earlier and earlier.lead_id not in (None, actor.pk) and earlier.answer != answer:
        raise Refused("Another lead has already ruled on that item.")
    item = Item.objects.get(pk=item_id)
    obstacle = _obstacle(gate, item) if example else ""
    example = example and not obstacle
    if earlier and earlier.answer == answer and (earlier.example or not example):
        return obstacle
    Ruling.objects.create(gate=gate, item=item, answer=answer, lead=actor, example=example)
    gate.verdicts.filter(item=item, waiting=True).update(waiting=False)
    record(actor, "item.ruled", gate, f"Ruled on item {item_id} in {gate}.")
    if example or (earlier and earlier.example):
        quote = f"Example: “{' '.join(plain(item.text, names_in(item, gate.batch) or []).split())}”"
        # A changed ruling must not leave its old answer in the guideline.
        lines = [line for line in locked(question).guideline.text.splitlines() if not line.startswith(quote)]
        if example:
            lines += ["", " ".join([quote, "→", f"{question.answers[answer]}.", *why.split()])]
        revise_guideline(question, "\n".join(lines).strip(), actor=actor)
    return obstacle


def _obstacle(gate: Gate, item: Item) -> str:
    if item.kind != Item.Kind.TEXT:
        return f"A {item.kind} cannot be quoted, so it cannot be an example."
    if item.purpose != Purpose.TRAINING or Reference.objects.filter(item=item).exists():
        return "Raters may meet that text again, so it cannot be an example."
    if len(item.text) > LONGEST_EXAMPLE:
        return f"An example can have at most {LONGEST_EXAMPLE} characters."
    if names_in(item, gate.batch) is None:
        return "Its names have yet to be hidden, so it cannot be an example."
    return ""
