"""Seals bind evidence to the event chain, a run of rows at a time, so that no write has to wait for one.

A seal holds a short hash, or mark, of each row, and an event in the workspace's log holds the seal's hash.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime
from typing import Any

from django.apps import apps
from django.db import IntegrityError, OperationalError, connection, transaction
from django.db.models import Max, Model, QuerySet

from accounts.events import record
from accounts.evidence import Evidence, digest
from accounts.models import Event, Seal

RUN = 2_000
# Of one table. A large import is sealed over several sweeps, so that the other sweeps keep their turn.
MOST_IN_A_SWEEP = 50_000
# Their JSON can be large, so few are in memory at once.
AT_ONCE = 200


def sealed_columns() -> dict[type[Model], list[str]]:
    """Every column of evidence, and those that another model names in `SEALED`."""
    found: dict[type[Model], list[str]] = {}
    for model in apps.get_models():
        if issubclass(model, Evidence) and model not in (Event, Seal):
            found[model] = [field.attname for field in model._meta.concrete_fields if not field.primary_key]
        elif hasattr(model, "SEALED"):
            found[model] = list(model.SEALED)
    return found


def _plain(value: Any) -> Any:
    """One form for a value, whichever database has held it. PostgreSQL's JSON has no -0.0 and no 1e+20."""
    if isinstance(value, dict):
        return {key: _plain(value[key]) for key in sorted(value)}
    if isinstance(value, list | tuple):
        return [each if type(each) in (int, str) else _plain(each) for each in value]
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, date):
        return (value.astimezone(UTC) if isinstance(value, datetime) else value).isoformat()
    return value


_encode = json.JSONEncoder(default=str).encode


def mark(values: Sequence[Any]) -> str:
    return hashlib.sha256(_encode(_plain(values)).encode()).hexdigest()[:24]


def marks(rows: QuerySet[Any], columns: Sequence[str], most: int | None = None) -> dict[str, str]:
    values = rows.order_by("pk").values_list("pk", *columns)[:most]
    return {str(row[0]): mark(row) for row in values.iterator(AT_ONCE)}


def summary(seal: Seal) -> str:
    content = digest([seal.table, seal.after, seal.last, seal.columns, seal.marks])
    return f"{'Amended' if seal.after is None else 'Sealed'} {len(seal.marks):,} of {seal.table}: {content}"


@transaction.atomic
def _store(**fields: Any) -> None:
    seal = Seal.objects.create(**fields)
    record(None, "evidence.sealed", seal, summary(seal))


def _settled(model: type[Model]) -> int:
    """An id up to which no row is still to be committed, or 0 if there is no telling just now."""
    rows = model._base_manager
    if connection.vendor == "sqlite":
        return rows.aggregate(last=Max("pk"))["last"] or 0
    # On PostgreSQL a lower id can be committed later. The lock is had only while nobody is writing.
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(f"LOCK {connection.ops.quote_name(model._meta.db_table)} IN SHARE MODE NOWAIT")
            return rows.aggregate(last=Max("pk"))["last"] or 0
    except OperationalError:
        return 0


def sweep() -> None:
    """Seal the rows that are new."""
    for model, columns in sealed_columns().items():
        table, rows = model._meta.label_lower, model._base_manager
        seals = Seal.objects.filter(table=table).exclude(after=None).order_by("-after")
        after = seals.values_list("last", flat=True).first() or 0
        end = _settled(model) if rows.filter(pk__gt=after).exists() else 0
        for _ in range(MOST_IN_A_SWEEP // RUN if end else 0):
            if not (found := marks(rows.filter(pk__gt=after, pk__lte=end), columns, RUN)):
                break
            last = max(map(int, found))
            try:
                _store(table=table, after=after, last=last, columns=columns, marks=found)
            except IntegrityError:
                # Another worker's sweep is at work on this table.
                break
            after = last


def amend(table: str, before: dict[str, str], after: dict[str, str], columns: Sequence[str] = ()) -> None:
    """Record that hashes have changed by an erasure. One that was wrong before stays wrong."""
    if changed := {pk: [was, after[pk]] for pk, was in before.items() if was != after[pk]}:
        _store(table=table, columns=list(columns), marks=changed)


@contextmanager
def amending(model: type[Model], ids: Sequence[int]) -> Iterator[QuerySet[Any]]:
    """Sealed rows that an erasure, or a table of groups, may update inside its transaction."""
    table, rows = model._meta.label_lower, model._base_manager.filter(pk__in=ids)
    used = Seal.objects.filter(table=table).values_list("columns", flat=True)
    layouts = {tuple(columns) for columns in (*used, sealed_columns()[model])}
    before = {columns: marks(rows, columns) for columns in layouts}
    yield rows
    for columns, was in before.items():
        amend(table, was, marks(rows, columns), columns)


class Amendments:
    """What each hash in a table has lawfully become."""

    def __init__(self, table: str) -> None:
        self.steps: dict[str, list[list[str]]] = defaultdict(list)
        for seal in Seal.objects.filter(table=table, after=None).order_by("pk"):
            for pk, step in seal.marks.items():
                self.steps[pk].append(step)

    def expected(self, pk: object, sealed: str) -> str:
        for before, after in self.steps.get(str(pk), ()):
            sealed = after if sealed == before else sealed
        return sealed
