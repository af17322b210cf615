"""Asking for a comparison, reading it, and choosing a method from it."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.pages import Request, bind, form_page, load, posted
from accounts.permissions import Permission
from catalog.models import Comparison, Dataset
from engine.mitigation.methods import METHODS, UNMITIGATED
from engine.reports.plots import interval_plot
from jobs.models import Job
from retraining.actions import mitigating
from retraining.mitigation.plot import keyed, scatter


class MethodForm(forms.Form):
    method = forms.ChoiceField(choices=[(name, method.title) for name, method in METHODS.items()])


class GroupReasonForm(forms.Form):
    method = forms.CharField(widget=forms.HiddenInput)
    group_reason = forms.CharField(
        label="Why you may use each person’s group",
        max_length=2000,
        widget=forms.Textarea(attrs={"rows": 3}),
        help_text="It goes on the model’s record, where the manager who signs it off will read it.",
    )


@require_POST
def compare(request: Request, pk: int) -> HttpResponse:
    dataset = load(request, Dataset, pk, Permission.STEER)
    return redirect(mitigating.compare(dataset, request.POST.getlist("groupings"), actor=request.user))


def _lines(comparison: Comparison) -> list[dict[str, Any]]:
    methods = keyed(comparison.result)
    reach = 1.1 * max(0.05, *(abs(end) for each in methods for end in each["change"]["interval"]))
    trained = {version.method: version for version in comparison.versions.filter(dataset=comparison.dataset)}
    return [
        {
            **each,
            "about": METHODS[each["name"]].about,
            "plain": each["name"] == UNMITIGATED,
            "obstacle": mitigating.why_not_trainable(comparison.dataset, each["name"]),
            "version": trained.get(each["name"]),
            "plot": interval_plot(
                each["change"]["estimate"],
                each["change"]["interval"],
                (-reach, reach),
                (-reach, 0),
                each["change"]["beats_noise"],
            ),
        }
        for each in methods
    ]


def comparison(request: Request, pk: int) -> HttpResponse:
    comparison = load(request, Comparison, pk, Permission.READ)
    result, lines, dataset = comparison.result, _lines(comparison), comparison.dataset
    opening, _, rest = result["headline"].partition(". ")
    context = {
        "comparison": comparison,
        "dataset": dataset,
        "question": dataset.question,
        "result": result,
        "opening": opening.removesuffix(".") + ".",
        "rest": rest,
        "lines": lines,
        "offered": next(line for line in lines if line["name"] == (result["recommended"] or UNMITIGATED)),
        "chart": scatter(lines),
        "sources": [each for each in dataset.record["groupings"] if each["name"] in comparison.groupings],
        # A group may be named "items", which a template would take for the dictionary's method.
        "sizes": list(result["sizes"].items()),
        "errors": [(line, [line["groups"][name]["mae"] for name in result["sizes"]]) for line in lines],
        "paper": [
            (row["title"], list(zip(row["values"], row["best"], strict=True)))
            for row in result["paper"]["rows"]
        ],
    }
    return render(request, "retraining/mitigation/comparison.html", context)


@require_POST
def choose(request: Request, pk: int) -> HttpResponse:
    comparison = load(request, Comparison, pk, Permission.ADMINISTER)
    method = METHODS[posted(request, MethodForm)["method"]]

    def start(method: str, group_reason: str = "") -> Job:
        return mitigating.choose(comparison, method, group_reason=group_reason, actor=request.user)

    if not method.needs_group or mitigating.why_not_trainable(comparison.dataset, method.name):
        return redirect(start(method.name))
    form = GroupReasonForm(label_suffix="", initial={"method": method.name})
    return form_page(
        request,
        bind(request, GroupReasonForm) if "group_reason" in request.POST else form,
        start,
        "retraining/mitigation/group_reason.html",
        question=comparison.dataset.question,
        comparison=comparison,
        title=f"{method.title} needs each person’s group",
        button="Train it all the same",
    )
