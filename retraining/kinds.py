"""What a question's items are. One model cannot learn from texts, table rows and recordings at once."""

from django.db.models import Count, QuerySet
from django.urls import reverse

from accounts.errors import Refused
from accounts.models import Project
from accounts.remembering import remembered
from annotation.models import Batch, Gate
from catalog.models import Grouping, Item, Question


def _asked(gates: QuerySet[Gate]) -> QuerySet[Batch.items.through]:  # type: ignore[name-defined]
    return Batch.items.through.objects.filter(batch__in=gates.values("batch"))


@remembered
def kind_of(question: Question) -> str:
    """For wording and next steps: the kind in its newest batch, or else the project's newest item's."""
    newest = question.gates.exclude(state=Gate.State.WITHDRAWN).order_by("-pk")[:1]
    kinds = newest.values_list("batch__kind", flat=True)
    return next(iter(kinds), None) or question.project.items.values_list("kind", flat=True).last() or "text"


def noun_for(project: Project) -> str:
    """What to call its items, without reading them all."""
    kinds = {kind_of(question) for question in project.questions.all()}
    return kinds.pop() if len(kinds) == 1 else "item"


def upload_url(question: Question, kind: str) -> str:
    return reverse("upload-recordings" if kind == Item.Kind.RECORDING else "upload", args=[question.pk])


def rates_a_group(question: Question) -> bool:
    return Grouping.objects.filter(question=question).exists()


def only_kind(question: Question, *, trial: bool) -> str:
    """The one kind among the items that a freeze would take."""
    gates = question.gates.exclude(state=Gate.State.WITHDRAWN)
    asked = _asked(gates if trial else gates.filter(state=Gate.State.OPEN))
    counts = dict(
        asked.values_list("item__kind").annotate(n=Count("item", distinct=True)).order_by("item__kind")
    )
    if len(counts) > 1:
        mixed = " and ".join(f"{count:,} {kind}{'s' * (count > 1)}" for kind, count in counts.items())
        raise Refused(
            f"{question} has {mixed}, and one model cannot learn from more than one kind. "
            "Take the strays out of the question, and ask another question of them."
        )
    return next(iter(counts), Item.Kind.TEXT)
