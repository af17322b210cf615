"""The hashes of datasets and suites: of their rows when frozen, and of what is stored now."""

import hashlib
import json
from collections.abc import Callable, Iterable
from sys import intern
from typing import Any

from accounts.evidence import digest
from audits.models import Suite, Template
from catalog.models import Dataset, Row


def rows_hash(rows: Iterable[Any]) -> str:
    """The `digest` of the sorted rows, taken without a second copy of their texts."""
    described = (
        (r.split, r.family, r.text, r.answer, round(float(r.weight), 9), intern(_described(r))) for r in rows
    )
    whole = hashlib.sha256(b"[")
    for place, row in enumerate(sorted(described)):
        whole.update(f"{', ' if place else ''}{json.dumps(row)}".encode())
    whole.update(b"]")
    return whole.hexdigest()


def _described(row: Any) -> str:
    # PostgreSQL may give a number back in another form: 1e20 as an integer, -0.0 as 0.0.
    values = {
        name: value + 0.0 if isinstance(value, int | float) else value
        for name, value in (row.values or {}).items()
    }
    return json.dumps([values, row.groups or {}], sort_keys=True)


def _dataset(dataset: Dataset) -> str:
    fields = ("split", "family", "text", "answer", "weight", "values", "groups")
    return rows_hash(Row._base_manager.filter(dataset=dataset).values_list(*fields, named=True))


def _suite(suite: Suite) -> str:
    return digest(sorted(Template._base_manager.filter(suite=suite).values_list("part", "text", "answer")))


AS_STORED: dict[type[Dataset | Suite], Callable[[Any], str]] = {Dataset: _dataset, Suite: _suite}


def amended_under(model: type[Dataset | Suite]) -> str:
    """Where seals record how erasures have changed these hashes."""
    return f"{model._meta.label_lower}.sha256"
