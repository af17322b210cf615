"""Each judged item's consensus as a row, so that a page of them, or the next dispute, is one look-up."""

from collections.abc import Collection
from typing import Any, cast

from django.db import transaction

from accounts.locks import locked
from annotation.actions.making_way import making_way
from annotation.models import Gate, Summary, Verdict
from annotation.queries import answers
from annotation.summaries import stored
from catalog.bulk import insert

NAME = "verdicts"


def ensure(gates: Collection[Gate]) -> None:
    """Bring the rows of those judged gates up to date."""
    have = dict(Summary.objects.filter(gate__in=gates, name=NAME).values_list("gate", "version"))
    for gate in gates:
        if have.get(gate.pk) != (current := stored.version(gate, gate.question.consensus)):
            _rewrite(gate, current)


def _rows(gate: Gate) -> list[tuple[Any, ...]]:
    """Item, answer, confidence, and raters for each different answer if there are several."""
    if gate.sample_size:
        split = answers.differing([gate.pk]).order_by("item")
        return [(row["item"], None, 0, row["raters"] / row["different"]) for row in split]
    given, rows = answers.compared(gate), []
    for item, agreed in answers.combined(gate.question, given).items():
        if (raters := len(given[item])) > 1:
            different = len(set(given[item].values()))
            answer = None if agreed.tied else cast(int, agreed.answer)
            rows.append((item, answer, float(agreed.confidence), raters / different if different > 1 else 0))
    return sorted(rows, key=lambda row: (row[1] is not None, row[2], row[0]))


def _rewrite(gate: Gate, current: str) -> None:
    rows = _rows(gate)
    with making_way(len(rows)), transaction.atomic():
        # A ruling locks the gate too, so none falls between reading them and writing the rows.
        locked(gate)
        if gate.summaries.filter(name=NAME, version=current).exists():
            return
        ruled = set(gate.rulings.values_list("item", flat=True))
        gate.verdicts.all().delete()
        insert(
            Verdict,
            ("place", "item", "answer", "confidence", "sureness", "crowding", "waiting"),
            (
                (
                    at,
                    item,
                    answer,
                    sure,
                    0 if answer is None else sure,
                    split,
                    split > 0 and item not in ruled,
                )
                for at, (item, answer, sure, split) in enumerate(rows)
            ),
            gate=gate.pk,
        )
        stored.store(gate, NAME, current, None)
