"""How far labelling has come. These read stored counts, so a batch's size does not slow them."""

from collections import Counter, defaultdict
from collections.abc import Collection

from django.db.models import Case, Count, Exists, OuterRef, Subquery, Sum, When
from django.db.models.functions import Coalesce

from annotation.models import Batch, Rater, Slot, Tally, Turn


def progress(batches: Collection[int]) -> dict[int, dict[str, int]]:
    """Of each batch's labels `needed`, how many were `given`, `skipped`, or `unfilled` when it was closed."""
    slots = Slot.objects.filter(batch=OuterRef("pk"))
    closed = slots.exclude(gap=Slot.Gap.NONE).filter(gap=Slot.Gap.CLOSED).values("batch")
    # Once a batch has ended, every slot that is not in a tally was closed.
    counted = Coalesce(Subquery(closed.annotate(n=Count("*")).values("n")), 0)
    rows = Batch.objects.filter(pk__in=batches).values_list(
        "pk", "needed", Case(When(Exists(slots.filter(done=False)), then=counted))
    )
    tallies = Tally.objects.filter(batch__in=batches).values_list("batch")
    sums = {pk: done for pk, *done in tallies.annotate(Sum("given"), Sum("skipped"))}
    found = {}
    for pk, needed, unfilled in rows:
        given, skipped = sums.get(pk, (0, 0))
        unfilled = needed - given - skipped if unfilled is None else unfilled
        found[pk] = {"needed": needed, "given": given, "skipped": skipped, "unfilled": unfilled}
    return found


def turns_done(raters: Collection[Rater]) -> dict[int, Counter[str]]:
    """How many items each rater has `answered` and `skipped`. Gold items count, or they would stand out."""
    done: dict[int, Counter[str]] = defaultdict(Counter)
    tallies = Tally.objects.filter(rater__in=raters).values_list("rater")
    for rater, given, skipped in tallies.annotate(Sum("given"), Sum("skipped")):
        done[rater].update(answered=given, skipped=skipped)
    batches = Batch.objects.filter(project__in={rater.project_id for rater in raters})
    probing = Turn.objects.filter(batch__in=batches, expected__isnull=False)
    for rater, state, count in probing.values_list("rater", "state").annotate(Count("pk")):
        done[rater][state] += count
    return done
