"""How far labelling has come. These read stored counts, so a batch's size does not slow them."""

from collections import Counter, defaultdict
from collections.abc import Collection

from django.db.models import Count, Max, OuterRef, Subquery, Sum

from accounts.prepared import run
from annotation.models import Batch, Carry, Rater, Slot, Tally, Turn
from annotation.queries.plans import UNFILLED
from catalog.models import Question


def progress(batches: Collection[int]) -> dict[int, dict[str, int]]:
    """Of each batch's labels `needed`, how many were `given`, `skipped`, or `unfilled` when it was closed."""
    if not batches:
        return {}
    # As SQL, which the ORM takes longer to build than to run. See `plans.unfinished` for the ordering.
    sql = f"""
        SELECT b.id, b.needed, COALESCE(SUM(t.given), 0), COALESCE(SUM(t.skipped), 0), CASE WHEN (
            SELECT position FROM annotation_slot WHERE batch_id = b.id AND {UNFILLED}
            ORDER BY position LIMIT 1
        ) IS NOT NULL THEN (
            SELECT COUNT(*) FROM annotation_slot
            WHERE batch_id = b.id AND NOT (gap = 0) AND gap = {Slot.Gap.CLOSED.value}
        ) END FROM annotation_batch b LEFT JOIN annotation_tally t ON t.batch_id = b.id
        WHERE b.id IN ({", ".join(["%s"] * len(batches))}) GROUP BY b.id"""
    found = {}
    for pk, needed, given, skipped, closed in run(sql, *batches):
        # Once a batch has ended, every slot that is not in a tally was closed.
        unfilled = needed - given - skipped if closed is None else closed
        found[pk] = {"needed": needed, "given": given, "skipped": skipped, "unfilled": unfilled}
    return found


def asked(question: Question) -> int:
    """The items in its batches, counting one that is in several each time."""
    return question.gates.aggregate(items=Sum("batch__size"))["items"] or 0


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
