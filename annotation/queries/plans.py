"""Steering SQLite to the right index."""

from typing import Any

from django.db.models import F, QuerySet


def by_item(rows: QuerySet[Any], *fields: str) -> QuerySet[Any]:
    """`rows` with an alias FIELD_no for each field, which no index serves.

    SQLite keeps no statistics here, and would as soon walk all of a rater's labels as an item's three.
    """
    return rows.alias(**{f"{field}_no": F(f"{field}_id") + 0 for field in fields})
