"""Simulated raters: each gives an item's model-made or simulated label, and slips at a rate of their own."""

import random
from collections.abc import Mapping, Sequence

from django.db import transaction

from annotation.actions import queue
from annotation.models import Gate
from annotation.queries.work import free_slots
from engine.formats import Entry, Sheet, Vote
from evenhand.demo import cast, texts

SLIPS = {"a": 0.02, "b": 0.03, "c": 0.03}


def name(letter: str) -> str:
    return f"Simulated rater {letter.upper()}"


def answer(right: int, levels: int, slips: float, seed: str) -> int:
    """A slip is to a neighbouring level."""
    draw = random.Random(seed)
    if draw.random() >= slips:
        return right
    return draw.choice([level for level in (right - 1, right + 1) if 0 <= level < levels])


def sheet(sentences: Sequence[tuple[str, int]], slips: Mapping[str, float]) -> Sheet:
    """A file as if those raters had each labelled all of it."""
    return Sheet(
        items=[Entry("", text, f"Row {row + 2}", {}) for row, (text, _) in enumerate(sentences)],
        votes=[
            Vote(row, name(rater), texts.ANSWERS[answer(right, 2, rate, rater + text)], "")
            for row, (text, right) in enumerate(sentences)
            for rater, rate in slips.items()
        ],
        rulings=[],
        warnings=[],
    )


@transaction.atomic
def label(gate: Gate, answers: Mapping[str, int], *, leave: int) -> None:
    """Label a batch through the ordinary queue, but for the last label of `leave` of its items.

    `answers` has the right one for each family that the raters know.
    """
    needed: dict[tuple[int, str], int] = {}
    for key in free_slots(gate.batch_id).order_by("position").values_list("item", "item__family"):
        needed[key] = needed.get(key, 0) + 1
    raters = {letter: cast.member(letter) for letter in SLIPS}
    for place, ((item, family), count) in enumerate(needed.items()):
        if (right := answers.get(family)) is not None:
            for letter in list(raters)[: count - (place < leave)]:
                given = answer(right, len(gate.question.answers), SLIPS[letter], f"{letter}{item}")
                queue.submit(gate, item, given, actor=raters[letter])
