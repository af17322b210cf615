"""The words that are searched for are posted, so that they reach no address, history or log."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.models import Project
from accounts.pages import Request, bind, load
from accounts.permissions import Permission
from annotation.queries.sight import Sight
from catalog.erased import is_erased
from catalog.models import Item, ModelVersion
from catalog.queries import live_version
from evenhand.erasure import actions, queries
from evenhand.erasure.traces import Traces, words_in
from recordings.queries import veiled

# Each is a field of the form, and Django takes a thousand.
MOST_REVIEWED = 500


class SearchForm(forms.Form):
    words = forms.CharField(
        label="Names or words, one on each line",
        max_length=2_000,
        widget=forms.Textarea({"rows": 3, "autocomplete": "off"}),
        help_text="Give each form that people use: full name, first name, nickname, staff number. "
        "Case and accents are ignored.",
    )

    def clean_words(self) -> list[str]:
        phrases = [line for line in self.cleaned_data["words"].splitlines() if words_in(line)]
        if not phrases:
            raise forms.ValidationError("Give a name or a word.")
        return phrases


@never_cache
def search(request: Request, pk: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.ADMINISTER)
    form = bind(request, SearchForm)
    if not form.is_valid():
        return render(request, "erasure/search.html", {"form": form, **_aftermath(project)})
    phrases = form.cleaned_data["words"]
    found = queries.matching(project, traces := Traces(phrases))
    if "confirm" not in request.POST:
        context = {
            "mentions": queries.mentions(project, traces),
            "logged": queries.in_the_log(project, traces),
            "listed": queries.in_word_lists(project, traces),
        }
        return _review(request, found, form=form, **context)
    ticked = set(request.POST.getlist("items"))
    return _erase(request, [item for item in found if str(item) in ticked], phrases)


@never_cache
def item(request: Request, pk: int) -> HttpResponse:
    load(request, Item, pk, Permission.ADMINISTER)
    return _erase(request, [pk], []) if "confirm" in request.POST else _review(request, [pk])


def _review(request: Request, found: list[int], **context: Any) -> HttpResponse:
    project = request.project
    items = list(project.items.filter(pk__in=found[:MOST_REVIEWED]).exclude(is_erased()).order_by("pk"))
    ids = [item.pk for item in items]
    every = queries.with_copies(project, ids)
    context |= {
        "items": items,
        # Erasing is no way to read the audit's sealed templates.
        "readable": set(Sight(project, request.user).items().filter(pk__in=ids).values_list("pk", flat=True)),
        "veiled": veiled(project, request.user, ids),
        "recorded": any(item.kind == Item.Kind.RECORDING for item in items),
        "more": max(0, len(found) - MOST_REVIEWED),
        "copies": len(every) - len(ids),
        "versions": queries.trained_on(project, every),
    }
    return render(request, "erasure/review.html", context)


def _erase(request: Request, items: list[int], phrases: list[str]) -> HttpResponse:
    actions.erase(request.project, items, phrases=phrases, actor=request.user)
    messages.success(request, "Erased. The log records who did it and when, and none of the words.")
    return redirect("erase", request.project.pk)


def _aftermath(project: Project) -> dict[str, Any]:
    versions = queries.trained_on_erased(project)
    scrubs = project.jobs.filter(lane="scrub").order_by("pk")
    return {
        "versions": [(version, live_version(version.question) == version) for version in versions],
        "questions": dict.fromkeys(version.question for version in versions),
        "scrub": scrubs.last(),
        "backups": sorted(file.name for file in (settings.DATA_DIR / "backups").glob("*")),
    }


@require_POST
def model_file(request: Request, pk: int) -> HttpResponse:
    version = load(request, ModelVersion, pk, Permission.ADMINISTER)
    actions.erase_file(version, actor=request.user)
    messages.success(request, f"The file of {str(version).lower()} is erased.")
    return redirect("erase", request.project.pk)
