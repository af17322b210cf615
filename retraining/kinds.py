"""What a question's items are. One model cannot learn from texts, table rows and recordings at once."""

from django.db.models import Count, QuerySet
from django.urls import reverse

from accounts.errors import Refused
from accounts.models import Project
from accounts.prepared import prepared_first
from accounts.remembering import remembered
from annotation.models import Batch, Gate
from annotation.queries.groups import all_groupings
from catalog.models import Item, Question
from catalog.queries import questions_of


def _asked(gates: QuerySet[Gate]) -> QuerySet[Batch.items.through]:  # type: ignore[name-defined]
    return Batch.items.through.objects.filter(batch__in=gates.values("batch"))


@prepared_first
def _kind_asked(question: Question) -> QuerySet[Gate, str]:
    gates = Gate.objects.filter(question=question).exclude(state=Gate.State.WITHDRAWN)
    return gates.order_by("-pk").values_list("batch__kind", flat=True)


@remembered
def kind_of(question: Question) -> str:
    """For wording and next steps: the kind in its newest batch, or else the project's newest item's."""
    return _kind_asked(question) or question.project.items.values_list("kind", flat=True).last() or "text"


def noun_for(project: Project) -> str:
    """What to call its items, without reading them all."""
    kinds = {kind_of(question) for question in questions_of(project)}
    return kinds.pop() if len(kinds) == 1 else "item"


def upload_url(question: Question, kind: str) -> str:
    return reverse("upload-recordings" if kind == Item.Kind.RECORDING else "upload", args=[question.pk])


def rates_a_group(question: Question) -> bool:
    return any(each.question_id == question.pk for each in all_groupings(question.project))


def only_kind(question: Question, *, trial: bool) -> str:
    """The one kind among the items that a freeze would take."""
    gates = question.gates.exclude(state=Gate.State.WITHDRAWN)
    if not question.project.items.exclude(kind=Item.Kind.TEXT).exists():
        return Item.Kind.TEXT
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
