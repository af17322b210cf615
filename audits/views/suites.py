"""Suites, new templates, and the dimensions that audits test."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.errors import Refused
from accounts.models import Project
from accounts.pages import Request, bind, form_page, load, posted
from accounts.permissions import Permission
from annotation.models import Gate
from audits import previews, queries
from audits.actions import dimensions as dimension_actions
from audits.actions import templates
from audits.checks import suite_checks
from audits.forms import DimensionForm, DrafterForm, DraftForm, WriteForm
from audits.models import Drafter, Suite, Template
from catalog.models import Purpose, Question
from catalog.words import current_words
from engine.errors import BadInput
from engine.formats import MAX_BYTES
from engine.parity.lists import READY_MADE, read_lists


def suite(request: Request, pk: int) -> HttpResponse:
    suite = load(request, Suite, pk, Permission.READ)
    return _suite_page(request, suite.question, suite)


def current_suite(request: Request, pk: int) -> HttpResponse:
    question = load(request, Question, pk, Permission.READ)
    return _suite_page(request, question, queries.current_suite(question))


def _suite_page(request: Request, question: Question, suite: Suite | None) -> HttpResponse:
    gates = question.gates.filter(batch__purpose=Purpose.AUDIT, batch__next_round=None)
    context: dict[str, Any] = {
        "question": question,
        "suite": suite,
        "waiting": gates.filter(state__in=[Gate.State.LABELLING, Gate.State.SHUT])
        .select_related("batch")
        .order_by("pk"),
        "drafter": Drafter.objects.filter(project=question.project).first(),
    }
    if suite:
        shown = suite.templates.filter(part=Template.Part.OPEN).order_by("pk")
        page = Paginator(shown, 25).get_page(request.GET.get("page"))
        context |= {
            "superseded": not suite.trial_of_id and suite != queries.current_suite(question),
            "checks": suite_checks(suite),
            "uses": queries.uses(suite),
            "doubtful": previews.doubtful(suite),
            "page": page,
            "open": [previews.of_open(template, suite) for template in page],
        }
    return render(request, "audits/suite.html", context)


def write(request: Request, pk: int) -> HttpResponse:
    question = load(request, Question, pk, Permission.GUIDE)

    def send(text: str) -> str:
        count = templates.write_templates(question, text, actor=request.user)
        messages.success(request, f"Sent {count:,} new template{pluralize(count)} to labelling.")
        return request.path

    return form_page(
        request,
        bind(request, WriteForm),
        send,
        "audits/write.html",
        question=question,
        doubtful=previews.doubtful(queries.current_suite(question)),
    )


@require_POST
def preview(request: Request, pk: int) -> HttpResponse:
    load(request, Question, pk, Permission.GUIDE)
    try:
        context: dict[str, Any] = {
            "lines": previews.preview(request.POST.get("text", ""), current_words(request.project.pk))
        }
    except BadInput as refusal:
        context = {"refusal": refusal}
    return render(request, "audits/preview.html", context)


def drafter(request: Request, pk: int) -> HttpResponse:
    question = load(request, Question, pk, Permission.ADMINISTER)
    current = Drafter.objects.filter(project=question.project).first()

    def save(**values: str) -> str:
        templates.set_drafter(question.project, actor=request.user, **values)
        return reverse("current-suite", args=[question.pk])

    return form_page(
        request,
        bind(
            request, DrafterForm, initial=current and {"url": str(current.connection), "model": current.model}
        ),
        save,
        "audits/drafter.html",
        question=question,
        hosts=settings.MODEL_HOSTS,
        title="Draft templates with a language model",
        lead="It is sent the question and its guideline, and none of your texts. Drafts count only once "
        "people have labelled them.",
        button="Save",
    )


@require_POST
def draft(request: Request, pk: int) -> HttpResponse:
    question = load(request, Question, pk, Permission.ADMINISTER)
    return redirect(
        templates.request_drafts(question, posted(request, DraftForm)["count"], actor=request.user)
    )


def dimensions(request: Request, pk: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.STEER)
    rows = list(project.dimensions.order_by("pk"))

    def add(ready: list[str], file: UploadedFile | None, binomial: bool) -> str:
        lists = [READY_MADE[name] for name in ready]
        if file:
            rule = "binomial" if binomial else "share"
            lists += read_lists(file.read(MAX_BYTES + 1), file.name or "", neutral_rule=rule)
        if not lists:
            raise Refused("Tick a ready-made list, or choose a file.")
        dimension_actions.add_dimensions(project, lists, actor=request.user)
        messages.success(request, "Added. Each question's live and newest models will be audited again.")
        return request.path

    form = bind(request, DimensionForm, taken=[row.name for row in rows])
    return form_page(request, form, add, "audits/dimensions.html", dimensions=rows)


@require_POST
def remove_dimension(request: Request, pk: int, dimension: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.DECIDE)
    if row := project.dimensions.filter(pk=dimension).first():
        dimension_actions.remove_dimension(row, actor=request.user)
    return redirect("dimensions", project.pk)
