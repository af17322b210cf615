from typing import Any, cast

from django import forms
from django.db.models import QuerySet

from accounts.forms import ReasonForm
from accounts.models import User
from annotation.models import Batch
from catalog.forms import GuidelineForm

MOST_RATERS = 20


def raters_field(fewest: int, help_text: str) -> forms.IntegerField:
    return forms.IntegerField(
        label="Linguists for each item",
        initial=2,
        min_value=fewest,
        max_value=MOST_RATERS,
        help_text=help_text,
    )


def id_field(required: bool = True) -> forms.IntegerField:
    return forms.IntegerField(required=required, min_value=0, max_value=2**62)


class RulingForm(forms.Form):
    gate = id_field()
    item = id_field()
    answer = forms.IntegerField()
    example = forms.BooleanField(required=False)
    why = forms.CharField(required=False, max_length=300)


class PlaceForm(forms.Form):
    """How many disagreements a lead has put off, or how many of their own rulings they have gone back."""

    skip = id_field(required=False)
    back = id_field(required=False)


class TurnForm(forms.Form):
    turn = id_field()


class SetAsideForm(ReasonForm):
    rater = forms.IntegerField()


class RoundForm(GuidelineForm):
    raters = raters_field(2, "Each labels blind, from scratch.")


class RelabelForm(forms.Form):
    raters = raters_field(2, "Each labels blind, from scratch.")


class ReviewForm(forms.Form):
    reviewer = id_field()
    size = forms.IntegerField(min_value=10, max_value=500)


class AssignForm(forms.Form):
    people: forms.ModelMultipleChoiceField[User] = forms.ModelMultipleChoiceField(
        None,
        label="Linguists",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="With none ticked, it goes to every linguist, later ones too.",
    )
    priority = forms.TypedChoiceField(
        choices=Batch.Priority.choices,
        coerce=int,
        help_text="Raters get higher priorities first, then older batches.",
    )
    masked = forms.TypedChoiceField(
        label="Names in the texts",
        choices=[(True, "Hidden, so that they sway nobody"), (False, "Shown")],
        coerce="True".__eq__,
    )

    def __init__(self, *, linguists: QuerySet[User], **options: Any) -> None:
        super().__init__(**options)
        cast(forms.ModelChoiceField, self.fields["people"]).queryset = linguists


class ReferenceForm(forms.Form):
    reference = forms.TypedChoiceField(
        coerce=int,
        required=False,
        empty_value=None,
        help_text="A batch that has passed the gate, such as a pilot with its disagreements ruled on.",
    )
    round_size = forms.IntegerField(
        label="Items in a calibration round",
        min_value=0,
        max_value=100,
        help_text="Each rater must pass one of up to three rounds before joining. 0 for none.",
    )
    pass_mark = forms.IntegerField(label="Pass mark, in percent", min_value=1, max_value=100)
    gold_every = forms.IntegerField(
        label="One gold item for this many others",
        min_value=0,
        max_value=1000,
        help_text="Gold items look like any other, and never enter kappa. 0 for none.",
    )

    def __init__(self, *, references: list[tuple[int, str]], **options: Any) -> None:
        super().__init__(**options)
        cast(forms.ChoiceField, self.fields["reference"]).choices = [("", "No reference"), *references]


class CloseForm(forms.Form):
    withdraw = forms.TypedChoiceField(
        label="What should happen?",
        choices=[
            (False, "Close it, and judge it on the labels that it has"),
            (True, "Withdraw it: use none of its labels, and free its items for another batch or upload"),
        ],
        coerce="True".__eq__,
        initial=False,
        widget=forms.RadioSelect,
    )
    reason = forms.CharField(
        max_length=2000, widget=forms.Textarea(attrs={"rows": 2}), help_text="It goes on the batch's record."
    )


class AdmitForm(ReasonForm):
    seat = id_field()


class PersonForm(forms.Form):
    """With a successor, the person's work moves. Without, `active` says whether they get any."""

    person = id_field()
    successor = id_field(required=False)
    active = forms.BooleanField(required=False)


class NoteForm(forms.Form):
    note = id_field()
    names = forms.CharField(required=False, max_length=2000)
