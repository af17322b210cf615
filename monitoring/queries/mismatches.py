from collections import defaultdict

from django.db.models import Max

from annotation.models import Attempt, Batch, Gate, Label
from annotation.queries.plans import by_item, item_among
from audits.models import Mismatch
from catalog.bulk import chunks
from catalog.models import Dataset, Purpose, Question, Row
from catalog.queries import latest_gated
from monitoring.models import KeptText


def mismatch_items(question: Question) -> set[int]:
    """The training items that came from audits' mismatches and from users' reports."""
    audited = Mismatch.objects.filter(finding__version__question=question)
    reported = question.kept_texts.filter(kind=KeptText.Kind.REPORT).exclude(item=None)
    return {*audited.values_list("item", flat=True), *reported.values_list("item", flat=True)}


def ready_mismatches(question: Question) -> int:
    """How many have first passed the gate since the last dataset was frozen, or the last retrain began."""
    items = mismatch_items(question)
    if not items:
        return 0
    datasets = question.datasets.filter(kind=Dataset.Kind.TRAINING, trial=False)
    times = [rows.aggregate(last=Max("created_at"))["last"] for rows in (datasets, question.retrains.all())]
    since = max(filter(None, times), default=None)
    openings = Attempt.objects.filter(
        gate__question=question, gate__state=Gate.State.OPEN, agreement__gate="open"
    )
    new = openings.filter(created_at__gt=since) if since else openings
    if not (newly := set(new.values_list("gate", flat=True))):
        return 0
    before = set(openings.exclude(pk__in=new).values_list("gate", flat=True))
    gates: dict[int, set[int]] = defaultdict(set)
    for chunk in chunks(items):
        for item, gate in Label.objects.filter(item__in=chunk).values_list("item", "gate"):
            gates[item].add(gate)
    return sum(bool(each & newly) and not each & before for each in gates.values())


def ready_to_retrain(question: Question) -> tuple[int, str]:
    """Texts wait for mismatches. Rows and recordings have none, so any that are newly gated count."""
    latest = latest_gated(question)
    if latest is None or latest.of_text:
        return ready_mismatches(question), "mismatches"
    # A freeze that was tried since the last gate opened would only end the same way.
    gated = question.gates.filter(state=Gate.State.OPEN, batch__purpose=Purpose.TRAINING)
    tried = question.retrains.filter(freeze__created_at__gt=latest.created_at).order_by("pk").last()
    new = gated.filter(attempts__created_at__gt=(tried.freeze if tried else latest).created_at)
    frozen = by_item(Row.objects.all(), "dataset").filter(dataset_no__in=[latest.pk, latest.gold_id])
    items = Batch.items.through.objects.filter(batch__in=new.values("batch")).exclude(item_among(frozen))
    return items.values("item").distinct().count(), f"new {latest.item_kind}s"
