"""Keeping a figure until what it depends on changes. Whoever first asks for it works it out."""

from collections.abc import Callable
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery

from annotation.models import Attempt, Gate, Summary

# A batch of up to this many items is read afresh each time.
SMALL = 300


def version(gate: Gate, *also: object) -> str:
    """A gate that is not being labelled takes no label until it has been reopened and checked again."""
    attempt = gate.attempt if hasattr(gate, "attempt") else with_attempt(Gate.objects).get(pk=gate.pk).attempt
    return " ".join(map(str, [gate.state, attempt, gate.sample_size, *also]))


def with_attempt(gates: Any) -> QuerySet[Any]:
    """Spares `version` a query for each gate."""
    latest = Attempt.objects.filter(gate=OuterRef("pk")).order_by("-pk").values("pk")
    return gates.annotate(attempt=Subquery(latest[:1]))


def store(gate: Gate, name: str, current: str, value: Any) -> None:
    Summary.objects.bulk_create(
        [Summary(gate=gate, name=name, version=current, value=value)],
        update_conflicts=True,
        unique_fields=["gate", "name"],
        update_fields=["version", "value"],
    )


def summary(gate: Gate, name: str, work_out: Callable[[], Any], *also: object, renew: bool = False) -> Any:
    """`work_out` gives something that JSON holds unchanged. `also` is whatever else it depends on.

    While a gate takes labels, the value falls behind them until a job asks to `renew` it.
    """
    if gate.batch.size <= SMALL:
        return work_out()
    current = version(gate, *also)
    if not renew and (found := gate.summaries.filter(name=name, version=current).first()):
        return found.value
    store(gate, name, current, value := work_out())
    return value
