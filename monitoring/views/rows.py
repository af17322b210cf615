"""Trying a model on a row of features. Nothing that is entered is stored or counted."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.errors import Refused
from accounts.models import Project
from accounts.pages import Request, bind, load
from accounts.permissions import Permission
from catalog.highlights import live_versions, served_here
from catalog.models import ModelVersion, Question
from catalog.predict import Case
from catalog.queries import live_version
from engine.errors import BadInput
from monitoring.trying import try_row


class RowForm(forms.Form):
    """Made from the dataset's record, so that showing it loads no model."""

    def __init__(self, *args: Any, version: ModelVersion, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        assert version.dataset is not None
        self.features = {f"f{at}": each for at, each in enumerate(version.dataset.record["features"])}
        self.groupings = {f"g{at}": name for at, name in enumerate(version.groupings) if version.adjusts_for}
        for at, (key, name) in enumerate(self.groupings.items()):
            self.fields[key] = _choice(
                f"{name} (group)", {each[at] for each in version.adjusts_for}, "unknown"
            )
        for key, feature in self.features.items():
            if feature["kind"] == "category":
                self.fields[key] = _choice(feature["name"], set(feature["categories"]), "missing")
            else:
                self.fields[key] = forms.CharField(label=feature["name"], required=False, max_length=50)
            self.fields[key].initial = feature["typical"]

    def case(self) -> Case:
        if not self.is_valid():
            raise Refused(" ".join(f"{field.label}: {error}" for field in self for error in field.errors))
        given = self.cleaned_data
        return Case(
            values={feature["name"]: given[key] or None for key, feature in self.features.items()},
            groups={name: given[key] or None for key, name in self.groupings.items()},
        )


def _choice(label: str, values: set[str], blank: str) -> forms.ChoiceField:
    choices = [("", f"({blank})"), *((value, value) for value in sorted(values))]
    return forms.ChoiceField(label=label, required=False, choices=choices)


def other_trials(project: Project, besides: Question | None = None) -> dict[str, Any]:
    live = live_versions(project.pk)
    return {
        "of_rows": [each.question for each in live if not each.of_text and each.question != besides],
        "of_text": besides is not None and any(map(served_here, live)),
    }


def _tried(request: Request, version: ModelVersion) -> dict[str, Any]:
    form = bind(request, RowForm, version=version)
    assert isinstance(form, RowForm)
    if not form.is_bound:
        return {"row_form": form}
    try:
        explanation = try_row(version, form.case(), actor=request.user)
    except (Refused, BadInput) as refusal:
        return {"row_form": form, "refusal": str(refusal).removeprefix("Row 1: ")}
    return {"row_form": form, "explanation": explanation, "chances": explanation.probabilities.items()}


@never_cache
def try_live(request: Request, pk: int) -> HttpResponse:
    question = load(request, Question, pk, Permission.VIEW)
    version = live_version(question)
    if version is None or version.of_text:
        return redirect("try-it", question.project_id)
    context = {"question": question, "version": version, "live_typing": True}
    context |= other_trials(question.project, question)
    page = "tried_row" if request.htmx else "try_row"
    return render(request, f"monitoring/{page}.html", context | _tried(request, version))


@require_POST
def try_version(request: Request, pk: int) -> HttpResponse:
    version = load(request, ModelVersion, pk, Permission.READ)
    if version.of_text:
        return redirect(version)
    return render(request, "monitoring/tried_row.html", _tried(request, version))
