"""The one reader for uploaded files and files named on the command line."""

from engine.formats.formulas import as_text
from engine.formats.limits import MAX_BYTES, MAX_NAME, MAX_ROWS, MAX_TEXT
from engine.formats.reader import read_sheet
from engine.formats.sheet import Entry, Sheet, Vote
from engine.formats.spelling import fold

__all__ = [
    "MAX_BYTES",
    "MAX_NAME",
    "MAX_ROWS",
    "MAX_TEXT",
    "Entry",
    "Sheet",
    "Vote",
    "as_text",
    "fold",
    "read_sheet",
]
