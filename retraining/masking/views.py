from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from accounts.errors import Refused
from accounts.models import Project
from accounts.pages import Request, bind, form_page, load, posted
from accounts.permissions import Permission
from annotation.models import Note
from catalog.highlights import live_versions
from catalog.models import ModelVersion
from catalog.words import current_list, current_words, words_in
from engine.errors import BadInput, ModelUnavailable
from engine.language import names
from engine.language.own_words import OwnWords
from jobs.models import Job
from retraining.actions.words import set_words
from retraining.masking import recall

LONGEST_PREVIEW = 2_000


def _lines(label: str, help_text: str) -> forms.CharField:
    widget = forms.Textarea(attrs={"rows": 6, "spellcheck": "false"})
    return forms.CharField(label=label, required=False, widget=widget, help_text=help_text)


class WordsForm(forms.Form):
    names = _lines(
        "Names to mask", "One on each line: people whom the masker misses. Case and accents do not matter."
    )
    keep = _lines("Words to keep", "One on each line: products, teams and places that it takes for people.")
    seen = forms.CharField(required=False, max_length=64, widget=forms.HiddenInput)
    sentence = forms.CharField(
        label="Try a sentence",
        required=False,
        max_length=LONGEST_PREVIEW,
        widget=forms.Textarea(attrs={"rows": 2}),
        help_text="It is masked as you type, with the lists as they stand above. It is not stored.",
    )


def _bank() -> list[tuple[str, int, int, int]]:
    return [
        (
            race,
            len(names.first_names("female", race)),
            len(names.first_names("male", race)),
            len(names.surnames(race)),
        )
        for race in names.RACES
    ]


def masking(request: Request, pk: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.READ)
    measured, word_list = recall.measured(project), current_list(pk)
    mistakes = Note.objects.filter(batch__project=project, kind=Note.Kind.MASKING, resolved_by=None)
    context = {
        **({"job": measured} if isinstance(measured, Job) else {"recall": recall.summary(measured)}),
        "own": words_in(word_list),
        "behind": _behind(project),
        "mistakes": mistakes.count(),
        "bank": _bank(),
        "neutral": len(names.first_names("neutral")),
        "imported": recall.imported_names(project).items(),
    }
    return render(request, "retraining/masking/recall.html", context)


def _behind(project: Project) -> list[ModelVersion]:
    """The live models that were made with other words than today's."""
    own = current_words(project.pk)
    return [each for each in live_versions(project.pk) if each.masks and words_in(each.word_list_id) != own]


def words(request: Request, pk: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.ADMINISTER)
    own = words_in(word_list := current_list(pk))

    def save(names: str, keep: str, seen: str, sentence: str) -> str:
        saved = set_words(
            project, names=names.splitlines(), keep=keep.splitlines(), seen=seen, actor=request.user
        )
        said = f"Saved as {str(saved).lower()}. The desk uses it now, and models from the next freeze."
        messages.success(request, said if saved else "The lists are as they were.")
        return request.path

    initial = {"names": "\n".join(own.names), "keep": "\n".join(own.keep), "seen": word_list}
    form = bind(request, WordsForm, initial=initial)
    return form_page(request, form, save, "retraining/masking/words.html", behind=_behind(project))


@require_POST
def preview(request: Request, pk: int) -> HttpResponse:
    from engine.language.collapsing import collapse
    from engine.language.masking import mask

    load(request, Project, pk, Permission.ADMINISTER)
    context: dict[str, Any] = {}
    try:
        sent = posted(request, WordsForm)
        own = OwnWords.of(sent["names"].splitlines(), sent["keep"].splitlines())
        if texts := [sent["sentence"]] if sent["sentence"] else []:
            [masked], [without] = mask(texts, own=own), mask(texts)
            context = {"masked": masked, "seen": collapse(masked), "without": without}
    except (Refused, BadInput, ModelUnavailable) as refusal:
        context["refusal"] = refusal
    return render(request, "retraining/masking/preview.html", context)
