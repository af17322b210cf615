"""Tells what kind of file this is, and hands it to the reader for that kind."""

import io
import re
from collections.abc import Sequence
from pathlib import PurePath

from engine.errors import BadInput
from engine.formats import argilla, doccano, label_studio, prodigy
from engine.formats.builder import Builder
from engine.formats.decoding import decode
from engine.formats.delimited import DELIMITERS, find_header, read_delimited
from engine.formats.flat_json import read_records
from engine.formats.limits import MAX_BYTES, MAX_COLUMNS
from engine.formats.records import Record, names_in, parse
from engine.formats.sheet import Sheet

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
# Standard input has no name, and files are misnamed. No header of a table starts like this.
JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*+(?:\[\s*+)?\{\s*+"')


def read_sheet(data: bytes, name: str, *, raters: Sequence[str] = ()) -> Sheet:
    """Read the items and labels in a file called `name`.

    `raters` names the columns of a file that has one for each rater. Anything bad or ambiguous raises
    BadInput, with its place and its cause.
    """
    if len(data) > MAX_BYTES:
        raise BadInput(f"The file is larger than the limit of {MAX_BYTES >> 20} MB. Split it.")
    sheet, path = Builder(), PurePath(name.lower())
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        doccano.read_archive(sheet, data)
        if raters:
            raise BadInput("A doccano ZIP has a file for each rater, so it has no raters' columns to name.")
    elif path.suffix in JSON_SUFFIXES or JSON_START.match(data):
        if records := parse(decode(data, "Line")):
            _read_json(sheet, records, raters)
        if path.name == doccano.EVERYONE:
            sheet.warn(doccano.NO_RATERS)
    elif path.suffix == ".txt" and not raters:
        _read_lines(sheet, decode(data, "Line"))
    else:
        text = decode(data, "Row")
        # A header of one column shows no delimiter, so the first of these stands.
        delimiters = "\t,;|" if path.suffix in (".tsv", ".tab") else DELIMITERS
        if header := find_header(text, raters, delimiters):
            read_delimited(sheet, text, header, raters)
        elif text.strip(DELIMITERS + '" \n'):
            raise BadInput("Row 1: there is no header, or a quote in it is never closed.")
    return sheet.finish()


def _read_lines(sheet: Builder, text: str) -> None:
    # Spreadsheets save tab-separated tables as .txt.
    header = find_header(text, ())
    if header and header.known > 1 and (header.row == 1 or header.delimiter == "\t"):
        read_delimited(sheet, text, header, ())
        return
    for number, line in enumerate(io.StringIO(text), 1):
        if line := line.strip():
            sheet.item(None, line, f"Line {number}")


def _read_json(sheet: Builder, records: list[Record], raters: Sequence[str]) -> None:
    where, first = records[0]
    names = names_in(fields for _, fields in records)
    if len(names) > MAX_COLUMNS:
        raise BadInput(f"{where}: records may have at most {MAX_COLUMNS:,} different fields.")
    if raters:
        read_records(sheet, records, raters)
    elif label_studio.is_task(first):
        label_studio.read_tasks(sheet, records)
    elif label_studio.is_flat(names):
        label_studio.read_flat(sheet, names, records, where)
    elif argilla.is_nested(first):
        argilla.read_nested(sheet, records)
    elif argilla.is_flat(names):
        argilla.read_flat(sheet, records)
    elif prodigy.is_task(first):
        prodigy.read_tasks(sheet, records)
    else:
        read_records(sheet, records, ())
