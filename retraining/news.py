"""What has changed under a dataset since it was frozen, besides its labels."""

from annotation.models import Label
from annotation.queries.groups import regrouped_since
from catalog.models import Dataset, Extraction, Item


def news_for(dataset: Dataset) -> str:
    if regrouped_since(dataset):
        return f"The project's groups have changed since {str(dataset).lower()} was frozen."
    if dataset.item_kind == Item.Kind.RECORDING:
        labelled = Label.objects.filter(gate__question=dataset.question, gate__state="open").values("item")
        if Extraction.objects.filter(
            created_at__gt=dataset.created_at, recording__item__in=labelled
        ).exists():
            return f"Features have been extracted or corrected since {str(dataset).lower()} was frozen."
    return ""
