"""What the labels say. `settled` is the only way from labels to a dataset."""

from collections import Counter
from collections.abc import Callable, Collection, Container, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any, cast

from django.db.models import Count, Exists, F, Func, IntegerField, OuterRef, Q, QuerySet, Subquery

from accounts.prepared import prepared
from accounts.remembering import remembered
from annotation.models import Attempt, Gate, Label, Origin, Ruling, Slot
from annotation.queries.plans import by_item, item_among
from catalog.bulk import CHUNK
from catalog.erased import is_erased
from catalog.models import Item, Question

if TYPE_CHECKING:
    from engine.agreement import Consensus

# One item's answers by rater, in the order in which the raters first gave one.
Answers = Mapping[int, int]
MOST_WAYS = 20_000
# In a spot check, all of an import's labels stand as this one rater. No real rater has its id.
THE_IMPORT = 0
ONE_RATER = "Only one rater labelled it, so kappa says nothing about it"
TIED = "Its raters are tied, and no lead has ruled"
WAS_ERASED = "It was erased"
GAPS: dict[int, str] = {
    Slot.Gap.SKIPPED: "A rater skipped it",
    Slot.Gap.CLOSED: "Its batch was closed before it had its labels",
}


def counted(gate: Gate, *, models: bool = False) -> QuerySet[Label]:
    """A gate's labels, less those set aside. A model is not a rater."""
    labels = gate.labels.exclude(rater=gate.set_aside_id) if gate.set_aside_id else gate.labels.all()
    return labels if models else labels.exclude(origin=Origin.MODEL)


def standing(labels: QuerySet[Label]) -> QuerySet[Label]:
    """Those that their rater has not since changed."""
    # Adding 0 keeps SQLite on the item's index. By rater or gate, it would read a whole batch for each row.
    later = Label.objects.alias(by=F("rater") + 0, at=F("gate") + 0).filter(
        item=OuterRef("item"), pk__gt=OuterRef("pk"), by=OuterRef("rater"), at=OuterRef("gate")
    )
    return labels.exclude(Exists(later))


def _each_item(labels: QuerySet[Label]) -> Iterator[tuple[int, Answers]]:
    # Adding 0 has the database sort these labels, rather than walk the index of all.
    rows = labels.order_by(F("item") + 0, "pk").values_list("item", "rater", "answer").iterator(CHUNK)
    # Most items were answered in the same few ways, and share one mapping.
    answers: Callable[[Any], Answers] = lru_cache(MOST_WAYS)(dict)
    given = itemgetter(1, 2)
    return ((item, answers(tuple(map(given, own)))) for item, own in groupby(rows, itemgetter(0)))


def votes(labels: QuerySet[Label]) -> dict[int, Answers]:
    return dict(_each_item(labels))


def majority(answers: Collection[int]) -> int | None:
    """The commonest answer, or None in a tie."""
    if len(different := set(answers)) == 1:
        return different.pop()
    (answer, count), *others = Counter(answers).most_common(2)
    return None if others and others[0][1] == count else answer


def combined(question: Question, given: Mapping[int, Answers]) -> dict[int, Consensus]:
    """Each item's consensus by the question's rule, from one batch's answers by item and rater."""
    from engine.agreement import ByItem
    from engine.agreement.voting import Rule, combine

    found = combine(ByItem(given.items()), cast(Rule, question.consensus), question.order)
    return {cast(int, each.item): each for each in found}


def _agreed(question: Question, given: Mapping[int, Answers]) -> dict[int, int | None]:
    """Each item's answer, or None in a tie."""
    if question.consensus == Question.Consensus.MAJORITY:
        # The usual case needs no confidence, so its pages need not load numpy.
        return {item: majority(by.values()) for item, by in given.items()}
    found = combined(question, given)
    return {item: None if each.tied else cast(int, each.answer) for item, each in found.items()}


def imported(gate: Gate, among: Container[int] | None = None) -> dict[int, int]:
    """The import's one answer to each item, as it stood at the first spot check. People outrank a model."""
    labels = counted(gate, models=True).filter(rater__user=None)
    if gate.sample_size:
        labels = labels.filter(pk__lte=gate.sample_of)
    given = {
        item: by
        for part in (labels.filter(origin=Origin.MODEL), labels.exclude(origin=Origin.MODEL))
        for item, by in _each_item(part)
        if among is None or item in among
    }
    return {item: answer for item, by in given.items() if (answer := majority(by.values())) is not None}


def each_compared(gate: Gate) -> Iterator[tuple[int, Answers]]:
    """The answers that the gate's kappa compares, an item at a time. A spot check has two for each item."""
    if not gate.sample_size:
        return _each_item(counted(gate))
    checks = votes(counted(gate).exclude(rater__user=None))
    return (
        (item, {THE_IMPORT: answer, **dict([next(iter(checks[item].items()))])})
        for item, answer in imported(gate, checks).items()
    )


def compared(gate: Gate) -> dict[int, Answers]:
    return dict(each_compared(gate))


@dataclass(frozen=True)
class Settled:
    answers: dict[int, int]
    gates: dict[int, Gate]
    left_out: Counter[str]


def erased(gate: Gate) -> set[int]:
    """The erased items of a gate's project. Their labels still count towards kappa, and for nothing else."""
    return set(Item.objects.filter(is_erased(), project=gate.batch.project_id).values_list("pk", flat=True))


