from collections import Counter
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from accounts.pages import Request, bind, form_page, load
from accounts.permissions import Permission
from annotation import reading
from annotation.actions import group_files, groupings
from annotation.forms import groups as forms
from annotation.queries import distributions
from annotation.queries.browsing import View
from annotation.queries.groups import all_groupings, binned, given_values, regrouped_since
from annotation.summaries import groups as summaries
from catalog.models import Grouping, Question
from catalog.queries import latest_gated
from engine.formats import MAX_BYTES
from engine.formats.keyed import read_groups


def _back(question: Question) -> str:
    return reverse("groups", args=[question.pk])


def groups(request: Request, pk: int) -> HttpResponse:
    question = load(request, Question, pk, Permission.READ)
    latest = summaries.latest(View(question, request.user))
    found = latest.overview
    levels = len(question.answers)
    shades = [f"{0.18 + 0.82 * level / (levels - 1):.2f}" for level in range(levels)]
    frozen = latest_gated(question)
    context = {
        "question": question,
        "outdated": frozen if frozen and regrouped_since(frozen) else None,
        "overview": found,
        "counted": latest.counted,
        "job": latest.job,
        "every": all_groupings(question.project),
        "levels": list(zip(question.answers, shades, strict=True)),
        "sections": [(each, _bars(each, shades)) for each in found.divisions],
    }
    return render(request, "annotation/groups.html", context)


def _bars(division: distributions.Division, shades: list[str]) -> list[dict[str, Any]]:
    if division.found is None:
        return []
    bars, small = [], division.found.small
    for name, counts in division.found.counts.items():
        total = sum(counts)
        cells = [
            {
                "count": count,
                "share": count / total,
                "few": [name, division.found.levels[at]] in small,
                "shade": shades[at],
                "x": f"{sum(counts[:at]) / total:.2%}",
                "width": f"{count / total:.2%}",
            }
            for at, count in enumerate(counts)
        ]
        bars.append({"name": name, "total": total, "cells": cells})
    return bars


def upload(request: Request, pk: int) -> HttpResponse:
    question = load(request, Question, pk, Permission.ADMINISTER)

    def add(file: Any, id_column: str, columns: list[str], **options: Any) -> str:
        sheet = read_groups(file.read(MAX_BYTES + 1), file.name, id_column=id_column, columns=columns)
        added = group_files.add_groups(question.project, sheet, name=file.name, **options, actor=request.user)
        messages.success(request, added.summary)
        for warning in sheet.warnings:
            messages.warning(request, warning)
        return _back(question)

    form = bind(request, forms.GroupFileForm, project=question.project)
    return form_page(
        request, form, add, "annotation/group_file.html", question=question, title="Upload groups"
    )


def perceived(request: Request, pk: int) -> HttpResponse:
    here = load(request, Question, pk, Permission.ADMINISTER)

    def make(question: Question | None, answers: list[str], **options: Any) -> str:
        if question:
            groupings.rate_by(question, **options, actor=request.user)
            return _back(here)
        made = groupings.ask_for(here.project, answers=answers, **options, actor=request.user)
        return reverse("send-grouping", args=[made.pk], query={"question": here.pk})

    return form_page(
        request,
        bind(request, forms.PerceivedForm, project=here.project),
        make,
        question=here,
        title="Have a group rated",
        lead="Several people each give their impression at the desk. That is how a person is seen, which is "
        "not who they are: prefer self-reports where you can get them.",
        button="Continue",
    )


def cross(request: Request, pk: int) -> HttpResponse:
    question = load(request, Question, pk, Permission.STEER)

    def make(parts: list[Grouping]) -> str:
        return f"{_back(question)}#grouping-{groupings.cross(question.project, parts, actor=request.user).pk}"

    return form_page(
        request,
        bind(request, forms.CrossForm, project=question.project),
        make,
        question=question,
        title="Cross groupings",
        lead="Each intersection becomes a group. An item's is unknown if any of its parts is.",
        button="Cross them",
    )


def _came_from(request: Request, grouping: Grouping) -> Question | None:
    """A grouping belongs to the whole project, so the address says whose page to go back to."""
    questions = grouping.project.questions.filter(grouping=None).order_by("pk")
    return next(
        (each for each in questions if str(each.pk) == request.GET.get("question")), questions.first()
    )


def grouping(request: Request, pk: int) -> HttpResponse:
    shown = load(request, Grouping, pk, Permission.STEER)
    question, given, values = _came_from(request, shown), given_values(shown), Counter[str]()
    for value, count in zip(binned(shown, list(given)), given.values(), strict=True):
        values.update({value: count} if value else {})

    def save(**options: Any) -> str:
        messages.success(request, f"Saved {groupings.change(shown, **options, actor=request.user)}.")
        return _back(question) if question else shown.get_absolute_url()

    form = bind(
        request, forms.GroupingForm, grouping=shown, values=values, numeric=bool(reading.numeric(given))
    )
    more = max(0, len(values) - forms.MOST_VALUES)
    return form_page(
        request, form, save, "annotation/grouping.html", question=question, grouping=shown, more=more
    )


def send(request: Request, pk: int) -> HttpResponse:
    shown = load(request, Grouping, pk, Permission.STEER)
    return form_page(
        request,
        bind(request, forms.SendForm, project=shown.project),
        lambda **options: groupings.send_to_raters(shown, **options, actor=request.user),
        question=_came_from(request, shown),
        title=f"Have {shown.name} rated",
        lead="Every item that has not been sent yet goes to the desk, in a batch of its own.",
        button="Send to raters",
    )
