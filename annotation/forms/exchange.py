"""The JSON that the desk sends, checked field by field. docs/architecture.md describes it."""

import json
from dataclasses import dataclass
from typing import Any

from annotation.actions.answering import Given, Reply
from annotation.models import Note
from engine.errors import BadInput

MOST_ENTRIES = 200
MOST_SPANS = 10_000
LONGEST_COMMENT = 2_000


@dataclass(frozen=True)
class Sent:
    replies: list[Reply]
    have: list[int]
    forms: list[str]
    count: bool
    recent: bool
    owner: str


def read(body: bytes) -> Sent:
    try:
        sent = _a(dict, json.loads(body), "The request")
    except ValueError, RecursionError:
        raise BadInput("The request is not a JSON object.") from None
    return Sent(
        replies=[_reply(reply) for reply in _each(dict, sent, "replies")],
        have=_each(int, sent, "have"),
        forms=_each(str, sent, "forms"),
        count=_a(bool, sent.get("count", False), "count"),
        recent=_a(bool, sent.get("recent", False), "recent"),
        owner=_a(str, sent.get("owner", ""), "owner"),
    )


def _a(kind: type, value: Any, name: str) -> Any:
    if type(value) is not kind or (isinstance(value, int) and abs(value) > 2**62):
        raise BadInput(f"{name} must be of the type {kind.__name__}.")
    return value


def _each(kind: type, holder: dict[str, Any], name: str, most: int = MOST_ENTRIES) -> list[Any]:
    values = _a(list, holder.get(name, []), name)
    if len(values) > most:
        raise BadInput(f"{name} can have at most {most:,} entries.")
    return [_a(kind, value, f"Each of {name}") for value in values]


def _reply(reply: dict[str, Any]) -> Reply:
    notes = _a(dict, reply.get("notes", {}), "notes")
    for kind, comment in notes.items():
        if kind not in Note.Kind.values or not 0 < len(_a(str, comment, "A note").strip()) <= LONGEST_COMMENT:
            raise BadInput(f"A note is a flag or masking, with 1 to {LONGEST_COMMENT:,} characters.")
    return Reply(
        turn=_a(int, reply.get("turn"), "turn"),
        given=[_given(given) for given in _each(dict, reply, "given")],
        skip=_a(bool, reply.get("skip", False), "skip"),
        # Neither database stores half of a surrogate pair, and PostgreSQL stores no NUL.
        notes={
            kind: text.encode(errors="replace").decode().replace("\0", "") for kind, text in notes.items()
        },
    )


def _given(given: dict[str, Any]) -> Given:
    spans = _each(list, given, "spans", MOST_SPANS)
    if any([type(end) for end in span] != [int, int] for span in spans):
        raise BadInput("Each of spans must be a start and an end.")
    return Given(
        question=_a(int, given.get("question"), "question"),
        answer=_a(int, given.get("answer"), "answer"),
        guideline=_a(int, given.get("guideline", 0), "guideline"),
        spans=spans,
    )