def outcomes(gate: Gate, *, ungated: bool = False) -> Iterator[tuple[int, int | str]]:
    """Each item's answer in one batch, or the reason why it has none."""
    gone = erased(gate)
    return ((item, WAS_ERASED if item in gone else outcome) for item, outcome in _outcomes(gate, ungated))


def _outcomes(gate: Gate, ungated: bool) -> Iterator[tuple[int, int | str]]:
    rulings = dict(gate.rulings.order_by("pk").values_list("item", "answer"))
    gaps = dict(gate.batch.gaps().order_by("-gap").values_list("item", "gap"))
    if gate.sample_size:
        checks = compared(gate)
        for item, answer in imported(gate).items():
            if item in checks:
                # Whoever checked it outranks the import, until a lead rules.
                yield item, rulings.get(item, [*checks[item].values()][-1])
            elif gaps.get(item) == Slot.Gap.SKIPPED:
                yield item, GAPS[Slot.Gap.SKIPPED]
            else:
                yield item, rulings.get(item, answer)
        return
    given = votes(counted(gate, models=ungated))
    agreed = _agreed(gate.question, given)
    for item, by in given.items():
        ruled = rulings.get(item, agreed[item])
        if len(by) < 2 and not ungated:
            yield item, GAPS[gaps[item]] if item in gaps else ONE_RATER
        else:
            yield item, TIED if ruled is None else ruled
    yield from ((item, GAPS[gap]) for item, gap in gaps.items() if item not in given)


def settled(question: Question, *, ungated: bool = False) -> Settled:
    """Each item's answer and the gate that admitted it: a lead's ruling, else the raters' consensus.

    A later batch overrides an earlier one. `ungated` takes every label there is, for a trial.
    """
    gates = question.gates.select_related("batch").exclude(state=Gate.State.WITHDRAWN).order_by("pk")
    answers, admitted_by, unsettled = {}, {}, {}
    # An ungated answer never displaces a gated one.
    for gate in sorted(gates, key=lambda gate: gate.state == Gate.State.OPEN):
        if gate.state != Gate.State.OPEN and not ungated:
            continue
        for item, outcome in outcomes(gate, ungated=ungated):
            if isinstance(outcome, str):
                unsettled[item] = outcome
            else:
                answers[item], admitted_by[item] = outcome, gate
    return Settled(
        answers, admitted_by, Counter(why for item, why in unsettled.items() if item not in answers)
    )


def voices(gates: Collection[int], items: Collection[int] | None = None) -> QuerySet[Label]:
    """The standing labels that a lead weighs. Only in a spot check is a model's among them."""
    labels: QuerySet[Label] = Label.objects.filter(gate__in=gates)
    if items is not None:
        labels = by_item(Label.objects.all(), "gate").filter(item__in=items, gate_no__in=gates)
    return standing(
        labels.filter(Q(gate__set_aside=None) | ~Q(gate__set_aside=F("rater"))).filter(
            Q(gate__sample_size__gt=0) | ~Q(origin=Origin.MODEL)
        )
    )


def differing(gates: Collection[int]) -> QuerySet[Label, Any]:
    """Each `gate` and `item` on which raters differ.

    Nobody rules on a perceived group: that would show an item's group to a lead, who may yet rate it.
    """
    gates = list(Gate.objects.filter(pk__in=gates, question__grouping=None).values_list("pk", flat=True))
    projects = Gate.objects.filter(pk__in=gates).values("batch__project")
    return (
        voices(gates)
        .exclude(item__in=Item.objects.filter(is_erased(), project__in=projects))
        .values("gate", "item")
        .annotate(different=Count("answer", distinct=True), raters=Count("rater", distinct=True))
        .filter(different__gt=1)
    )


def disputed(gate: Gate) -> QuerySet[Label, dict[str, Any]]:
    """Each `item` on which raters differ and nobody has ruled."""
    return differing([gate.pk]).exclude(
        item_among(by_item(Ruling.objects.all(), "gate").filter(gate_no=gate.pk))
    )


def _count(rows: QuerySet[Any]) -> Subquery:
    return Subquery(rows.values(count=Func("pk", function="COUNT")), output_field=IntegerField())


@prepared
def _changes(question: int, *purposes: str) -> QuerySet[Question, tuple[int, int, int]]:
    """The attempts, rulings and erased items of its open gates."""
    opened = Gate.objects.filter(question=question, state=Gate.State.OPEN, batch__purpose__in=purposes)
    gates = opened.values("pk")
    asked = Label.objects.alias(at=F("gate") + 0).filter(item=OuterRef("pk"), at__in=gates)
    gone = Item.objects.filter(is_erased(), Exists(asked), project=OuterRef("project"))
    # Counts, not the latest ids: on PostgreSQL a lower id can be committed later.
    counts = [_count(rows.filter(gate__in=gates)) for rows in (Attempt.objects, Ruling.objects)]
    return Question.objects.filter(pk=question).values_list(*counts, _count(gone))


@remembered
def revision(question: Question, *purposes: str) -> str:
    """A value that changes whenever the gated answers of batches with those purposes do."""
    [(*counts, lost)] = _changes(question.pk, *map(str, purposes))
    counts += [lost] if lost else []
    rule = f"/{question.consensus_changes}" if question.consensus_changes else ""
    return ".".join(map(str, counts)) + rule if any(counts) else ""
