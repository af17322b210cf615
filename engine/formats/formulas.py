"""Keeps text in a CSV file from running as a spreadsheet formula, in a way that reading undoes."""

import re

# Apostrophes already there are counted in, so that every value comes back as it was.
FORMULA = re.compile(r"'*\s*[=+\-@]")
NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
GUARD = re.compile(r"'\s*[=+\-@]")


def as_text(value: str) -> str:
    """`value` behind an apostrophe, if a spreadsheet would otherwise run it."""
    return f"'{value}" if FORMULA.match(value) and not NUMBER.fullmatch(value) else value


def as_typed(cell: str) -> str:
    """Undo `as_text`."""
    return cell[1:] if cell.startswith("'") and as_text(cell[1:]) == cell else cell
