"""Bytes become text as UTF-8, or as UTF-16 after its byte-order mark. Anything else is refused."""

import re
from typing import Literal

import webencodings

from engine.errors import BadInput
from engine.formats.limits import MAX_LINES

WORKBOOK = (
    "This is an office document that cannot be read, or a workbook with a password. "
    'Save it as .xlsx or "CSV UTF-8", with no password.'
)
BINARY = (b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b", b"PAR1\x15", b"SQLite format 3\0")
QUOTED_CELL = re.compile(r'(?m)(?:^|(?<=[,;\t|]))"(?:[^"]++|"")*+"?')

Unit = Literal["Row", "Line"]


def decode(data: bytes, unit: Unit) -> str:
    """The file's text, with "\\n" at the end of each line."""
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise BadInput(WORKBOOK)
    if data.startswith(BINARY):
        raise BadInput("This is a binary file, not text. Use xlsx, or CSV, JSON or plain lines in UTF-8.")
    try:
        text = newlines(webencodings.decode(data, "utf-8", errors="strict")[0])
    except UnicodeDecodeError as error:
        where = _place(newlines(error.object[: error.start].decode(error.encoding)), unit)
        raise BadInput(
            f'{where}: this is not UTF-8 text. Save the file as UTF-8 (in Excel, "CSV UTF-8").'
        ) from None
    if (position := text.find("\0")) >= 0:
        raise BadInput(
            f"{_place(text[:position], unit)}: there is a NUL character, so the file is binary or is not "
            "UTF-8. Remove the character, or save the file as UTF-8."
        )
    if text.count("\n") > MAX_LINES:
        raise BadInput(f"The file has more than {MAX_LINES:,} lines. Remove the blank ones, or split it.")
    # Files joined end to end keep each one's byte-order mark.
    return text.replace("\n\ufeff", "\n")


def newlines(text: str) -> str:
    # A program that writes CRLF through a Windows text file doubles the CR.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _place(before: str, unit: Unit) -> str:
    # In a spreadsheet, a line break inside a quoted cell starts no new row.
    breaks = (QUOTED_CELL.sub("", before) if unit == "Row" else before).count("\n")
    return f"{unit} {breaks + 1}"
