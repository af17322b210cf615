"""Where texts stand with a question, which decides whether a new batch may ask it of them.

Evidence only accumulates. A text whose raters were compared and fell short can be labelled again only in a
fresh round, or else trying again, or leaving the hard texts out, would open a gate by luck.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

from annotation.models import Attempt, Batch, Gate
from catalog.bulk import chunks
from catalog.models import Question


@dataclass
class Standing:
    # By key, the items that have been asked about, each with its gate if that can take more labels.
    asked: dict[str, Gate | None] = field(default_factory=dict)
    # Families: those whose latest round fell short, those that have since passed, those being labelled.
    failed: set[str] = field(default_factory=set)
    redeemed: set[str] = field(default_factory=set)
    busy: set[str] = field(default_factory=set)


def fell_short(question: Question) -> set[int]:
    """The ids of the gates that have not opened although their raters were compared."""
    compared = Attempt.objects.filter(gate__question=question, agreement__items__gt=0)
    return set(compared.exclude(gate__state=Gate.State.OPEN).values_list("gate", flat=True))


def standing(question: Question, families: Iterable[str]) -> Standing:
    """Call it in a transaction, with the project locked. It locks the question's gates."""
    gates = {gate.batch_id: gate for gate in question.gates.select_for_update(no_key=True).order_by("pk")}
    found = Standing()
    if not gates:
        return found
    short = fell_short(question)
    repeated = set(question.gates.values_list("batch__previous", flat=True))
    for chunk in chunks(set(families)):
        # Two queries, since PostgreSQL would read every link to join them.
        rows = question.project.items.filter(family__in=chunk).values_list("pk", "key", "family")
        items = {pk: (key, family) for pk, key, family in rows}
        links = Batch.items.through.objects.values_list("batch", "item")
        # Batches come in order, so a family's latest round decides.
        for batch, item in sorted(link for ids in chunks(items) for link in links.filter(item__in=ids)):
            key, family = items[item]
            gate = gates.get(batch)
            if gate is None or (gate.state == Gate.State.WITHDRAWN and gate.pk not in short):
                continue
            # Labels that came into a spot check from a file would pass for those of its blind raters.
            joinable = gate.state == Gate.State.SHUT and batch not in repeated and not gate.sample_size
            found.asked[key] = gate if joinable else None
            if gate.state == Gate.State.LABELLING:
                found.busy.add(family)
            if gate.pk in short:
                found.failed.add(family)
            elif gate.state == Gate.State.OPEN and family in found.failed:
                found.failed.remove(family)
                found.redeemed.add(family)
    return found
