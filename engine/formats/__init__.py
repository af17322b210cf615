"""The one reader for uploaded files and files named on the command line, and the writers of exports."""

from engine.formats.columns import ROLES
from engine.formats.formulas import as_text
from engine.formats.limits import MAX_BYTES, MAX_NAME, MAX_ROWS, MAX_TEXT
from engine.formats.mapping import renamed
from engine.formats.reader import preview, read_sheet
from engine.formats.sheet import Column, Entry, Part, Preview, Sheet, Vote
from engine.formats.spelling import fold
from engine.formats.writing import FORMATS

__all__ = [
    "FORMATS",
    "MAX_BYTES",
    "MAX_NAME",
    "MAX_ROWS",
    "MAX_TEXT",
    "ROLES",
    "Column",
    "Entry",
    "Part",
    "Preview",
    "Sheet",
    "Vote",
    "as_text",
    "fold",
    "preview",
    "read_sheet",
    "renamed",
]
