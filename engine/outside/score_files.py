"""A model that Evenhand cannot call: texts go out in a file, and their scores come back in one."""

import csv
import io
from collections.abc import Iterable, Sequence

from engine.errors import BadInput
from engine.formats import as_text
from engine.formats.formulas import as_typed
from engine.formats.grid import read_grid
from engine.outside.resuming import text_id
from engine.outside.scores import as_score


def score_columns(answers: Sequence[str]) -> list[str]:
    return ["score"] if len(answers) == 2 else [f"score:{answer}" for answer in answers]


def write_variants(texts: Iterable[str], answers: Sequence[str]) -> bytes:
    """Sorted by hash, so that the order says nothing of a text's answer or purpose."""
    file, columns = io.StringIO(), score_columns(answers)
    rows = sorted([text_id(text), as_text(text), *[""] * len(columns)] for text in set(texts))
    csv.writer(file).writerows([["id", "text", *columns], *rows])
    return file.getvalue().encode("utf-8-sig")


def read_scores(data: bytes, texts: Iterable[str], answers: Sequence[str]) -> dict[str, list[float]]:
    """The scores of all of `texts`, by id. A file that lacks any is refused."""
    wanted, columns = {text_id(text) for text in texts}, score_columns(answers)
    grid = read_grid(data, columns)
    grid.name("id", "text")
    scores: dict[str, list[float]] = {}
    for where, (id, text, *cells) in grid.rows(grid.find("id"), grid.find("text"), *map(grid.name, columns)):
        # A workbook keeps the quote that guards a text from being read as a formula.
        if key := next((key for key in (id, text_id(text), text_id(as_typed(text))) if key in wanted), None):
            given = [_number(cell, f"{where}: the {name}") for name, cell in zip(columns, cells, strict=True)]
            given = [1 - given[0], given[0]] if len(given) == 1 else given
            if scores.setdefault(key, given) != given:
                raise BadInput(f"{where}: this text has a different score in an earlier row. Keep one.")
    if missing := sorted(wanted - scores.keys()):
        raise BadInput(
            f"The file has no score for {len(missing):,} of the {len(wanted):,} texts, such as {missing[0]}. "
            "If the suite or the gold set has changed, download the texts again."
        )
    return scores


def _number(cell: str, where: str) -> float:
    try:
        # A score is at most 1, so its comma can only be a decimal one.
        number = float(cell.replace(",", "."))
    except ValueError:
        raise BadInput(f"{where} is {'not a number' if cell else 'empty'}. Give one from 0 to 1.") from None
    return as_score(number, where)
