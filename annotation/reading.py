"""A file as one question reads it, for the upload page and the API alike."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from catalog.models import Question
from engine.errors import BadInput
from engine.formats import Preview, Sheet, preview
from engine.formats.cells import number
from engine.formats.columns import group_name
from engine.formats.spelling import listed
from engine.formats.suggesting import lacks_text, suggest_rows


def read(
    question: Question, data: bytes, name: str, columns: Mapping[str, str], *, as_rows: bool = False
) -> tuple[Preview, bool]:
    """What the file holds, and whether that rests on a guess at its features, which someone must confirm."""
    seen = preview(data, name, columns={} if as_rows else columns)
    if not (seen.columns and (as_rows or (not columns and lacks_text(seen.columns)))):
        return seen, False
    known = set(question.project.groupings.values_list("name", flat=True))
    return preview(data, name, columns=suggest_rows(seen.columns, known)), True


def numeric(answers: Iterable[str]) -> dict[str, float]:
    """Those that are numbers."""
    parsed = ((answer, number(answer)) for answer in answers)
    return {answer: found for answer, found in parsed if found is not None and not math.isnan(found)}


def bands(question: Question, sheet: Sheet, cuts: Sequence[float]) -> dict[str, str]:
    """The question's answer for each number among the file's. A cut is the lowest number of its answer."""
    from engine.groups import band

    if question.kind == Question.Kind.UNORDERED:
        raise BadInput(f"The answers to {question} have no order, so numbers cannot be cut into them.")
    given = list(numeric({vote.answer for vote in (*sheet.votes, *sheet.rulings)}))
    banded = band(given, cuts, question.answers, column="the label")
    return {value: answer or "" for value, answer in zip(given, banded, strict=True)}


def with_sources(sheet: Sheet, sources: Mapping[str, str]) -> Sheet:
    """The sheet, with what its uploader says of each group: self-reported or perceived."""
    named = {group_name(column): source for column, source in sources.items()}
    if unknown := sorted({*named} - {*sheet.groups}):
        raise BadInput(f"The file has no group {listed(unknown)}. Its groups are: {listed(sheet.groups)}.")
    return replace(sheet, sources=sheet.sources | named)
