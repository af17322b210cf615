"""The pages that show a text beside a model's answer."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from accounts.errors import Refused
from accounts.models import Project
from accounts.pages import Request, bind, load, posted
from accounts.permissions import Permission
from monitoring.actions.reviews import give_opinion
from monitoring.actions.serving import models_for
from monitoring.forms import OpinionForm, TryForm
from monitoring.queries import reviews
from monitoring.trying import try_text
from monitoring.views.rows import other_trials


@never_cache
def try_it(request: Request, pk: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.VIEW)
    form = bind(request, TryForm)
    context: dict[str, Any] = {"form": form, **other_trials(project)}
    try:
        context["versions"] = versions = models_for(project)
        if form.is_valid() and form.cleaned_data["text"]:
            context["trial"] = try_text(project, versions, **form.cleaned_data, actor=request.user)
    except Refused as refusal:
        if context["of_rows"] and "versions" not in context:
            return redirect("try-row", context["of_rows"][0].pk)
        context["refusal"] = refusal
    return render(request, f"monitoring/{'tried' if request.htmx else 'try'}.html", context)


def disagreements(request: Request, pk: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.LABEL)
    if request.method == "POST":
        given = posted(request, OpinionForm)
        give_opinion(project, given["item"], model_wrong=given["model_wrong"], actor=request.user)
        return redirect("disagreements", pk)
    cases = reviews.disagreements(project)
    return render(
        request, "monitoring/disagreements.html", {"case": next(iter(cases), None), "left": len(cases)}
    )
