"""The list of recordings, each one's page, and its file."""

from collections import Counter

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from accounts.errors import Refused
from accounts.models import Project
from accounts.pages import Request, bind, load
from accounts.permissions import Permission
from annotation.queries.groups import groups_of
from catalog.models import Item, Question
from engine.errors import BadInput
from engine.recordings.extract import installed
from engine.recordings.results import Analysis
from recordings import quality, queries, timeline
from recordings.actions import measuring
from recordings.forms import TranscriptForm
from recordings.streaming import stream
from retraining.kinds import kind_of


@require_safe
def media(request: Request, pk: int) -> HttpResponseBase:
    return stream(request, load(request, queries.recorded(), pk, Permission.VIEW).recording)


def recordings(request: Request, pk: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.READ)
    lines, state = queries.lines(project, request.user), request.GET.get("state", "")
    counts, jobs = Counter(line.state for line in lines), queries.measuring_jobs(project)
    shown = [line for line in lines if line.state == state] if counts[state] else lines
    context = {
        "total": len(lines),
        "counts": dict(counts),
        "measured": counts["measured"] + counts["partial"],
        "states": [(key, name, counts[key]) for key, name in queries.STATES.items() if counts[key]],
        "state": state if counts[state] else "",
        "page": Paginator(shown, 50).get_page(request.GET.get("page")),
        "qualities": quality.by_group(project, lines),
        "job": jobs.filter(state="running").first() or jobs.last(),
        "unmeasured": queries.unmeasured(project).exists(),
        "installed": installed(),
        "questions": [each for each in project.questions.order_by("name") if _takes_recordings(each)],
    }
    return render(request, "recordings/list.html", context)


def _takes_recordings(question: Question) -> bool:
    return not question.gates.exists() or kind_of(question) == Item.Kind.RECORDING


@require_POST
def measure(request: Request, pk: int) -> HttpResponse:
    measuring.measure(load(request, Project, pk, Permission.ADMINISTER), again=True, actor=request.user)
    return redirect("recordings", pk)


@require_safe
def recording(request: Request, pk: int) -> HttpResponse:
    return _page(request, load(request, queries.recorded(), pk, Permission.READ), None)


@require_POST
def correct(request: Request, pk: int) -> HttpResponse:
    item = load(request, queries.recorded(), pk, Permission.STEER)
    form = bind(request, TranscriptForm)
    if form.is_valid():
        try:
            measuring.correct(item.recording, **form.cleaned_data, actor=request.user)
        except (Refused, BadInput) as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(
                request, "Saved. The features are counted from it, and the next dataset takes them."
            )
            return redirect("recording", pk)
    return _page(request, item, form)


def _page(request: Request, item: Item, form: object) -> HttpResponse:
    [line] = queries.lines(item.project, request.user, item=item)
    context: dict[str, object] = {"item": item, "line": line}
    if not line.hidden:
        context["groups"] = groups_of(item.project, [item.pk])[item.pk]
    if not line.hidden and (latest := queries.latest(item.recording)):
        analysis = Analysis.from_json(latest.analysis)
        context |= timeline.lay_out(analysis) | {
            "features": timeline.features(analysis),
            "quality": timeline.quality(latest.quality),
            "reason": analysis.reasons.get("response_length"),
            "latest": latest,
            "versions": [
                (each, Analysis.from_json(each.analysis).transcript)
                for each in item.recording.extractions.select_related("corrected_by").order_by("-pk")
            ],
            "form": form or TranscriptForm(initial={"transcript": analysis.transcript}, label_suffix=""),
        }
    return render(request, "recordings/recording.html", context)
