"""The rubric's editor. Adding, moving and pasting rows post the grid back, and save nothing."""

from typing import Any

from django import forms
from django.http import QueryDict

from catalog.models import Question
from catalog.rubrics import LONGEST_CELL, LONGEST_NAME, MOST_DIMENSIONS, Dimension, is_blank

SPARE_ROWS = 3


class PasteForm(forms.Form):
    paste = forms.CharField(
        label="Cells copied from a spreadsheet",
        widget=forms.Textarea(attrs={"rows": 4}),
        required=False,
        strip=False,
        max_length=100_000,
    )


class RowForm(forms.Form):
    def __init__(self, *, question: Question, number: int, **kwargs: Any) -> None:
        super().__init__(prefix=str(number), **kwargs)
        cells = [("dimension", "Dimension", LONGEST_NAME)]
        cells += [(f"level-{index}", name, LONGEST_CELL) for index, name in question.choices]
        for key, label, longest in cells:
            attrs = {
                "rows": 4,
                "aria-label": f"{label}, row {number + 1}",
                "maxlength": longest,
                "dir": "auto",
            }
            self.fields[key] = forms.CharField(label=label, required=False, widget=forms.Textarea(attrs))


def row_forms(question: Question, rows: list[Dimension], *, more: bool) -> list[RowForm]:
    """A form for each row, and empty ones to write the next in."""
    rows = [row for row in rows if not is_blank(row)]
    values = [
        {"dimension": row["dimension"], **{f"level-{at}": cell for at, cell in enumerate(row["levels"])}}
        for row in rows
    ]
    values += [{}] * min(SPARE_ROWS if more or not rows else 1, MOST_DIMENSIONS - len(rows))
    return [RowForm(question=question, number=at, initial=each) for at, each in enumerate(values)]


def typed(question: Question, posted: QueryDict) -> list[Dimension]:
    """The grid as it was sent, after any press of a row's buttons."""
    rows: list[Dimension] = []
    for at in range(MOST_DIMENSIONS + 1):
        form = RowForm(data=posted, question=question, number=at)
        form.full_clean()
        cells = {name: form.cleaned_data.get(name, "") for name in form.fields}
        if posted.get("remove") != str(at):
            row = Dimension(dimension=cells.pop("dimension"), levels=[cells[key] for key in sorted(cells)])
            rows.insert(max(0, at - 1) if posted.get("up") == str(at) else at, row)
    return rows
