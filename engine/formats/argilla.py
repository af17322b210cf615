"""Argilla's records, nested or flattened. Suggestions come from models, and are not votes."""

from engine.errors import BadInput
from engine.formats.builder import Builder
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

USERS = ".responses.users"
BOOKKEEPING = {"id", "status", "_server_id"}


def is_nested(fields: Fields) -> bool:
    return isinstance(fields.get("fields"), dict) and "responses" in fields


def is_flat(names: list[str]) -> bool:
    return "_server_id" in names or any(name.endswith(USERS) for name in names)


def read_nested(sheet: Builder, records: list[Record]) -> None:
    first = records[0][0]
    shown = [as_object(record.get("fields"), '"fields"', where) for where, record in records]
    answered = [as_object(record.get("responses") or {}, '"responses"', where) for where, record in records]
    names = names_in(shown)
    text = field_for("text", names, first, otherwise=names)
    question = question_among(sheet, names_in(answered), first)
    for (where, record), fields, responses in zip(records, shown, answered, strict=True):
        metadata = as_object(record.get("metadata") or {}, '"metadata"', where)
        item = add_item(sheet, record.get("id"), metadata | fields, text, where)
        if question is None:
            continue
        for each in as_list(responses.get(question), "the responses", where):
            response = as_object(each, "a response", where)
            if "status" not in response:
                sheet.warn(
                    "Argilla's nested export does not say which responses were submitted, so drafts may "
                    "be counted. Its flattened export keeps them apart."
                )
            if response.get("status", "submitted") == "submitted":
                rater = scalar(response.get("user_id"), "user_id", where)
                sheet.vote(item, rater, scalar(response.get("value"), question, where), where)


def read_flat(sheet: Builder, records: list[Record]) -> None:
    first = records[0][0]
    every = names_in(record for _, record in records)
    names = [name for name in every if "." not in name and name not in BOOKKEEPING]
    text = text_among(sheet, names, first, otherwise=names)
    question = question_among(sheet, (n.removesuffix(USERS) for n in every if n.endswith(USERS)), first)
    for where, record in records:
        item = add_item(sheet, record.get("id"), record, text, where)
        if question is None:
            continue
        answers, users, statuses = (
            as_list(record.get(f"{question}.responses{part}"), "the responses", where)
            for part in ("", ".users", ".status")
        )
        if not len(answers) == len(users) == len(statuses):
            raise BadInput(f"{where}: the responses, their users and their statuses differ in number.")
        for answer, user, status in zip(answers, users, statuses, strict=True):
            if status == "submitted":
                sheet.vote(item, scalar(user, "users", where), scalar(answer, question, where), where)
