from django import forms

from annotation.forms.labelling import raters_field
from annotation.models import Origin
from catalog.models import Purpose
from engine.formats import MAX_BYTES


class UploadForm(forms.Form):
    file = forms.FileField(
        max_length=255,
        help_text=f"CSV, TSV, JSON Lines or plain lines, in UTF-8, up to {MAX_BYTES // 2**20} MB.",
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
    columns = forms.CharField(
        label="Raters' columns",
        required=False,
        max_length=2000,
        help_text="Only if each rater has a column of their own: those columns' names, with commas between.",
    )
