"""Steering a database to the right index."""

from typing import Any

from django.db.models import F, OuterRef, QuerySet, Subquery
from django.db.models.lookups import IsNull

from annotation.models import Slot


def by_item(rows: QuerySet[Any], *fields: str) -> QuerySet[Any]:
    """`rows` with an alias FIELD_no for each field, which no index serves.

    SQLite keeps no statistics here, and would as soon walk all of a rater's labels as an item's three.
    """
    return rows.alias(**{f"{field}_no": F(f"{field}_id") + 0 for field in fields})


def unfinished(batch: str = "pk") -> IsNull:
    """True where the batch that the outer query names has a slot to fill.

    Asked only whether one exists, PostgreSQL reads through the filled slots in the hope of meeting it soon.
    """
    unfilled = Slot.objects.filter(batch=OuterRef(batch), done=False).order_by("position")
    return IsNull(Subquery(unfilled.values("position")[:1]), False)
