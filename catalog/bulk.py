"""Many rows at once. `bulk_create` spends most of its time on model instances, and this makes none."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

from django.db import connection, transaction
from django.db.models import Model

Value = TypeVar("Value")

# Well under either database's limit on the values in one query.
CHUNK = 5_000
# With SQLite's default of 2 MB, a large insert writes each page of an index to disk many times.
SQLITE_CACHE_KIB = 64 * 1024


def chunks(values: Iterable[Value], size: int = CHUNK) -> Iterator[list[Value]]:
    remaining = iter(values)
    while chunk := list(islice(remaining, size)):
        yield chunk


@transaction.atomic(savepoint=False)
def insert(model: type[Model], names: Sequence[str], rows: Iterable[tuple[Any, ...]], **same: object) -> None:
    """Add `rows`, whose values are for the fields `names`: numbers, ids and strings, with JSON as a string.

    Each other field has one value for all rows: that in `same`, or else its default.
    """
    fields: dict[str, Any] = {
        field.name: field for field in model._meta.concrete_fields if not field.primary_key
    }
    for name, field in fields.items():
        if (
            name not in (*names, *same)
            and not field.has_db_default()
            and (field.has_default() or not field.null)
        ):
            same[name] = field.get_default()
    shared = tuple(fields[name].get_db_prep_save(value, connection) for name, value in same.items())
    quote = connection.ops.quote_name
    columns = [quote(str(fields[name].column)) for name in (*names, *same)]
    marks = ", ".join(["%s"] * len(columns))
    sql = f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(columns)}) VALUES ({marks})"
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute(f"PRAGMA cache_size = -{SQLITE_CACHE_KIB}")
        cursor.executemany(sql, [row + shared for row in rows])
        if connection.vendor == "sqlite":
            cursor.execute("PRAGMA cache_size = -2000")
