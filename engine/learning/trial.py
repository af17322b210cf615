"""A trial: train on one file of labelled texts and score on another, as a project's models would be."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.errors import BadInput
from engine.formats import Sheet, fold
from engine.formats.spelling import listed, quoted
from engine.language.masking import model_input
from engine.learning import scoring
from engine.learning.classifier import Classifier, Examples, fit
from engine.learning.families import family_key, join_families
from engine.learning.near_duplicates import near_duplicates
from engine.learning.splitting import draw

VALIDATION_SHARE = 0.15
MAX_ANSWERS = 50
_YES = ("1", "yes", "y", "true", "positive")

Labelled = Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Trial:
    """`by_answer` has the metrics with each answer in turn as the flag. Of two answers, the second is yes.

    `auc` is the mean over the answers that the test has. `overlap` counts test texts with a copy in training.
    """

    model: Classifier
    answers: list[str]
    by_answer: list[scoring.Metrics]
    auc: float | None
    overlap: int


def labelled(sheet: Sheet) -> list[tuple[str, str]]:
    """Each labelled text with its answer: the ruling, or else the one that all its raters gave."""
    answers = {ruling.item: ruling.answer for ruling in sheet.rulings}
    ruled = set(answers)
    for vote in sheet.votes:
        if vote.item not in ruled and answers.setdefault(vote.item, vote.answer) != vote.answer:
            raise BadInput(
                f"{vote.where}: the raters differ on this text. Give each text one label; "
                "`evenhand agreement --consensus` can choose it."
            )
    rows = [(sheet.items[item].text, answer) for item, answer in sorted(answers.items())]
    if not rows or not all(text for text, _ in rows):
        raise BadInput('It needs a column named "text" and a column named "label", filled in.')
    return rows


def run(
    train: Labelled, test: Labelled, *, log: Callable[[float, str], None], cache: Path | None = None
) -> Trial:
    """Part of `train` is set aside for validation. `test` has no say in the model."""
    answers = _answers([answer for _, answer in train])
    numbers = {fold(answer): number for number, answer in enumerate(answers)}
    if unknown := sorted({answer for _, answer in test if fold(answer) not in numbers}):
        raise BadInput(
            f"The test file has labels that the training file lacks: {listed(unknown)}. "
            f"Training has {listed(answers)}."
        )
    log(0.0, f"Masking names in {len(train) + len(test):,} texts.")
    inputs, test_inputs = (model_input([text for text, _ in rows]) for rows in (train, test))
    given, truth = ([numbers[fold(answer)] for _, answer in rows] for rows in (train, test))

    keys, test_keys = _families(inputs, test_inputs)
    families = dict(zip(keys, given, strict=True))
    wanted = {answer: int(VALIDATION_SHARE * count) for answer, count in Counter(families.values()).items()}
    held = draw(families, wanted, salt="trial")
    everything = Examples(inputs, given, [1.0] * len(inputs))
    parts = [
        everything.take([row for row, key in enumerate(keys) if (key in held) == side]) for side in (0, 1)
    ]
    model = fit(parts[0], parts[1], classes=len(answers), seed=0, log=log, cache=cache)

    log(1.0, f"Scoring {len(test):,} test texts.")
    scores = model.scores(test_inputs)
    by_answer = [scoring.score(truth, model.decide(scores), scores, flagged=[n]) for n in range(len(answers))]
    aucs = [metrics.auc for metrics in by_answer if metrics.auc is not None]
    overlap = sum(key in families for key in test_keys)
    return Trial(model, answers, by_answer, float(np.mean(aucs)) if aucs else None, overlap)


def _families(train: Sequence[str], test: Sequence[str]) -> tuple[list[str], list[str]]:
    """Each text's family, with near-duplicates joined. A test text takes that of a training text like it."""
    keys = list(map(family_key, [*train, *test]))
    # Found among the training texts alone, so that the test file has no say in the split.
    firsts = near_duplicates(train).firsts
    names = join_families([(keys[row], keys[first]) for row, first in enumerate(firsts)])
    named = dict(zip(keys, names, strict=False))
    tested = zip(keys[len(train) :], near_duplicates([*train, *test]).firsts[len(train) :], strict=True)
    return names, [named.get(key) or named.get(keys[first], key) for key, first in tested]


def _answers(given: Sequence[str]) -> list[str]:
    counts = Counter(given)
    if len(counts) < 2:
        raise BadInput(f"Every training text has the label {quoted(given[0])}. A model needs two or more.")
    if len(counts) > MAX_ANSWERS:
        raise BadInput(
            f"The training file has {len(counts):,} different labels, and the limit is {MAX_ANSWERS}. "
            "Check that the label column holds answers."
        )
    if len(counts) > 2:
        return sorted(counts)
    return sorted(counts, key=lambda answer: (fold(answer) in _YES, -counts[answer], answer))
