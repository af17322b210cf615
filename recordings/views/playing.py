"""The list of recordings, each one's page, and its file."""

from collections import Counter

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from accounts.errors import Refused
from accounts.models import Project
from accounts.pages import Request, bind, load
from accounts.permissions import Permission, denied
from annotation.actions.sitting import require_desk
from annotation.forms.labelling import TurnForm
from annotation.queries.sight import Sight
from catalog.models import Item, Question
from engine.errors import BadInput
from engine.recordings.extract import installed
from recordings import quality, queries, timeline
from recordings.actions import measuring
from recordings.forms import TranscriptForm
from recordings.streaming import stream
from retraining.kinds import kind_of


@require_safe
def media(request: Request, pk: int) -> HttpResponseBase:
    """Not for raters, who could match what they hear to an item's number, and so to its upload."""
    item = load(request, queries.recorded(), pk, Permission.VIEW)
    if not request.permissions & {Permission.READ, Permission.ADJUDICATE}:
        raise denied(Permission.READ)
    return stream(request, item.recording)


@require_safe
def desk_media(request: Request, pk: int) -> HttpResponseBase:
    project = load(request, Project, pk, Permission.VIEW)
    require_desk(request.user, project, request.permissions)
    asked = TurnForm(request.GET)
    if not asked.is_valid():
        raise BadRequest("Name a turn.")
    return stream(request, get_object_or_404(queries.handed_to(request.user, project, **asked.cleaned_data)))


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
        context["groups"] = Sight(item.project, request.user).groups(item)
    if not line.hidden and (latest := queries.latest(item.recording)):
        analysis = queries.analysis_of(latest)
        context |= timeline.lay_out(analysis) | {
            "features": timeline.features(analysis),
            "quality": timeline.quality(latest.quality or {}),
            "reason": analysis.reasons.get("response_length"),
            "latest": latest,
            "versions": [
                (each, queries.analysis_of(each).transcript)
                for each in item.recording.extractions.select_related("corrected_by").order_by("-pk")
            ],
            "form": form or TranscriptForm(initial={"transcript": analysis.transcript}, label_suffix=""),
        }
    return render(request, "recordings/recording.html", context)
