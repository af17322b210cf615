"""What has changed under a dataset since it was frozen, besides its labels."""

from accounts.evidence import digest
from accounts.models import Project
from annotation.models import Label
from annotation.queries.groups import groupings
from catalog.models import Dataset, Extraction, Item


def groups_revision(project: Project) -> str:
    """A value that changes when a grouping is added, reshaped or rated further."""
    used = groupings(project)
    rated = [each.question_id for each in used if each.question_id]
    shapes = [[each.name, each.combine, each.crossing, each.bins, each.merges, each.others] for each in used]
    return digest([shapes, Label.objects.filter(gate__question__in=rated).count() if rated else 0])[:16]


def news_for(dataset: Dataset) -> str:
    if dataset.record["groups_revision"] != groups_revision(dataset.project):
        return f"The project's groups have changed since {str(dataset).lower()} was frozen."
    if dataset.item_kind == Item.Kind.RECORDING:
        labelled = Label.objects.filter(gate__question=dataset.question, gate__state="open").values("item")
        if Extraction.objects.filter(
            created_at__gt=dataset.created_at, recording__item__in=labelled
        ).exists():
            return f"Features have been extracted or corrected since {str(dataset).lower()} was frozen."
    return ""
