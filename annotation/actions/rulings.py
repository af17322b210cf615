from django.db import transaction

from accounts.errors import Refused
from accounts.events import record
from accounts.locks import locked
from accounts.models import User
from accounts.permissions import Permission, require
from annotation.models import Gate, Ruling
from annotation.queries.answers import disputed


@transaction.atomic
def rule(gate: Gate, item_id: int, answer: int, *, actor: User) -> None:
    """Settle a disagreement. Kappa is measured before rulings, so no ruling can open a gate."""
    require(actor, Permission.ADJUDICATE, gate.project)
    gate = locked(gate)
    if gate.state != Gate.State.OPEN:
        raise Refused("Disagreements are ruled on once the batch's gate is open.")
    if answer not in range(len(gate.question.answers)):
        raise Refused(f"That is not one of the answers: {', '.join(gate.question.answers)}.")
    if gate.rulings.filter(item=item_id, answer=answer).exists():
        return
    if not disputed(gate).filter(item=item_id).exists():
        raise Refused("That text has already been settled.")
    Ruling.objects.create(gate=gate, item_id=item_id, answer=answer, lead=actor)
    record(actor, "item.ruled", gate, f"Ruled on item {item_id} in {gate}.")
