"""Tells what kind of file this is, and hands it to the reader for that kind."""

import io
import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath

from engine.errors import BadInput
from engine.formats import archives, argilla, doccano, label_studio, own, prodigy, workbook
from engine.formats.builder import Builder
from engine.formats.decoding import decode
from engine.formats.delimited import DELIMITERS, find_header, read_delimited
from engine.formats.flat_json import read_records
from engine.formats.limits import MAX_BYTES, MAX_COLUMNS
from engine.formats.records import Record, names_in, parse
from engine.formats.sheet import Preview, Sheet
from engine.formats.spelling import listed
from engine.formats.table import Told

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
# Standard input has no name, and files are misnamed. No header of a table starts like this.
JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*+(?:\[\s*+)?\{\s*+"')


def read_sheet(
    data: bytes, name: str, *, raters: Sequence[str] = (), columns: Mapping[str, str] | None = None
) -> Sheet:
    """Read the items and labels in a file called `name`.

    `raters` names the columns of a file that has one for each rater. `columns` instead gives every column
    that is to be read one of ROLES. Anything bad or ambiguous raises BadInput, with its place and its cause.
    """
    return _read(Builder(), data, name, Told(raters, columns or {}))


def preview(data: bytes, name: str, *, columns: Mapping[str, str] | None = None) -> Preview:
    """What `read_sheet` makes of a file, with its columns even where it cannot be read as it stands."""
    builder = Builder()
    try:
        sheet = _read(builder, data, name, Told((), columns or {}))
    except BadInput as problem:
        return Preview(builder.columns, None, str(problem))
    return Preview(builder.columns, sheet)


def _read(sheet: Builder, data: bytes, name: str, told: Told) -> Sheet:
    if len(data) > MAX_BYTES:
        raise BadInput(f"The file is larger than the limit of {MAX_BYTES >> 20} MB. Split it.")
    path = PurePath(name.lower())
    if data.startswith(archives.SIGNATURES) and workbook.is_workbook(data):
        _read_workbook(sheet, data, told)
    elif data.startswith(archives.SIGNATURES):
        doccano.read_archive(sheet, data)
        if told:
            raise BadInput("A doccano ZIP has a file for each rater, so it has no raters' columns to name.")
    elif path.suffix in JSON_SUFFIXES or JSON_START.match(data):
        if records := parse(decode(data, "Line")):
            _read_json(sheet, records, told)
        if path.name == doccano.EVERYONE:
            sheet.warn(doccano.NO_RATERS)
    elif path.suffix == ".txt" and not told:
        _read_lines(sheet, decode(data, "Line"))
    else:
        text = decode(data, "Row")
        # A header of one column shows no delimiter, so the first of these stands.
        delimiters = "\t,;|" if path.suffix in (".tsv", ".tab") else DELIMITERS
        if header := find_header(text, told.names, delimiters):
            read_delimited(sheet, text, header, told)
        elif text.strip(DELIMITERS + '" \n'):
            raise BadInput("Row 1: there is no header, or a quote in it is never closed.")
    return sheet.finish()


def _read_workbook(sheet: Builder, data: bytes, told: Told) -> None:
    tabs = workbook.tabs(data)
    headers = {name: header for name, text in tabs.items() if (header := find_header(text, told.names, ","))}
    most = max((min(header.known, 2) for header in headers.values()), default=0)
    fitting = [name for name, header in headers.items() if min(header.known, 2) == most]
    if len(fitting) > 1:
        raise BadInput(
            f"More than one tab could hold the texts: {listed(fitting)}. "
            "Hide the others, or save each as a file of its own."
        )
    if others := [name for name in headers if name not in fitting]:
        sheet.warn(f"These tabs were not read: {listed(others)}.")
    for name in fitting:
        read_delimited(sheet, tabs[name], headers[name], told, guarded=False)


def _read_lines(sheet: Builder, text: str) -> None:
    # Spreadsheets save tab-separated tables as .txt.
    header = find_header(text, ())
    if header and header.known > 1 and (header.row == 1 or header.delimiter == "\t"):
        read_delimited(sheet, text, header, Told())
        return
    for number, line in enumerate(io.StringIO(text), 1):
        if line := line.strip():
            sheet.item(None, line, f"Line {number}")


def _read_json(sheet: Builder, records: list[Record], told: Told) -> None:
    where, first = records[0]
    names = names_in(fields for _, fields in records)
    if len(names) > MAX_COLUMNS:
        raise BadInput(f"{where}: records may have at most {MAX_COLUMNS:,} different fields.")
    if told:
        read_records(sheet, records, told)
    elif own.is_export(names):
        own.read_export(sheet, names, records)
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
        read_records(sheet, records, told)
