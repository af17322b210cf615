"""Parses JSON and JSON Lines into records, and takes plain values out of them."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any

from engine.errors import BadInput
from engine.formats.builder import Builder
from engine.formats.columns import find, group_of, recognised, role_of
from engine.formats.decoding import newlines
from engine.formats.limits import MAX_JSON_DEPTH, MAX_JSON_VALUES, MAX_ROWS
from engine.formats.spelling import listed, quoted

Fields = dict[str, Any]
Record = tuple[str, Fields]

SPACE = re.compile(r"[\s\ufeff]*")
TOO_DEEP = f"nested too deeply. The limit is {MAX_JSON_DEPTH} levels."
_CLOSE = b"\xff"
_STEPS = bytes.maketrans(b"[{]},", b"\1\1" + 2 * _CLOSE + b"\0")
_NOT_STRUCTURE = bytes(code for code in range(256) if code not in b'[{]},"')
_STRING = re.compile(rb'"[^"]*"')


def parse(text: str) -> list[Record]:
    """The records in a JSON list, in an object that wraps one, or on the lines of JSON Lines."""
    outline = _outline(text)
    # Parsed, a value takes up to a hundred times its room in the file.
    if len(outline) - outline.count(_CLOSE) > MAX_JSON_VALUES:
        raise BadInput(f"The JSON holds more than {MAX_JSON_VALUES:,} values. Split it.")
    values = list(_values(text))
    if max(accumulate(memoryview(outline).cast("b")), default=0) > MAX_JSON_DEPTH:
        raise BadInput(f"The JSON is {TOO_DEEP}")
    if len(values) == 1 and (inner := _list_in(values[0][1])) is not None:
        values = [(f"Record {number}", value) for number, value in enumerate(inner[: MAX_ROWS + 1], 1)]
    return [
        (where, {"text": value} if _is_text(value) else as_object(value, "the record", where))
        for where, value in values
    ]


def _outline(text: str) -> bytes:
    """Outside strings: 1 for each opening bracket, -1 for each closing one, and 0 for each comma."""
    unescaped = text.encode(errors="replace").replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = unescaped.translate(_STEPS, _NOT_STRUCTURE).replace(b'""', b"")
    return _STRING.sub(b"", marks, count=MAX_JSON_VALUES).replace(b'"', b"")


def as_object(value: Any, noun: str, where: str) -> Fields:
    if not isinstance(value, dict):
        raise BadInput(f'{where}: {noun} should be a JSON object, with names and values in "{{}}".')
    return value


def as_list(value: Any, noun: str, where: str) -> list[Any]:
    if value is not None and not isinstance(value, list):
        raise BadInput(f'{where}: {noun} should be a JSON list, in "[]".')
    return value or []


def scalar(value: Any, name: str, where: str) -> str:
    """One value as text. Null and an empty list are "", and a list of one is its member."""
    if isinstance(value, list) and len(value) < 2:
        value = value[0] if value else None
    if isinstance(value, str):
        return newlines(value).strip()
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    raise BadInput(f"{where}: {quoted(name)} holds several values, and only one can be read.")


def field_for(role: str, names: Sequence[str], where: str, otherwise: Iterable[str]) -> str | None:
    """The field named for `role` or, as other tools let people choose the names, the only candidate."""
    if (position := find(names, role, where)) is not None:
        return names[position]
    candidates = [name for name in otherwise if not group_of(name)]
    if len(candidates) > 1:
        raise BadInput(
            f"{where}: more than one field could hold the {role}: {listed(candidates)}. "
            f'Name the right one "{role}".'
        )
    return candidates[0] if candidates else None


def text_among(sheet: Builder, names: Sequence[str], where: str, otherwise: Iterable[str]) -> str | None:
    """The field of texts in a flattened export, where one that only describes them looks the same."""
    text = field_for("text", names, where, otherwise)
    if text and find(names, "text", where) is None:
        sheet.warn(f'No field is named "text", so the texts were taken from {quoted(text)}.')
    return text


def question_among(sheet: Builder, names: Iterable[str], where: str) -> str | None:
    """Which question to read. Answers to different questions must never be pooled."""
    questions = sorted(set(names))
    question = field_for("label", questions, where, otherwise=questions)
    if others := [name for name in questions if name != question]:
        sheet.warn(f"These questions were not read: {listed(others)}.")
    return question


def add_item(sheet: Builder, id: Any, fields: Fields, text: str | None, where: str) -> int:
    """Add the item whose text is in the field named `text`, with any groups among its `fields`."""
    item = sheet.item(
        scalar(id, "id", where) or None,
        None if text is None else scalar(fields.get(text), text, where),
        where,
    )
    for name, value in fields.items():
        if group := group_of(name):
            sheet.group(item, group, scalar(value, name, where), where)
    return item


def names_in(every: Iterable[Fields]) -> list[str]:
    return list(dict.fromkeys(name for fields in every for name in fields))


class _Number(str):
    """A JSON number as it was typed, so that an id keeps its digits."""

    __slots__ = ()


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and not isinstance(value, _Number)


def _unique(pairs: list[tuple[str, Any]]) -> Fields:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise BadInput(quoted(next(name for name, _ in pairs if fields.pop(name, fields) is fields)))
    return fields


def _values(text: str) -> Iterator[tuple[str, Any]]:
    decoder = json.JSONDecoder(
        object_pairs_hook=_unique, parse_int=_Number, parse_float=_Number, parse_constant=lambda _: None
    )
    line, start, end = 1, 0, 0
    for _ in range(MAX_ROWS + 1):
        space = SPACE.match(text, end)
        position = space.end() if space else end
        if position == len(text):
            return
        line, start = line + text.count("\n", start, position), position
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise BadInput(
                f"Line {error.lineno}: this is not valid JSON ({error.msg.removesuffix(' at')} "
                f"at character {error.colno}). Mend it, or export the file again."
            ) from None
        except RecursionError:
            raise BadInput(f"Line {line}: the JSON is {TOO_DEEP}") from None
        except BadInput as name:
            raise BadInput(f"From line {line}: one record has two fields named {name}. Keep one.") from None
        yield f"Line {line}", value


def _list_in(value: Any) -> list[Any] | None:
    if isinstance(value, list):
        return value
    if not isinstance(value, dict):
        return None
    lists = [name for name, inner in value.items() if isinstance(inner, list)]
    rest = [name for name in value if name not in lists]
    if len(lists) == 1 and not recognised(rest, ()):
        inner = value[lists[0]]
        if role_of(lists[0]) == "text" or all(isinstance(member, dict) for member in inner):
            return inner
    return None
