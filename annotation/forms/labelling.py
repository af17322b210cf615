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


class AnswerForm(forms.Form):
    gate = forms.IntegerField(min_value=0, max_value=2**62)
    item = forms.IntegerField(min_value=0, max_value=2**62)
    answer = forms.IntegerField()
    guideline = forms.IntegerField(required=False, min_value=0, max_value=2**30)


class SetAsideForm(ReasonForm):
    rater = forms.IntegerField()


class RoundForm(GuidelineForm):
    raters = raters_field(2, "Each labels blind, from scratch.")
