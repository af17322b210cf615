"""What a model may learn from a table row or a recording."""

from collections.abc import Iterable
from typing import Any

from catalog.bulk import chunks
from catalog.models import Extraction, Item


def extraction_lane(project_id: int) -> str:
    return f"features:{project_id}"


def values_of(item_ids: Iterable[int]) -> dict[int, dict[str, Any]]:
    """Each item's features by name. Texts, erased items and recordings not yet measured are left out."""
    found: dict[int, Any] = {}
    for ids in chunks(item_ids):
        found.update(Item.objects.filter(pk__in=ids, values__isnull=False).values_list("pk", "values"))
        measured = Extraction.objects.filter(recording__item__in=ids, values__isnull=False)
        found.update(measured.order_by("pk").values_list("recording__item", "values"))
    return found
