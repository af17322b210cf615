from django import forms

from accounts.forms import ReasonForm
from catalog.forms import GuidelineForm

MOST_RATERS = 20


def raters_field(fewest: int, help_text: str) -> forms.IntegerField:
    return forms.IntegerField(
        label="Linguists for each text",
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


class SetAsideForm(ReasonForm):
    rater = forms.IntegerField()


class RoundForm(GuidelineForm):
    raters = raters_field(2, "Each labels blind, from scratch.")
