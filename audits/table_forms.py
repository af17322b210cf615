"""The two steps of uploading a table of predictions."""

from typing import TYPE_CHECKING, Any

from django import forms

from audits.actions.observed import SOURCES
from engine.formats.cells import number
from engine.formats.rows import written

if TYPE_CHECKING:
    from engine.groups.predictions import Guess


class TableFileForm(forms.Form):
    file = forms.FileField(
        label="Table of predictions",
        max_length=255,
        help_text="CSV, TSV or xlsx, with a row for each case: the right answer, the model's answer, and one "
        "or more groups. You choose the columns next.",
    )


def parse_cuts(text: str) -> list[float]:
    cuts = [number(part) for part in text.split(",")]
    if None in cuts:
        raise forms.ValidationError("Give numbers with commas between them, such as 35 or 25, 45.")
    return [cut for cut in cuts if cut is not None]


class ColumnsForm(forms.Form):
    staged = forms.CharField(widget=forms.HiddenInput)
    name = forms.CharField(
        label="Which model made these predictions?",
        max_length=100,
        help_text="Use the same name after a repair. A later table with parity resolves its findings.",
    )
    truth = forms.ChoiceField(label="Column of right answers")
    prediction = forms.ChoiceField(label="Column of the model’s answers")
    order = forms.CharField(
        label="Levels, lowest first",
        required=False,
        max_length=5000,
        widget=forms.Textarea(attrs={"rows": 3}),
        help_text="One a line, such as low, medium and high, or no and yes.",
    )
    selected_from = forms.CharField(
        label="Selected means this level or above",
        required=False,
        max_length=200,
        help_text="For selection rates and impact ratios. The top level, if empty.",
    )

    def __init__(self, *, columns: list[str], guess: Guess, **options: Any) -> None:
        super().__init__(**options)
        for name in ("truth", "prediction"):
            self.fields[name].choices = [("", "Choose…"), *zip(columns, columns, strict=True)]  # type: ignore[attr-defined]
        self.guess = guess
        sources = [("", "Choose…"), *((source.value, source.label.capitalize()) for source in SOURCES)]
        for at, (column, cuts) in enumerate(guess.candidates.items()):
            self.fields[f"use-{at}"] = forms.BooleanField(
                label=column, required=False, initial=column in guess.groups
            )
            self.fields[f"source-{at}"] = forms.ChoiceField(
                label=f"Source of {column}", choices=sources, required=False
            )
            if cuts is not None:
                self.fields[f"cuts-{at}"] = forms.CharField(
                    label=f"Cut {column} into bands at",
                    required=False,
                    max_length=200,
                    initial=", ".join(map(written, cuts)),
                    help_text="Such as 35, or 25, 45. If empty, each number is a group.",
                )

    def groups(self) -> list[dict[str, Any]]:
        """Each column that could hold groups, with its fields."""
        return [
            {"column": column}
            | {key: self[name] for key in ("use", "source", "cuts") if (name := f"{key}-{at}") in self.fields}
            for at, column in enumerate(self.guess.candidates)
        ]

    def clean(self) -> dict[str, Any]:
        given, sources, cuts = self.cleaned_data, {}, {}
        for at, column in enumerate(self.guess.candidates):
            use, source, text = (given.pop(f"{key}-{at}", "") for key in ("use", "source", "cuts"))
            if not use:
                continue
            sources[column] = source
            if not source:
                self.add_error(
                    f"source-{at}", "Say whether people gave this themselves, or others judged it."
                )
            try:
                cuts[column] = parse_cuts(text) if text else []
            except forms.ValidationError as error:
                self.add_error(f"cuts-{at}", error)
        order = [line.strip() for line in given.get("order", "").splitlines() if line.strip()]
        if len(order) == 1:
            order = [level.strip() for level in order[0].split(",")]
        return given | {"sources": sources, "cuts": cuts, "order": order}
