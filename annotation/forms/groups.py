from collections import Counter
from typing import Any

from django import forms

from accounts.models import Project
from accounts.permissions import Permission, people_who
from annotation import reading
from annotation.forms.labelling import raters_field
from annotation.queries.groups import FEWEST_RATERS
from catalog.models import Grouping
from engine.formats import MAX_NAME, fold
from engine.formats.rows import written

STATED = [
    (Grouping.Source.SELF_REPORTED, "Self-reported: each person said so"),
    (Grouping.Source.PERCEIVED, "Perceived: someone else judged it"),
]
# Django takes 1,000 fields in one request.
MOST_VALUES = 200


def _parts(text: str, separator: str = ",") -> list[str]:
    return [part.strip() for part in text.split(separator) if part.strip()]


class GroupFileForm(forms.Form):
    file = forms.FileField(max_length=255, help_text="Excel, CSV, TSV or JSON, with a row for each item.")
    source = forms.ChoiceField(
        label="Where did these groups come from?", choices=STATED, widget=forms.RadioSelect
    )
    id_column = forms.CharField(
        label="Column of ids",
        required=False,
        max_length=200,
        help_text="Not needed if it is named id or item.",
    )
    columns = forms.CharField(
        label="Columns of groups",
        required=False,
        max_length=2_000,
        help_text="With commas between them. Left empty, it is every other column.",
    )
    batch: forms.Field = forms.ModelChoiceField(
        None,
        label="Items of",
        required=False,
        empty_label="The whole project",
        help_text="Choose a batch if several files used the same ids.",
    )
    replace = forms.BooleanField(label="Replace the groups that differ", required=False)

    def __init__(self, *args: Any, project: Project, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["batch"].queryset = project.batches.order_by("-pk")  # type: ignore[attr-defined]

    def clean_columns(self) -> list[str]:
        return _parts(self.cleaned_data["columns"])


class PerceivedForm(forms.Form):
    name = forms.CharField(
        label="What is perceived?", max_length=80, help_text="Such as gender, race or age."
    )
    answers = forms.CharField(
        label="Its groups, one a line",
        required=False,
        max_length=2_000,
        widget=forms.Textarea({"rows": 5}),
        help_text='Add "Unknown", for raters who cannot tell. '
        "For a mean, list bands or numbers from the lowest up.",
    )
    question: forms.Field = forms.ModelChoiceField(
        None, label="Or take the answers of", required=False, empty_label="A new question"
    )
    combine = forms.ChoiceField(
        label="Combine several people's ratings by",
        choices=Grouping.Combine.choices,
        initial=Grouping.Combine.MODE,
        widget=forms.RadioSelect,
    )

    def __init__(self, *args: Any, project: Project, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        free = project.questions.filter(grouping=None, datasets=None, versions=None).order_by("name")
        self.fields["question"].queryset = free  # type: ignore[attr-defined]

    def clean_answers(self) -> list[str]:
        answers = _parts(self.cleaned_data["answers"], "\n")
        if any(len(answer) > MAX_NAME for answer in answers):
            raise forms.ValidationError(f"A group's name can have at most {MAX_NAME} characters.")
        return answers

    def clean(self) -> None:
        if "answers" in self.cleaned_data and bool(self.cleaned_data["answers"]) == bool(
            self.data.get("question")
        ):
            self.add_error("answers", "Either list its groups, or choose a question.")


class SendForm(forms.Form):
    raters = raters_field(FEWEST_RATERS, "An odd number makes ties rarer. A tied item's group is unknown.")
    people: forms.Field = forms.ModelMultipleChoiceField(
        None,
        label="Who rates it?",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Best, people who do not rate these items on other questions. With none ticked, everyone.",
    )

    def __init__(self, *args: Any, project: Project, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["raters"].label, self.fields["raters"].initial = "Raters for each item", 3
        people = people_who(Permission.LABEL, project).order_by("name")
        self.fields["people"].queryset = people  # type: ignore[attr-defined]


class CrossForm(forms.Form):
    parts: forms.Field = forms.ModelMultipleChoiceField(
        None, label="Cross", widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, *args: Any, project: Project, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["parts"].queryset = project.groupings.filter(crossing=[]).order_by("pk")  # type: ignore[attr-defined]


class GroupingForm(forms.Form):
    """`values` counts the grouping's values, or its bands once it is binned."""

    source = forms.ChoiceField(label="Where did it come from?", choices=STATED, widget=forms.RadioSelect)
    bins = forms.CharField(
        label="Cut its numbers at",
        required=False,
        max_length=200,
        help_text='35 makes "under 35" and "35 and over". Put commas between several cuts.',
    )
    others = forms.CharField(
        label="Call all the rest",
        required=False,
        max_length=MAX_NAME,
        help_text="For White and non-White, type White beside White, and Non-White here.",
    )
    used = forms.BooleanField(label="Use it in datasets and audits", required=False)

    def __init__(
        self, *args: Any, grouping: Grouping, values: Counter[str], numeric: bool, **kwargs: Any
    ) -> None:
        bins = ", ".join(map(written, grouping.bins))
        initial = {"source": grouping.source, "bins": bins, "others": grouping.others, "used": grouping.used}
        super().__init__(*args, **kwargs)
        self.initial = initial
        self.grouping, self.counts = grouping, values
        self.fields["source"].required = False
        has = {"source": grouping.imported, "bins": numeric or bins, "others": not grouping.crossing}
        for name in [name for name in has if not has[name]]:
            del self.fields[name]
        merged = {fold(old): new for old, new in grouping.merges.items()}
        self.values = {f"as-{value.encode().hex()}": value for value, _ in values.most_common(MOST_VALUES)}
        for name, value in self.values.items():
            self.fields[name] = forms.CharField(
                label=value, required=False, max_length=MAX_NAME, initial=merged.get(fold(value))
            )

    def rows(self) -> list[tuple[forms.BoundField, int]]:
        numbers = reading.numeric(self.values.values())
        order = sorted(self.values.items(), key=lambda each: (numbers.get(each[1], 0), each[1].casefold()))
        return [(self[name], self.counts[value]) for name, value in order]

    def clean_bins(self) -> list[float]:
        typed = _parts(self.cleaned_data["bins"])
        if len(cuts := reading.numeric(typed)) < len(typed):
            raise forms.ValidationError("Give different numbers with commas between them, such as 25, 35.")
        return list(cuts.values())

    def clean(self) -> dict[str, Any]:
        """The options of `change`. Merges of values that the page does not list are kept."""
        values = dict(self.cleaned_data)
        typed = {value: values.pop(name, "") for name, value in self.values.items()}
        listed = set(map(fold, typed))
        kept = {old: new for old, new in self.grouping.merges.items() if fold(old) not in listed}
        if values.get("bins", self.grouping.bins) != self.grouping.bins:
            # They named the old bands.
            kept, typed, values["others"] = {}, {}, ""
        return values | {"merges": kept | typed, "source": values.get("source") or None}
