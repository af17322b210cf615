"""Steering a database to the right index."""

from typing import Any

from django.db import connection
from django.db.models import Exists, F, OuterRef, QuerySet, Subquery
from django.db.models.lookups import IsNull

from annotation.models import Slot

# For raw SQL. SQLite uses a partial index only if the condition is spelt as Django spelt the index's.
UNFILLED = "done = 0" if connection.vendor == "sqlite" else "NOT done"


def by_item(rows: QuerySet[Any], *fields: str) -> QuerySet[Any]:
    """`rows` with an alias FIELD_no for each field, which no index serves.

    SQLite keeps no statistics here, and would as soon walk all of a rater's labels as an item's three.
    """
    return rows.alias(**{f"{field}_no": F(f"{field}_id") + 0 for field in fields})


def item_among(rows: QuerySet[Any], outer: str = "item") -> Exists:
    """True where the outer query's item has one of `rows`. Exclude by this, and never by a large `__in`.

    Once a list outgrows its working memory, PostgreSQL reads all of it again for each row, which takes hours.
    """
    return Exists(rows.filter(item=OuterRef(outer)))


def unfinished(batch: str = "pk") -> IsNull:
    """True where the batch that the outer query names has a slot to fill.

    Asked only whether one exists, PostgreSQL reads through the filled slots in the hope of meeting it soon.
    """
    unfilled = Slot.objects.filter(batch=OuterRef(batch), done=False).order_by("position")
    return IsNull(Subquery(unfilled.values("position")[:1]), False)
