"""Evenhand's own export: a row for each label and ruling, and one for each item that has neither."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from engine.errors import BadInput
from engine.formats.builder import Builder
from engine.formats.columns import FEATURES, group_of, plain, sources_in
from engine.formats.records import Fields, Record, scalar
from engine.formats.rows import Features
from engine.formats.sheet import NOT_PEOPLE, Part, Spans
from engine.formats.spelling import check, fold, listed, quoted

COLUMNS = (
    *("item", "text", "rater", "label", "origin", "record", "spans", "guideline", "time"),
    *("batch", "batch_name", "batch_purpose", "gate", "purpose", "template"),
)
# Only the export of a project that has more than texts says of what kind each item is.
KIND, KINDS = "kind", ("text", "row", "recording")
ORIGINS = ("person", "import", *NOT_PEOPLE)
SET_ASIDE = "set aside"
RECORDS = ("label", SET_ASIDE, "ruling", "item")
PURPOSES = ("training", "gold", "audit")
_folded = lru_cache(maxsize=64)(fold)
SPAN = re.compile(r"(\d{1,5}) to (\d{1,5})")


def is_export(names: Iterable[str]) -> bool:
    return {"text", "rater", "label", "origin", "record"} <= set(map(plain, names))


def spans_as_text(spans: Iterable[Sequence[int]]) -> str:
    """Such as "6 to 9; 12 to 15", which no spreadsheet takes for a date."""
    return "; ".join(f"{start} to {end}" for start, end in spans)


def read_export(sheet: Builder, names: Sequence[str], records: Iterable[Record]) -> None:
    known = {plain(column): column for column in (*COLUMNS, KIND)}
    columns = {name: known[plain(name)] for name in names if plain(name) in known}
    groups = {name: group for name in names if (group := group_of(name))}
    sheet.sources |= sources_in(groups)
    parts = {name: name.partition(":") for name in names}
    typed = {name: (rest, kind) for name, (kind, _, rest) in parts.items() if kind in FEATURES and rest}
    features = Features(typed)
    for where, fields in records:
        row = dict.fromkeys((*COLUMNS, KIND), "")
        row.update((columns[n], scalar(value, n, where)) for n, value in fields.items() if n in columns)
        id, purpose = row["item"] or None, _one_of(PURPOSES, row, "purpose", where)
        kind = _one_of(KINDS, row, KIND, where)
        sheet.recordings |= kind == "recording"
        # Files that were uploaded apart may share ids, so here the content tells items apart too.
        if kind == "row":
            values = features.read({name: scalar(fields.get(name), name, where) for name in typed}, where)
            item = sheet.row(id, values, where, purpose, ids_repeat=True)
        else:
            item = sheet.item(id, row["template"] or row["text"], where, purpose=purpose, ids_repeat=True)
        for name, group in groups.items():
            sheet.group(item, group, scalar(fields.get(name), name, where), where)
        if row["label"]:
            _add_answer(sheet, item, row, where)


def _add_answer(sheet: Builder, item: int, row: Fields, where: str) -> None:
    record, state = _one_of(RECORDS, row, "record", where), _folded(row["gate"])
    if record == SET_ASIDE:
        sheet.warn(f"The labels of {quoted(row['rater'])} that a manager set aside were not read.", where)
        return
    if state == "withdrawn":
        sheet.warn("The labels of a withdrawn batch were not read.", where)
        return
    if state == "labelling":
        sheet.warn("A batch that was still being labelled is judged on the labels that it had.", where)
    if (part := row["batch"]) and part not in sheet.parts:
        check(row["batch_name"], "batch's name", where, 300)
        sheet.parts[part] = Part(row["batch_name"], _one_of(PURPOSES, row, "batch_purpose", where))
    if record == "ruling":
        sheet.ruling(item, "", row["label"], where, part)
        return
    if not row["rater"]:
        raise BadInput(f"{where}: there is an answer but no rater. Say who gave it.")
    origin = _one_of(ORIGINS, row, "origin", where)
    origin = origin if origin in NOT_PEOPLE else ""
    sheet.vote(item, row["rater"], row["label"], where, origin, _spans(row, where), part)


def _one_of(allowed: Sequence[str], row: Fields, column: str, where: str) -> str:
    if (value := _folded(row[column])) and value not in allowed:
        raise BadInput(f"{where}: the {column} is {quoted(row[column])}. It can be {listed(allowed)}.")
    return value


def _spans(row: Fields, where: str) -> Spans:
    spans = []
    for each in filter(None, map(str.strip, row["spans"].lower().split(";"))):
        found = SPAN.fullmatch(each)
        if not found or not int(found[1]) < int(found[2]) <= len(row["text"]):
            raise BadInput(f'{where}: {quoted(each)} is not a span of the text, such as "6 to 9".')
        spans.append((int(found[1]), int(found[2])))
    return tuple(spans)
