"""Labelled texts, as training takes them."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from engine.errors import BadInput


@dataclass(frozen=True)
class Examples:
    """Texts, each with its answer (0 to classes - 1) and its weight relative to the others."""

    texts: Sequence[str]
    answers: Sequence[int]
    weights: Sequence[float]

    def with_answers(self, answers: Collection[int]) -> Examples:
        return self.take([row for row, answer in enumerate(self.answers) if answer in answers])

    def take(self, rows: Sequence[int]) -> Examples:
        return Examples(
            [self.texts[row] for row in rows],
            [int(self.answers[row]) for row in rows],
            [self.weights[row] for row in rows],
        )


def usable(examples: Examples, *, classes: int, name: str) -> Examples:
    """The rows that carry weight. Raises BadInput, naming the row, for a bad answer or weight."""
    texts, answers, weights = examples.texts, examples.answers, examples.weights
    if not len(texts) == len(answers) == len(weights):
        raise BadInput(
            f"The {name} data has {len(texts)} texts, {len(answers)} answers and {len(weights)} weights. "
            "Each text needs one answer and one weight."
        )
    for row, (answer, weight) in enumerate(zip(answers, weights, strict=True), start=1):
        if answer not in range(classes):
            raise BadInput(f"Row {row} of the {name} data has answer {answer}. Use 0 to {classes - 1}.")
        if not 0 <= weight < math.inf:
            raise BadInput(f"Row {row} of the {name} data has weight {weight}. Use a number from 0 up.")
    return examples.take([row for row, weight in enumerate(weights) if weight > 0])
