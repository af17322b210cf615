"""How far labelling has come. These read stored counts, so a batch's size does not slow them."""

from collections import Counter, defaultdict
from collections.abc import Collection

from django.db.models import Case, Count, Max, OuterRef, Subquery, Sum, When
from django.db.models.functions import Coalesce

from annotation.models import Batch, Carry, Rater, Slot, Tally, Turn
from annotation.queries.plans import unfinished


def progress(batches: Collection[int]) -> dict[int, dict[str, int]]:
    """Of each batch's labels `needed`, how many were `given`, `skipped`, or `unfilled` when it was closed."""
    slots = Slot.objects.filter(batch=OuterRef("pk"))
    closed = slots.exclude(gap=Slot.Gap.NONE).filter(gap=Slot.Gap.CLOSED).values("batch")
    # Once a batch has ended, every slot that is not in a tally was closed.
    counted = Coalesce(Subquery(closed.annotate(n=Count("*")).values("n")), 0)
    rows = Batch.objects.filter(pk__in=batches).values_list(
        "pk", "needed", Case(When(unfinished(), then=counted))
    )
    tallies = Tally.objects.filter(batch__in=batches).values_list("batch")
    sums = {pk: done for pk, *done in tallies.annotate(Sum("given"), Sum("skipped"))}
    found = {}
    for pk, needed, unfilled in rows:
        given, skipped = sums.get(pk, (0, 0))
        unfilled = needed - given - skipped if unfilled is None else unfilled
        found[pk] = {"needed": needed, "given": given, "skipped": skipped, "unfilled": unfilled}
    return found


def furthest(batch: Batch) -> int:
    """The last position that anyone has been handed."""
    own = Slot.objects.filter(batch=batch, rater=OuterRef("pk")).order_by("-position").values("position")
    raters = Rater.objects.filter(project=batch.project_id).exclude(user=None)
    return raters.aggregate(last=Max(Subquery(own[:1])))["last"] or 0


def untouched(batch: Batch, done: dict[int, dict[str, int]], begun: int) -> int:
    """The items past the furthest, which have all their slots. `begun` counts the other unfilled slots."""
    own = done[batch.pk]
    unfilled = own["needed"] - own["given"] - own["skipped"] - own["unfilled"]
    return max(0, unfilled - begun) // batch.raters_needed


def turns_done(raters: Collection[Rater]) -> dict[int, Counter[str]]:
    """How many items each rater has `answered` and `skipped`. Gold items count, or they would stand out."""
    done: dict[int, Counter[str]] = defaultdict(Counter)
    # A batch that was carried over to a merged scale repeats its source's work.
    carried = Carry.objects.values("gate__batch")
    tallies = Tally.objects.filter(rater__in=raters).exclude(batch__in=carried).values_list("rater")
    for rater, given, skipped in tallies.annotate(Sum("given"), Sum("skipped")):
        done[rater].update(answered=given, skipped=skipped)
    batches = Batch.objects.filter(project__in={rater.project_id for rater in raters})
    probing = Turn.objects.filter(batch__in=batches, expected__isnull=False)
    for rater, state, count in probing.values_list("rater", "state").annotate(Count("pk")):
        done[rater][state] += count
    return done
