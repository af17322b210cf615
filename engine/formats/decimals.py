"""Numbers as different countries write them: 1234,5 and 1.234,5 and 1,234.5 are one number."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache

from engine.errors import BadInput
from engine.formats.cells import cell, mostly_numbers
from engine.formats.notes import Notes
from engine.formats.spelling import quoted

Rows = Iterator[tuple[str, list[str]]]
# By decimal mark. The other mark, a space or an apostrophe may stand between thousands.
STYLES = {
    mark: re.compile(
        rf"([-+\u2212]?)([1-9]\d{{0,2}}(?:[{other} '\u2019]\d{{3}})+|\d+)(?:[{mark}](\d+))?(e[+-]?\d+)?",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}
THOUSANDS = r"\.\d{3}"


def may_need_reading(text: str, delimiter: str) -> bool:
    """A quick look for a cell that ends like such a number, so that other files are read only once."""
    end = rf'(?:["{delimiter}\n]|\Z)'
    comma_end = '"' if delimiter == "," else end
    patterns = (
        rf",(?<=\d,)\d[\d.eE+-]* *{comma_end}",
        rf"\d{{3}}(?<=\d[ '\u2019\xa0\u202f]\d{{3}})(?:\.\d+)? *{end}",
        rf"\.\d{{3}}{'' if delimiter == ';' else THOUSANDS} *{end}",
    )
    return any(re.search(pattern, text) for pattern in patterns)


@lru_cache(maxsize=8192)
def _readings(value: str) -> dict[str, str]:
    """The plain number that `value` is, under each decimal mark by which it is one."""
    found = {}
    # Not folded, which would take 1.000 for 1.
    text = " ".join(value.lower().split())
    for mark, style in STYLES.items():
        if match := style.fullmatch(text):
            sign, whole, fraction, exponent = match.groups("")
            found[mark] = sign + re.sub(r"\D", "", whole) + (fraction and f".{fraction}") + exponent
    return found


def _shown_marks(values: Iterable[str]) -> set[str]:
    return {mark for value in values if len(found := _readings(value)) == 1 for mark in found}


def plain_numbers(
    rows: Callable[[Notes], Rows], columns: Collection[int], delimiter: str, notes: Notes
) -> Rows:
    """The rows, with plain numbers in those of `columns` that are of numbers.

    1,234 and 1.234 can be read two ways. Their column's other numbers decide. In a file with semicolons,
    which a spreadsheet writes where the comma is decimal, so do the other columns. Elsewhere, what stays
    undecided is left as it is: a point is then decimal, and a comma is refused with its row.
    """
    uses: dict[int, Counter[str]] = {at: Counter() for at in columns}
    for _, row in rows(Notes()):
        for at, counts in uses.items():
            counts[row[at]] += 1
    marks = {at: _shown_marks(counts) for at, counts in uses.items() if _of_numbers(counts)}
    if delimiter == ";":
        anywhere = set[str]().union(*marks.values())
        for at, shown in marks.items():
            marks[at] = shown or anywhere or {_usual_mark(uses[at])}
    return _rewritten(rows(notes), marks, notes)


def _usual_mark(values: Collection[str]) -> str:
    """For a column of a file with semicolons, in which no number shows the decimal mark."""
    if any("," in value for value in values):
        return ","
    pointed = [value for value in values if len(set(_readings(value).values())) > 1]
    # Three decimals throughout would be a fixed format. Beside 950, 1.234 may well be thousands.
    if pointed and any(value.strip().isdecimal() for value in values):
        raise BadInput(
            f"The file has semicolons, so the point in {quoted(pointed[0])} could mark decimals or "
            "thousands. Save it with no thousands separator, with decimal commas, or as .xlsx."
        )
    return "."


def _of_numbers(counts: Counter[str]) -> bool:
    folded: Counter[str] = Counter()
    for value, count in counts.items():
        folded[cell(next(iter(_readings(value).values()), value))] += count
    return mostly_numbers(folded)


def _rewritten(rows: Rows, marks: dict[int, set[str]], notes: Notes) -> Rows:
    warned = set()
    for where, row in rows:
        for at, shown in marks.items():
            found = _readings(row[at])
            if len(plain := set(found.values())) == 1:
                [row[at]] = plain
            elif plain and len(shown) == 1:
                typed, row[at] = row[at], found[min(shown)]
                if typed != row[at] and at not in warned:
                    warned.add(at)
                    notes.warn(f"Going by the rest of the file, {quoted(typed)} is {row[at]}.", where)
        yield where, row
