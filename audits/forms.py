from typing import Any

from django import forms

from annotation.models import Batch
from audits.actions.templates import MOST_DRAFTS
from catalog.models import Dataset, Question
from catalog.queries import current_release, gated_datasets
from engine.parity.lists import READY_MADE


def _secret(help_text: str) -> forms.CharField:
    widget = forms.PasswordInput(attrs={"autocomplete": "new-password"})
    return forms.CharField(label="Token", required=False, max_length=8000, widget=widget, help_text=help_text)


class ImportsField(forms.ModelMultipleChoiceField):
    def label_from_instance(self, batch: Batch) -> str:
        return f"{batch} ({batch.get_purpose_display().lower()}, {batch.created_at:%Y-%m-%d})"


class OutsideModelForm(forms.Form):
    description = forms.CharField(
        label="What is it?", max_length=300, help_text="Its name and release, as reports should give them."
    )
    kind = forms.ChoiceField(
        label="How does Evenhand get its answers?",
        choices=[
            ("endpoint", "By calling an HTTP endpoint"),
            ("scores", "From a file: I download the texts, and upload their scores"),
        ],
        initial="endpoint",
        widget=forms.RadioSelect,
    )
    url = forms.CharField(
        label="Address",
        required=False,
        max_length=2000,
        help_text='It is sent {"texts": ["…"]} by POST, and replies {"scores": [0.93]}.',
    )
    secret = _secret("Optional. It is sent as a bearer token, and never shown again.")
    masks = forms.BooleanField(
        label="Mask names before sending",
        required=False,
        help_text="Only if it gets masked text in production too, or the audit will flatter it.",
    )
    threshold = forms.FloatField(min_value=0, max_value=1, initial=0.5)
    dataset = forms.ModelChoiceField(
        Dataset.objects.none(),
        label="What trained it?",
        required=False,
        empty_label="Its own data, which passed no gate",
        help_text="Only a model trained on an exported dataset, and nothing else, can be signed off.",
    )
    imports = ImportsField(
        Batch.objects.none(),
        label="Which of these imports did it train on?",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="They are kept out of the gold set and the sealed templates, where they would flatter it.",
    )
    in_production = forms.BooleanField(
        label="It is already in production",
        required=False,
        help_text="It becomes the live model, marked as unapproved, and later models are compared with it.",
    )

    def __init__(self, *, question: Question, **options: Any) -> None:
        super().__init__(**options)
        choices = {
            "dataset": gated_datasets(question),
            "imports": Batch.objects.filter(gates__question=question).order_by("pk"),
        }
        for name, rows in choices.items():
            self.fields[name].queryset = rows  # type: ignore[attr-defined]
            if not rows.exists():
                del self.fields[name]
        if current_release(question):
            del self.fields["in_production"]
        if len(question.answers) == 2:
            self.fields["threshold"].help_text = f"From this score up, its answer is “{question.answers[1]}”."
        else:
            del self.fields["threshold"]
            self.fields["url"].help_text = (
                'It is sent {"texts": ["…"]} by POST, and replies {"scores": [[…]]}, one for each of: '
                f"{', '.join(question.answers)}."
            )

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if values.pop("kind", None) == "scores":
            values |= {"url": "", "secret": "", "masks": False}
        elif not values.get("url"):
            self.add_error("url", "Give the endpoint's address.")
        return values


class SecretForm(forms.Form):
    secret = _secret("Leave it empty to send none.")


class ScoresForm(forms.Form):
    file = forms.FileField(max_length=255)


class AssignForm(forms.Form):
    assignee = forms.IntegerField(required=False, min_value=0, max_value=2**62)


class CommentForm(forms.Form):
    text = forms.CharField(label="Comment", max_length=5000)


class WriteForm(forms.Form):
    text = forms.CharField(
        label="Templates or sentences, one on each line",
        max_length=200_000,
        strip=False,
        widget=forms.Textarea(
            attrs={"rows": 6, "placeholder": "<PERSON> is too shy, and <PRON_SUBJ> knows it."}
        ),
    )


class DrafterForm(forms.Form):
    url = forms.CharField(
        label="Address",
        required=False,
        max_length=1900,
        help_text="An OpenAI-compatible API, such as https://llm.example.com/v1. "
        "Leave it empty to switch drafting off.",
    )
    model = forms.CharField(required=False, max_length=200, help_text="Its name at that endpoint.")
    secret = _secret("Optional. It is never shown again, so give it each time that you save.")


class DraftForm(forms.Form):
    count = forms.IntegerField(label="Drafts", min_value=1, max_value=MOST_DRAFTS)


class DimensionForm(forms.Form):
    ready = forms.MultipleChoiceField(
        label="Ready-made lists", required=False, widget=forms.CheckboxSelectMultiple
    )
    file = forms.FileField(
        label="Your own groups",
        required=False,
        help_text="CSV with the columns dimension, group and term; or dimension, group, name and gender. A "
        "name,group list, Gender by Name or a Rosenman file makes one dimension, named after the file.",
    )
    binomial = forms.BooleanField(
        label="In Gender by Name, find neutral names by the binomial test",
        required=False,
        help_text="This is the Textio report's rule. It favours very rare names.",
    )

    def __init__(self, *, taken: list[str], **options: Any) -> None:
        super().__init__(**options)
        self.fields["ready"].choices = [  # type: ignore[attr-defined]
            (name, f"{name.capitalize()}: {', '.join(listed.groups)}")
            for name, listed in READY_MADE.items()
            if name not in taken
        ]
