"""The labels and rulings of an upload, and the guard against raters who come again under other names."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from accounts.errors import Refused
from annotation.models import Gate, Label, Origin, Rater
from annotation.queries.raters import distinct_names
from annotation.queries.standing import fell_short
from catalog.bulk import chunks, insert
from catalog.models import Question
from engine.errors import BadInput
from engine.formats import Vote, fold

UNNAMED = "Unnamed"
# Fewer identical labels than this can be chance, and are too few to open a gate.
FEWEST_COPIED = 20
# Where a gate has been shut on the evidence, a copy with a few answers changed is still a copy.
NEARLY_ALL = 0.95


class Arriving(NamedTuple):
    gate: int
    item: int
    rater: int
    answer: int
    origin: str
    spans: str


def answer_indexes(question: Question, votes: Sequence[Vote]) -> dict[str, int]:
    """The index of each answer, as the file spells it."""
    known = {fold(answer): index for index, answer in enumerate(question.answers)}
    used = Counter(vote.answer for vote in votes)
    if unknown := {answer for answer in used if fold(answer) not in known}:
        vote = next(vote for vote in votes if vote.answer in unknown)
        expected = ", ".join(f"“{answer}”" for _, answer in question.choices)
        commonest = ", ".join(f"“{answer[:100]}”" for answer, _ in used.most_common(8))
        raise BadInput(
            f"{vote.where}: “{vote.answer[:100]}” is not an answer to {question}, whose answers are "
            f"{expected}. The file uses {commonest}. Say what each of them means, or correct the file."
        )
    return {answer: known[fold(answer)] for answer in used}


def store_labels(
    question: Question,
    placed: Sequence[tuple[Vote, Gate]],
    *,
    ids: Mapping[int, int],
    answers: Mapping[str, int],
    origin: str,
    known: Iterable[int],
) -> list[Arriving]:
    """Add each vote to its gate, unless its rater has answered before: a second thought is not blind.

    `known` lists the items that may have labels already.
    """
    project = question.project
    given = _given(question, known)
    raters = {(fold(rater.name), rater.origin): rater.pk for rater in project.raters.filter(user=None)}
    # A label is a model's or simulated if either the file or its uploader says so.
    made = [
        Origin.MODEL.value if origin == Origin.MODEL else vote.origin or str(origin) for vote, _ in placed
    ]
    keys = {name: fold(name or UNNAMED) for name in {vote.rater for vote, _ in placed}}
    fresh = [
        (vote, gate, by)
        for (vote, gate), by in zip(placed, made, strict=True)
        if (ids[vote.item], keys[vote.rater], by == "model") not in given
    ]
    for name, by in sorted({(vote.rater, by) for vote, _, by in fresh}):
        if (keys[name], by) not in raters:
            raters[keys[name], by] = project.raters.create(name=name or UNNAMED, origin=by).pk
    labels = [
        Arriving(
            gate.pk,
            ids[vote.item],
            raters[keys[vote.rater], by],
            answers[vote.answer],
            by,
            json.dumps(vote.spans) if vote.spans else "[]",
        )
        for vote, gate, by in fresh
    ]
    _refuse_copies(question, labels)
    insert(Label, Arriving._fields, labels)
    return labels


def _given(question: Question, items: Iterable[int]) -> set[tuple[int, str, bool]]:
    """Who has answered those items, in any round: by their own name, and by the one that exports use."""
    exported = {pk: fold(name) for pk, name in distinct_names(question.project).items()}
    own = {pk: fold(name) for pk, name in question.project.raters.values_list("pk", "name")}
    gates = set(question.gates.values_list("pk", flat=True))
    return {
        (item, names[rater], origin == "model")
        for chunk in chunks(items)
        for gate, item, rater, origin in Label.objects.filter(item__in=chunk).values_list(
            "gate", "item", "rater", "origin"
        )
        if gate in gates
        for names in (own, exported)
    }


def _refuse_copies(question: Question, labels: Sequence[Arriving]) -> None:
    """Raters who come again under other names would agree with themselves, and so open the gate."""
    stored = Label.objects.filter(gate__in={label.gate for label in labels}).exclude(origin=Origin.MODEL)
    givers: dict[tuple[int, int, int], set[int]] = defaultdict(set)
    labelled = set()
    for gate, item, answer, rater in stored.values_list("gate", "item", "answer", "rater"):
        givers[gate, item, answer].add(rater)
        labelled.add((gate, item))
    # Only texts that had labels count, so that new rows cannot water a copy down.
    shared = [label for label in labels if label.origin != "model" and label[:2] in labelled]
    matches: dict[int, Counter[int]] = defaultdict(Counter)
    for label in shared:
        matches[label.rater].update(givers[label.gate, label.item, label.answer])
    share = NEARLY_ALL if {label.gate for label in shared} & fell_short(question) else 1
    copies = [
        (rater, original, same)
        for rater, count in Counter(label.rater for label in shared).items()
        for original, same in matches[rater].most_common(1)
        if same >= share * count
    ]
    if sum(same for *_, same in copies) >= FEWEST_COPIED:
        copy, original = (Rater.objects.get(pk=pk) for pk in copies[0][:2])
        raise Refused(
            f"Nothing was added: the labels of {copy} repeat those of {original}, so they look like one "
            "rater under two names. If they are two people, start a fresh round from the batch's page."
        )
