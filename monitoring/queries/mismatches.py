from django.db.models import Max

from annotation.models import Attempt, Gate, Label
from audits.models import Mismatch
from catalog.models import Dataset, Question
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
    if not new.exists():
        return 0
    fresh, earlier = (
        set(Label.objects.filter(gate__in=some.values("gate")).values_list("item", flat=True).distinct())
        for some in (new, openings.exclude(pk__in=new))
    )
    return len(items & (fresh - earlier))
