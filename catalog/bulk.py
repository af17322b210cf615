"""Many rows at once. `bulk_create` spends most of its time on model instances, and this makes none."""

import gc
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import batched, chain, groupby
from typing import Any

from django.db import connection, transaction
from django.db.models import JSONField, Model

# Well under either database's limit on the values in one query.
CHUNK = 5_000
# In one INSERT. The oldest SQLite that Django runs on allows no more.
MOST_VALUES = 999
# With SQLite's default of 2 MB, a large insert writes each page of an index to disk many times.
USUAL_CACHE_KIB, LARGE_CACHE_KIB = 2_000, 48 * 1024
PACED_ROWS = 1_000

_rest = ContextVar("rest", default=0.0)


def chunks[Value](values: Iterable[Value], size: int = CHUNK) -> Iterator[tuple[Value, ...]]:
    return batched(values, size, strict=False)


@transaction.atomic(savepoint=False)
def insert(model: type[Model], names: Sequence[str], rows: Iterable[tuple[Any, ...]], **same: object) -> None:
    """Add `rows`, whose values are for the fields `names`: numbers, ids and strings, with JSON as a string.

    Each other field has one value for all rows: that in `same`, or else its default.
    Reading `rows` must run no query.
    """
    fields: dict[str, Any] = {
        field.name: field for field in model._meta.concrete_fields if field is not model._meta.auto_field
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
    table = f"{quote(model._meta.db_table)} ({', '.join(columns)})"
    whole = (row + shared for row in rows)
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            _copy(cursor, table, whole)
            return
        _set_cache(LARGE_CACHE_KIB)
        transaction.on_commit(lambda: _set_cache(USUAL_CACHE_KIB))
        # OR FAIL spares SQLite a journal for each statement. An error still undoes the whole transaction.
        start, marks = f"INSERT OR FAIL INTO {table} VALUES ", f"({', '.join(['%s'] * len(columns))})"
        # The check on a JSON column brings that journal back, unless a statement has one row.
        if any(isinstance(field, JSONField) for field in fields.values()):
            cursor.executemany(start + marks, whole)  # type: ignore[arg-type]
            return
        for size, alike in groupby(chunks(whole, MOST_VALUES // len(columns)), len):
            values = (list(chain.from_iterable(statement)) for statement in alike)
            cursor.executemany(start + ", ".join([marks] * size), values)  # type: ignore[arg-type]


def _copy(cursor: Any, table: str, rows: Iterator[tuple[Any, ...]]) -> None:
    rest = _rest.get()
    for some in chunks(rows, PACED_ROWS) if rest else [rows]:
        start = time.monotonic()
        with connection.wrap_database_errors, cursor.copy(f"COPY {table} FROM STDIN") as copy:
            for row in some:
                copy.write_row(row)
        time.sleep(rest * (time.monotonic() - start))


@contextmanager
def paced(rest: float) -> Iterator[None]:
    """On PostgreSQL, rest for that share of the time that inserts take. Others' commits wait on their log."""
    before = _rest.set(rest)
    try:
        yield
    finally:
        _rest.reset(before)


def _set_cache(kib: int) -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"PRAGMA cache_size = -{kib}")


@contextmanager
def uncollected() -> Iterator[None]:
    """Pause Python's search for cycles, which would walk a large file's rows again and again."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
