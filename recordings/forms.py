from typing import Any

from django import forms
from django.db.models import QuerySet

from annotation.forms.files import UploadForm, other_questions
from annotation.forms.labelling import id_field, raters_field
from annotation.models import Gate
from catalog.models import Purpose, Question
from engine.recordings.container import ACCEPTED, SUFFIXES
from engine.recordings.limits import MAX_BYTES, MAX_SECONDS
from engine.recordings.words import MAX_CHARACTERS
from recordings.actions.adding import SOURCES
from recordings.attributes import LONGEST_CONSENT, OTHER_COLUMNS
from recordings.models import Arrival

LIMITS = f"{ACCEPTED}, up to {MAX_SECONDS // 60} minutes and {MAX_BYTES >> 20:,} MB"
PICKER = {"accept": ",".join(ending for endings in SUFFIXES.values() for ending in endings)}
CONSENT_HELP = "Why you may keep, rate and train on it, such as “Signed study consent form, version 3”."


class SeveralFiles(forms.FileInput):
    allow_multiple_selected = True


class RecordingsForm(forms.Form):
    """The view receives the files first, and `arrivals` are those that it then holds."""

    recordings = forms.Field(
        required=False, widget=SeveralFiles({**PICKER}), help_text=f"Choose one or many: {LIMITS} each."
    )
    arrivals = forms.ModelMultipleChoiceField(
        Arrival.objects.none(),
        required=False,
        error_messages={"invalid_choice": "Some files are no longer waiting. Choose them again."},
    )
    consent = forms.CharField(
        label="Consent basis",
        required=False,
        max_length=LONGEST_CONSENT,
        help_text=f"{CONSENT_HELP} It is recorded with each recording, unless the table gives another.",
    )
    table = forms.FileField(
        label="Table of attributes (optional)",
        required=False,
        help_text="Excel, CSV or TSV, with each file’s name and its groups, consent basis or ratings.",
    )
    source = forms.ChoiceField(
        label="Where do the table’s groups come from?",
        required=False,
        choices=zip(SOURCES, ["Self-reported by the speakers", "Perceived by other people"], strict=True),
        widget=forms.RadioSelect,
    )
    other_columns = forms.ChoiceField(
        label="Columns that are not recognised", choices=list(OTHER_COLUMNS.items()), initial="ask"
    )
    origin = UploadForm.base_fields["origin"]
    name = forms.CharField(
        label="Name of the batch (optional)", required=False, max_length=200, help_text="Raters never see it."
    )
    purpose = forms.ChoiceField(
        label="What are these recordings for?",
        choices=[
            (Purpose.TRAINING, "Training: the first freeze sets a gold set aside for you"),
            (Purpose.GOLD, "The gold set: for scoring models, never for training"),
        ],
        widget=forms.RadioSelect,
    )
    raters = raters_field(
        1, "For recordings that come without ratings. With one, they can only train a trial."
    )
    later = forms.BooleanField(label="Keep unrated recordings for later, out of any batch", required=False)

    def __init__(
        self, *args: Any, question: Question, waiting: QuerySet[Arrival], into: Gate | None, **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self.into = into
        self.fields["arrivals"].queryset = waiting  # type: ignore[attr-defined]
        self.fields["origin"].label = "If the table has ratings, who made them?"
        self.fields["raters"].label = "Raters for each recording"
        if into:
            del self.fields["name"], self.fields["purpose"], self.fields["raters"], self.fields["later"]
        else:
            self.fields |= other_questions(question)

    def clean(self) -> dict[str, Any]:
        """The table's file, and the options of `add`."""
        values = self.cleaned_data
        del values["recordings"]
        if not (values.get("arrivals") or values.get("table") or self.errors):
            self.add_error("recordings", "Choose one or more recordings.")
        if self.into:
            batch = self.into.batch
            return {**values, "into": self.into, "purpose": batch.purpose, "raters": batch.raters_needed}
        values["queue"] = not values.pop("later")
        return values


class TranscriptForm(forms.Form):
    transcript = forms.CharField(
        required=False,
        max_length=MAX_CHARACTERS,
        widget=forms.Textarea({"rows": 6, "dir": "auto"}),
        help_text="Type what was said, with each um and uh. Notes in [brackets] are not counted. "
        "If it is right already, save it as it is: that counts as a check.",
    )
    seen = id_field()


class AssessForm(forms.Form):
    file = forms.FileField(label="Recording", widget=forms.FileInput(PICKER), help_text=f"{LIMITS}.")
    keep = forms.BooleanField(label="Keep the recording in this project", required=False)
    consent = forms.CharField(
        label="Consent basis", required=False, max_length=LONGEST_CONSENT, help_text=CONSENT_HELP
    )
