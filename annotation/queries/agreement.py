"""A gate's agreement: the figure that decides it, and all that its page shows."""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from django.core.cache import cache
from django.db.models import Count, Min

from accounts.evidence import digest
from annotation.models import Attempt, Gate, Probe, Rater, Turn
from annotation.queries import counts, probes
from annotation.queries.answers import THE_IMPORT, Answers, compared, counted, standing
from annotation.summaries import stored

if TYPE_CHECKING:
    from engine.agreement import Agreement
    from engine.groups import Skew

UNLIKELY = 0.1
FEW_LABELS = 2_000


def measured(gate: Gate, given: Iterable[tuple[int, Answers]], *, peeked: bool = False) -> Agreement:
    """Agreement on those answers, by item and rater, against the standard that holds for this gate."""
    from engine.agreement import ByItem, measure
    from engine.agreement.sampling import fewest_answered

    threshold = gate.project.kappa_threshold
    min_items = max(gate.project.min_items, fewest_answered(gate.sample_size))
    if earlier := gate.latest or Attempt.objects.filter(gate__carried__gate=gate).order_by("pk").last():
        # Loosening a standard changes no past result, so it does not help a batch that was judged before.
        threshold = max(threshold, earlier.agreement["threshold"])
        min_items = max(min_items, earlier.agreement["min_items"])
    return measure(
        ByItem(given),
        order=gate.question.order,
        threshold=threshold,
        min_items=min_items,
        peeked=peeked,
    )


def _summary(gate: Gate, name: str, work_out: Callable[[], Any], *also: object, renew: bool) -> Any:
    """While a batch has few labels, its figures follow each one. Later, a job renews them."""
    if gate.state != Gate.State.LABELLING:
        return stored.summary(gate, name, work_out)
    labels = gate.labels.all()[: FEW_LABELS + 1].count()
    if labels > FEW_LABELS and counts.progress([gate.batch_id])[gate.batch_id]["given"] > FEW_LABELS:
        return stored.summary(gate, name, work_out, *also, renew=renew)
    labels = labels if labels <= FEW_LABELS else gate.labels.count()
    key = digest([name, gate.pk, str(gate.batch.created_at), stored.version(gate, *also), f"{labels:.3g}"])
    return cache.get_or_set(key, work_out, 60)


def figures(gate: Gate, *, renew: bool = False) -> dict[str, Any]:
    """The agreement so far, its confusion table and its drift; and while labels come, its `chance`."""
    standards = gate.project.kappa_threshold, gate.project.min_items
    return _summary(gate, "figures", lambda: _figures(gate), *standards, renew=renew)


def _figures(gate: Gate) -> dict[str, Any]:
    from engine.agreement.watching import chance_of_passing, confusion, drift

    given = compared(gate)
    # An item takes its place in time from its last rater's first answer.
    firsts = gate.labels.values_list("item", "rater").annotate(first=Min("pk")).order_by("first")
    done_at = {item: first for item, _, first in firsts.iterator()}
    shared = [given[item] for item in sorted(given, key=done_at.__getitem__) if len(given[item]) > 1]
    raters = sorted({rater for by in shared for rater in by})
    rows = raters[0] if raters and (gate.sample_size or len(raters) == 2) else None
    found = {
        "confusion": confusion(shared, len(gate.question.answers), rows),
        "sides": None if rows is None else list(map(str, raters)),
        "drift": [asdict(stretch) for stretch in drift(shared, gate.question.order)],
    }
    if gate.state != Gate.State.LABELLING and (latest := gate.latest):
        return found | {"agreement": latest.agreement}
    so_far = measured(gate, given.items())
    begun = gate.batch.slots.filter(done=False, position__lte=counts.furthest(gate.batch))
    to_come, checks = dict(begun.values_list("item").annotate(Count("pk"))), bool(gate.sample_size)
    untouched = counts.untouched(gate.batch, counts.progress([gate.batch_id]), sum(to_come.values()))
    planned = so_far.items + untouched * (gate.batch.raters_needed + checks >= 2)
    planned += sum(
        len(given.get(item, ())) < 2 <= len(given.get(item, ())) + slots + checks
        for item, slots in to_come.items()
    )
    return found | {
        "agreement": asdict(so_far),
        "planned": planned,
        "chance": chance_of_passing(so_far, planned),
    }


def warning(gate: Gate) -> str:
    """Why a batch that is being labelled is unlikely to pass, if it is. It does not give kappa away."""
    found = figures(gate)
    if found.get("chance") is None or found["chance"] >= UNLIKELY:
        return ""
    if found["planned"] < (needed := found["agreement"]["min_items"]):
        return (
            f"This batch cannot pass as it stands: {found['planned']:,} of its items will "
            f"have two raters, and the gate needs {needed:,}."
        )
    return "This batch is unlikely to pass: if the raters go on as they have, its chance is under 1 in 10."


def scale_use(gate: Gate, *, renew: bool = False) -> Skew | None:
    """How often each level of a scale was given, and whether that is badly skewed."""
    if gate.question.order is None or gate.question.perceives:
        return None
    import numpy as np

    from engine.groups import skew

    def used() -> list[int]:
        # An import that waits for its spot check may be a model's, and is all that there is to go by.
        by_people = not gate.sample_size and counted(gate).exists()
        labels = standing(counted(gate, models=not by_people))
        found = dict(labels.values_list("answer").annotate(Count("pk")))
        return [found.get(answer, 0) for answer in range(len(levels))]

    levels = gate.question.answers
    return skew(np.repeat(range(len(levels)), _summary(gate, "scale", used, renew=renew)), levels)


def names(gate: Gate) -> dict[str, str]:
    """Each rater's name, by the key that an agreement has for them."""
    found = {str(pk): name for pk, name in gate.project.raters.values_list("pk", "name")}
    return found | {str(THE_IMPORT): "The import"}


def reviews(gate: Gate) -> list[dict[str, Any]]:
    """Each outside reviewer's sample. Its `agreement` with the settled answers waits until it is done."""
    from engine.agreement import measure

    turns = gate.batch.turns.filter(expected__has_key=str(gate.question_id), expected__isnull=False)
    states = turns.filter(kind=Turn.Kind.REVIEW).values_list("rater", "state").annotate(Count("pk"))
    counts = {(rater, state): count for rater, state, count in states}
    answers = probes.compared(Probe.objects.filter(gate=gate, turn__kind=Turn.Kind.REVIEW))
    found = []
    for rater in Rater.objects.filter(pk__in={rater for rater, _ in counts}).order_by("name"):
        row: dict[str, Any] = {state: counts.get((rater.pk, state), 0) for state in Turn.State.values}
        if not row["open"]:
            own = [each for each in answers if each.rater == rater.pk]
            both = [(each.turn, "reviewer", each.answer) for each in own]
            both += [(each.turn, "settled", each.expected) for each in own]
            row["agreement"] = measure(both, order=gate.question.order)
        found.append({"rater": rater, **row})
    return found
