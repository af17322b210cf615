from typing import Any

from django import forms
from django.db.models import BigIntegerField, OuterRef, Subquery

from annotation.actions.building import MOST_TEXTS, Method
from annotation.forms.files import other_questions
from annotation.forms.labelling import raters_field
from annotation.models import Attempt, Gate
from annotation.queries.browsing import PAGE, Search, State, View
from annotation.queries.history import TOO_LITTLE
from annotation.queries.raters import distinct_names
from catalog.models import Purpose, Question

MENUS = ("answer", "rater", "state", "gate")


class Ids(forms.Field):
    widget = forms.MultipleHiddenInput

    def clean(self, value: Any) -> tuple[int, ...]:
        one = forms.IntegerField(min_value=0, max_value=BigIntegerField.MAX_BIGINT)
        return tuple(map(one.clean, value or ()))


def _pick(label: str) -> forms.TypedChoiceField:
    return forms.TypedChoiceField(label=label, coerce=int, empty_value=None, required=False)


class SearchForm(forms.Form):
    text = forms.CharField(label="Words", required=False, max_length=200, widget=forms.SearchInput)
    answer = _pick("Answer")
    rater = _pick("Rater")
    state = forms.ChoiceField(label="State", choices=[("", "Any"), *State.choices], required=False)
    gate = _pick("Batch")
    disagreement = forms.BooleanField(label="Raters disagree", required=False)
    items = Ids(required=False)
    after = forms.IntegerField(required=False, min_value=0, max_value=BigIntegerField.MAX_BIGINT)

    def __init__(self, view: View, data: Any) -> None:
        super().__init__(data, label_suffix="")
        raters = sorted(distinct_names(view.project).items(), key=lambda rater: rater[1])
        gates = [(pk, str(gate)[:60]) for pk, gate in reversed(view.gates.items())]
        for name, choices in (("answer", view.question.choices), ("rater", raters), ("gate", gates)):
            self.fields[name].choices = [("", "Any"), *choices]  # type: ignore[attr-defined]

    def clean_items(self) -> tuple[int, ...]:
        if len(items := self.cleaned_data["items"]) > 10 * PAGE:
            raise forms.ValidationError(f"Tick at most {10 * PAGE} texts, or act on the whole search.")
        return items

    @property
    def search(self) -> Search:
        return Search(**{name: self.cleaned_data[name] for name in Search._fields})

    def menus(self) -> list[tuple[forms.BoundField, str, list[tuple[str, str]]]]:
        """Each field that is picked from a list, with its value and its options."""
        fields: list[Any] = [self[name] for name in MENUS]
        return [(f, f.value(), [(str(value), name) for value, name in f.field.choices]) for f in fields]

    def in_words(self) -> list[str]:
        """The parts of a valid search, as a person would read them."""
        search, parts = self.search, []
        for name in MENUS:
            field = self.fields[name]
            if (value := getattr(search, name)) not in (None, ""):
                parts.append(f"{field.label}: {dict(field.choices)[value]}")  # type: ignore[attr-defined]
        words = [f"Words: {search.text}"] if search.text else []
        ticked = [f"{len(search.items)} ticked"] if search.items else []
        return [*words, *parts, *["Raters disagree"] * search.disagreement, *ticked]


class BuildForm(forms.Form):
    method = forms.ChoiceField(
        label="Which of them?", choices=Method.choices, initial=Method.RANDOM, widget=forms.RadioSelect
    )
    version: forms.Field = forms.ModelChoiceField(
        None,
        label="Model",
        empty_label=None,
        required=False,
        help_text="It ranks the texts, unless they are drawn at random.",
    )
    size = forms.IntegerField(label="How many texts, at most?", min_value=1, max_value=MOST_TEXTS)
    raters = raters_field(1, "With one, the labels can only train a trial.")
    again = forms.BooleanField(
        label="Include texts that already have labels",
        required=False,
        help_text="Those who can read the earlier labels will not be among its raters.",
    )
    name = forms.CharField(required=False, max_length=300, help_text="Optional. Its raters never see it.")

    def __init__(self, *args: Any, question: Question, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["size"].help_text = f"The gate needs at least {question.project.min_items}."
        versions = question.versions.order_by("-pk")
        if versions.exists():
            self.fields["version"].queryset = versions  # type: ignore[attr-defined]
        else:
            del self.fields["version"], self.fields["method"]
        self.fields |= other_questions(question)
        shut = question.gates.filter(state=Gate.State.SHUT, batch__purpose=Purpose.TRAINING)
        last = Attempt.objects.filter(gate=OuterRef("pk")).order_by("-pk")[:1].values("pk")
        lacking = Attempt.objects.filter(gate__in=shut, agreement__cause__in=TOO_LITTLE)
        wanting = shut.alias(last=Subquery(last)).filter(
            last__in=lacking.values("pk"), batch__next_round=None
        )
        if wanting.exists():
            self.fields["into"] = forms.ModelChoiceField(
                wanting.select_related("batch"),
                label="Add them to",
                empty_label="A new batch",
                required=False,
                help_text="These are shut for want of texts. Each keeps its name, raters and questions.",
            )
