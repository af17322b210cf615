from typing import Any

from django import forms

from annotation.forms.labelling import raters_field
from annotation.models import Gate, Origin
from catalog.models import Purpose, Question
from engine.formats import MAX_BYTES


def other_questions(question: Question) -> dict[str, forms.Field]:
    """The field `also`, if the project has other questions."""
    others = question.project.questions.exclude(pk=question.pk).order_by("name")
    field = forms.ModelMultipleChoiceField(
        others,
        label="Also ask, in the same reading",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Each question has a gate of its own.",
    )
    return {"also": field} if others.exists() else {}


class UploadForm(forms.Form):
    staged = forms.CharField(required=False)
    file = forms.FileField(
        required=False,
        max_length=255,
        help_text=f"Excel, CSV, TSV, JSON, JSON Lines or plain lines, up to {MAX_BYTES // 2**20} MB.",
    )
    purpose = forms.ChoiceField(
        label="What are these texts for?",
        choices=[
            (Purpose.TRAINING, "Training: the first freeze sets a gold set and templates aside for you"),
            (Purpose.GOLD, "The gold set: for scoring models, never for training"),
            (Purpose.AUDIT, "Audit templates: sentences about one named person"),
        ],
        widget=forms.RadioSelect,
    )
    raters = raters_field(
        1, "For texts that come without labels. With one, the labels can only train a trial."
    )
    origin = forms.ChoiceField(
        label="If the file has labels, who made them?",
        choices=[
            (Origin.IMPORT, "People, each without seeing the others' labels"),
            (Origin.MODEL, "A model: its labels do not count towards agreement"),
        ],
        initial=Origin.IMPORT,
        widget=forms.RadioSelect,
    )
    later = forms.BooleanField(
        label="Keep unlabelled texts for later, and choose batches from them",
        required=False,
    )

    def __init__(self, *args: Any, question: Question, into: Gate | None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.into = into
        if into:
            del self.fields["purpose"], self.fields["raters"], self.fields["later"]
        else:
            self.fields |= other_questions(question)

    def for_rows(self) -> None:
        """Reword it for table rows, which cannot be templates."""
        if self.into:
            return
        self["purpose"].label = "What are these rows for?"
        self.fields["purpose"].choices = [  # type: ignore[attr-defined]
            (Purpose.TRAINING, "Training: the first freeze sets a gold set aside for you"),
            (Purpose.GOLD, "The gold set: for scoring and auditing models, never for training"),
        ]
        self["raters"].label = "Linguists for each row"
        self["raters"].help_text = self["raters"].help_text.replace("texts", "rows")
        self["later"].label = "Keep unlabelled rows for later, and choose batches from them"

    def clean(self) -> dict[str, Any]:
        """The file, and the options of `upload`."""
        values = self.cleaned_data
        if not (values.get("file") or values.get("staged") or self.has_error("file")):
            self.add_error("file", "Choose a file.")
        if self.into:
            batch = self.into.batch
            return {**values, "into": self.into, "purpose": batch.purpose, "raters": batch.raters_needed}
        values["queue"] = not values.pop("later")
        return values
