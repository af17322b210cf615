"""Label Studio's exports: full JSON, and the flat CSV and JSON-MIN with a row for each annotation."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from engine.errors import BadInput
from engine.formats.builder import Builder
from engine.formats.columns import find, group_of
from engine.formats.records import (
    Fields,
    Record,
    add_item,
    as_list,
    as_object,
    field_for,
    names_in,
    question_among,
    scalar,
    text_among,
)
from engine.formats.spelling import listed, quoted

BOOKKEEPING = {"", "id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement"}
ONE_ANSWER = ("choices", "rating", "taxonomy")


@dataclass(frozen=True)
class Annotation:
    rater: str
    answer: str
    ground_truth: bool
    # Times in ISO form sort as text. The padded id settles a tie.
    recency: tuple[str, str]
    where: str


def is_task(fields: Fields) -> bool:
    return isinstance(fields.get("data"), dict)


def is_flat(names: Iterable[str]) -> bool:
    return {"id", "annotation_id", "annotator", "lead_time"} <= set(names)


def read_tasks(sheet: Builder, records: list[Record]) -> None:
    tasks = []
    for number, (_, task) in enumerate(records, 1):
        where = f"Task {number}"
        tasks.append(
            (where, task.get("id"), as_object(task.get("data"), '"data"', where), _done(task, where))
        )
    names = names_in(data for _, _, data, _ in tasks)
    text = field_for("text", names, "Task 1", otherwise=names)
    asked = (name for *_, done in tasks for _, answers in done for name in answers)
    question = question_among(sheet, asked, "Task 1")
    if question is None and any(done for *_, done in tasks):
        sheet.warn("The annotations hold no choice or rating, so no labels were read.")
    for where, id, data, done in tasks:
        annotations = [
            Annotation(
                _person(fields.get("completed_by"), where),
                scalar(answers[question], question, where),
                fields.get("ground_truth") is True,
                _recency(fields, "id", where),
                where,
            )
            for fields, answers in done
            if question is not None and question in answers
        ]
        _add(sheet, add_item(sheet, id, data, text, where), annotations)


def read_flat(sheet: Builder, header: Sequence[str], records: Iterable[Record], where: str) -> None:
    names = [name for name in header if name not in BOOKKEEPING]
    known = find(names, "label", where)
    text = text_among(sheet, names, where, [name for at, name in enumerate(names) if at != known])
    rest = [name for name in names if name != text]
    label = field_for("label", rest, where, otherwise=rest)
    sheet.warn(
        "Label Studio's CSV and JSON-MIN exports do not mark ground truth, so a ruling may be counted "
        "as a rater. Its full JSON export keeps them apart."
    )
    if unread := [name for name in rest if name != label and not group_of(name)]:
        sheet.warn(f"These columns were not read: {listed(unread)}.")
    found: dict[int, list[Annotation]] = {}
    for where, fields in records:
        item = add_item(sheet, fields.get("id"), fields, text, where)
        if label is None or not (answer := scalar(fields.get(label), label, where)):
            continue
        if answer.startswith(('{"', '[{"')):
            raise BadInput(f"{where}: {quoted(label)} is not a single choice. Try the full JSON export.")
        rater, recency = _person(fields.get("annotator"), where), _recency(fields, "annotation_id", where)
        found.setdefault(item, []).append(Annotation(rater, answer, False, recency, where))
    for item, annotations in found.items():
        _add(sheet, item, annotations)


def _done(task: Fields, where: str) -> list[tuple[Fields, Fields]]:
    """Each annotation that was not a skip, with its answers by question. Drafts are kept elsewhere."""
    done = []
    for each in as_list(task.get("annotations"), '"annotations"', where):
        annotation = as_object(each, "an annotation", where)
        if annotation.get("was_cancelled"):
            continue
        answers = {}
        for part in as_list(annotation.get("result"), '"result"', where):
            result = as_object(part, "a result", where)
            value = as_object(result.get("value", {}), '"value"', where)
            for kind in ONE_ANSWER:
                # A choice with a start is about a span, not about the item.
                if kind in value and "start" not in value:
                    answer = value[kind]
                    if kind == "taxonomy" and isinstance(answer, list) and len(answer) == 1:
                        path = as_list(answer[0], "a taxonomy's path", where)
                        answer = " / ".join(scalar(step, kind, where) for step in path)
                    answers[scalar(result.get("from_name"), "from_name", where)] = answer
        done.append((annotation, answers))
    return done


def _person(value: Any, where: str) -> str:
    if isinstance(value, dict):
        value = value.get("email") or value.get("id")
    return scalar(value, "completed_by", where)


def _recency(fields: Fields, id: str, where: str) -> tuple[str, str]:
    return scalar(fields.get("updated_at"), "updated_at", where), scalar(fields.get(id), id, where).zfill(20)


def _add(sheet: Builder, item: int, annotations: list[Annotation]) -> None:
    answered = sorted((each for each in annotations if each.answer), key=lambda each: each.recency)
    marked = [each for each in answered if each.ground_truth]
    plain = [each for each in answered if not each.ground_truth]
    # Imports mark every annotation as ground truth, so the mark means a ruling only when it sets one
    # person apart from the others.
    if len({each.rater for each in marked}) == 1 and any(each.rater != marked[0].rater for each in plain):
        sheet.ruling(item, marked[-1].rater, marked[-1].answer, marked[-1].where)
        answered = plain
    latest = {each.rater: each for each in answered}
    for each in answered:
        # Without names, nothing shows that two annotations are by the same person.
        if latest[each.rater] is each or not each.rater:
            sheet.vote(item, each.rater, each.answer, each.where)
        else:
            sheet.warn("One person annotated a task twice; the later answer was kept.", each.where)
