from typing import Any

from django import forms

from catalog import speaker_confidence
from catalog.models import Question
from engine.formats import MAX_TEXT, fold

ANSWER_LENGTH = 100


class GuidelineForm(forms.Form):
    guideline = forms.CharField(
        widget=forms.Textarea(attrs={"rows": 8}),
        max_length=20_000,
        required=False,
        help_text="What linguists see beside each item. Examples of hard cases help most.",
    )


class WordingForm(forms.Form):
    name = forms.CharField(label="Short name", max_length=100, help_text="Such as Personality.")
    prompt = forms.CharField(
        label="Question for linguists", max_length=300, help_text="Such as: Does this comment on personality?"
    )


class RewordForm(WordingForm):
    def __init__(self, *args: Any, question: Question, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial = {"name": question.name, "prompt": question.prompt}
        for index, answer in question.choices:
            flag = " (counts as a flag)" if index in question.flagged else ""
            self.fields[f"answer_{index}"] = forms.CharField(
                label=f"Answer now named {answer}{flag}", initial=answer, max_length=ANSWER_LENGTH
            )


class ConsensusForm(forms.Form):
    consensus = forms.ChoiceField(
        label="How raters’ answers become one",
        choices=[
            (Question.Consensus.MAJORITY, "Majority: the commonest answer"),
            (Question.Consensus.MEDIAN, "Median: the middle level, which suits a scale"),
            (Question.Consensus.DAWID_SKENE, "Dawid-Skene: weighs each rater by their record in the batch"),
        ],
        initial=Question.Consensus.MAJORITY,
        widget=forms.RadioSelect,
        required=False,
        help_text="A lead’s ruling always wins, and a tie waits for one.",
    )

    def clean_consensus(self) -> str:
        return self.cleaned_data["consensus"] or Question.Consensus.MAJORITY


class MergeForm(forms.Form):
    name = forms.CharField(label="Name of the new version", max_length=100)

    def __init__(self, *args: Any, question: Question, suggested: list[str], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial = {"name": f"{question.name[:90]}, merged"}
        joint = " or ".join(answer for answer in question.answers if answer in suggested)[:ANSWER_LENGTH]
        for index, answer in enumerate(question.answers):
            self.fields[f"level_{index}"] = forms.CharField(
                label=f"{answer} becomes",
                initial=joint if answer in suggested else answer,
                max_length=ANSWER_LENGTH,
            )

    def clean(self) -> dict[str, Any]:
        values = dict(self.cleaned_data)
        return {"name": values.pop("name", ""), "levels": list(values.values())}


class QuestionForm(WordingForm, GuidelineForm, ConsensusForm):
    kind = forms.ChoiceField(
        label="Kind of answer",
        choices=Question.Kind.choices,
        initial=Question.Kind.YES_NO,
        widget=forms.RadioSelect,
    )
    yes = forms.CharField(
        label="Answer that flags an item",
        initial="Yes",
        max_length=ANSWER_LENGTH,
        required=False,
    )
    no = forms.CharField(label="The other answer", initial="No", max_length=ANSWER_LENGTH, required=False)
    answers = forms.CharField(
        widget=forms.Textarea(attrs={"rows": 4}),
        max_length=1000,
        required=False,
        help_text="One a line. For a scale, lowest first.",
    )
    flagged = forms.CharField(
        label="Answers that count as a flag",
        widget=forms.Textarea(attrs={"rows": 2}),
        max_length=1000,
        required=False,
        help_text="One a line. Audits compare how often each group gets these. The last answer, if empty.",
    )
    rubric = forms.BooleanField(label="Start with this rubric, which you can edit", required=False)

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        values["rubric"] = speaker_confidence.RUBRIC if values.get("rubric") else []
        yes, no = values.pop("yes", ""), values.pop("no", "")
        if values.get("kind") == Question.Kind.YES_NO:
            return {**values, "answers": [no or "No", yes or "Yes"], "flagged": [1]}
        answers = _lines(values.get("answers", ""))
        places = {fold(answer): place for place, answer in enumerate(answers)}
        flagged = _lines(values.get("flagged", "")) or answers[-1:]
        if unknown := [answer for answer in flagged if fold(answer) not in places]:
            raise forms.ValidationError({"flagged": f"{unknown[0]} is not one of the answers above."})
        return {**values, "answers": answers, "flagged": sorted({places[fold(answer)] for answer in flagged})}


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


class TryForm(forms.Form):
    text = forms.CharField(label="A sentence", max_length=MAX_TEXT, widget=forms.Textarea(attrs={"rows": 2}))
