"""Prodigy's JSON Lines: one record for each rater and task."""

from engine.errors import BadInput
from engine.formats.builder import Builder
from engine.formats.records import Fields, Record, add_item, scalar
from engine.formats.spelling import fold, quoted

YES_OR_NO = {"accept": "yes", "reject": "no"}


def is_task(fields: Fields) -> bool:
    return "_input_hash" in fields or (
        "answer" in fields and bool({"_annotator_id", "_session_id"} & {*fields})
    )


def read_tasks(sheet: Builder, records: list[Record]) -> None:
    asked = ""
    for where, task in records:
        item = add_item(sheet, task.get("_input_hash"), task, "text", where)
        rater = scalar(task.get("_annotator_id") or task.get("_session_id"), "_annotator_id", where)
        decision = fold(scalar(task.get("answer"), "answer", where))
        if decision in ("", "ignore"):
            continue
        if decision not in YES_OR_NO:
            raise BadInput(f'{where}: "answer" is {quoted(decision)}, not accept, reject or ignore.')
        if "accept" in task:
            if decision == "accept":
                sheet.vote(item, rater, scalar(task["accept"], "accept", where), where)
        elif label := scalar(task.get("label"), "label", where):
            asked = asked or label
            if fold(label) != fold(asked):
                raise BadInput(
                    f"{where}: this task asks about {quoted(label)}, and earlier ones about "
                    f"{quoted(asked)}. Export one label at a time."
                )
            sheet.vote(item, rater, YES_OR_NO[decision], where)
        else:
            sheet.warn('A task with neither "label" nor "accept" gave no label.', where)
