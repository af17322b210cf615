"""What the labels say. `settled` is the only way from labels to a dataset."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet

from annotation.models import Attempt, Gate, Label, Origin, Ruling
from catalog.models import Question


def counted(gate: Gate, *, models: bool = False) -> QuerySet[Label]:
    """A gate's labels, less those set aside. A model is not a rater."""
    labels = gate.labels.exclude(rater=gate.set_aside_id) if gate.set_aside_id else gate.labels.all()
    return labels if models else labels.exclude(origin=Origin.MODEL)


def votes(labels: QuerySet[Label]) -> dict[int, dict[int, int]]:
    """Each item's answers, by rater."""
    by_item: dict[int, dict[int, int]] = defaultdict(dict)
    for item, rater, answer in labels.order_by("pk").values_list("item", "rater", "answer"):
        by_item[item][rater] = answer
    return dict(by_item)


def majority(answers: Collection[int]) -> int | None:
    """The commonest answer, or None in a tie."""
    (answer, count), *others = Counter(answers).most_common(2)
    return None if others and others[0][1] == count else answer


@dataclass(frozen=True)
class Settled:
    answers: dict[int, int]
    gates: dict[int, Gate]
    left_out: Counter[str]


def settled(question: Question, *, ungated: bool = False) -> Settled:
    """Each item's answer and the gate that admitted it: a lead's ruling, else the raters' majority.

    A later batch overrides an earlier one. `ungated` takes every label there is, for a trial.
    """
    gates = question.gates.select_related("batch").order_by("pk")
    answers, admitted_by, unsettled = {}, {}, {}
    # An ungated answer never displaces a gated one.
    for gate in sorted(gates, key=lambda gate: gate.state == Gate.State.OPEN):
        if gate.state != Gate.State.OPEN and not ungated:
            continue
        rulings = dict(gate.rulings.order_by("pk").values_list("item", "answer"))
        for item, given in votes(counted(gate, models=ungated)).items():
            answer = rulings.get(item, majority(given.values()))
            if len(given) < 2 and not ungated:
                unsettled[item] = "Only one rater labelled it, so kappa says nothing about it"
            elif answer is None:
                unsettled[item] = "Its raters are tied, and no lead has ruled"
            else:
                answers[item], admitted_by[item] = answer, gate
    return Settled(
        answers, admitted_by, Counter(why for item, why in unsettled.items() if item not in answers)
    )


def disputed(gate: Gate) -> QuerySet[Label, dict[str, int]]:
    """The ids of the items whose raters differ and on which nobody has ruled."""
    return (
        counted(gate)
        .exclude(item__in=gate.rulings.values("item"))
        .values("item")
        .annotate(different=Count("answer", distinct=True), raters=Count("rater", distinct=True))
        .filter(different__gt=1)
    )


def revision(question: Question, purposes: Collection[str]) -> str:
    """A value that changes whenever the gated answers of batches with those purposes do."""
    of_open_gates = Q(gate__question=question, gate__state=Gate.State.OPEN, gate__batch__purpose__in=purposes)
    # Counts, not the latest ids: on PostgreSQL a lower id can be committed later.
    counts = [rows.filter(of_open_gates).count() for rows in (Attempt.objects, Ruling.objects)]
    return ".".join(map(str, counts)) if any(counts) else ""
