"""Simulated raters: each gives a sentence's model-made label, and slips at a rate of their own."""

import random
from collections.abc import Mapping, Sequence

from django.db import transaction

from annotation.actions import queue
from annotation.models import Gate
from annotation.queries.work import free_slots
from engine.formats import Entry, Sheet, Vote
from evenhand.demo import cast, texts

SLIPS = {"a": 0.02, "b": 0.03, "c": 0.03}


def _answer(right: int, slips: float, seed: str) -> int:
    return 1 - right if random.Random(seed).random() < slips else right


def sheet(sentences: Sequence[tuple[str, int]], slips: Mapping[str, float]) -> Sheet:
    """A file as if those raters had each labelled all of it."""
    return Sheet(
        items=[Entry("", text, f"Row {row + 2}", {}) for row, (text, _) in enumerate(sentences)],
        votes=[
            Vote(
                row, f"Simulated rater {rater.upper()}", texts.ANSWERS[_answer(right, rate, rater + text)], ""
            )
            for row, (text, right) in enumerate(sentences)
            for rater, rate in slips.items()
        ],
        rulings=[],
        warnings=[],
    )


@transaction.atomic
def label(gate: Gate, *, leave: int) -> None:
    """Label a batch through the ordinary queue, but for the last label of `leave` of its items."""
    needed: dict[tuple[int, str], int] = {}
    for key in free_slots(gate.batch_id).order_by("position").values_list("item", "item__family"):
        needed[key] = needed.get(key, 0) + 1
    raters = {letter: cast.member(letter) for letter in SLIPS}
    for place, ((item, family), count) in enumerate(needed.items()):
        if (right := texts.answers().get(family)) is not None:
            for letter in list(raters)[: count - (place < leave)]:
                queue.submit(
                    gate, item, _answer(right, SLIPS[letter], f"{letter}{item}"), actor=raters[letter]
                )
