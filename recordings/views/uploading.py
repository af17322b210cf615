from typing import Any

from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.errors import Refused
from accounts.models import Project
from accounts.pages import Request, load
from accounts.permissions import Permission
from annotation.models import Gate
from catalog.models import Purpose, Question
from engine.errors import BadInput
from engine.recordings.limits import MAX_BYTES
from recordings.actions import adding, receiving
from recordings.attributes import read_upload
from recordings.forms import RecordingsForm


def takes_recordings(view: Any) -> Any:
    view.most_bytes = MAX_BYTES
    return view


@takes_recordings
@require_POST
def receive(request: Request, pk: int) -> HttpResponse:
    """The upload page's script sends each file here, to show its progress and its own error."""
    project = load(request, Project, pk, Permission.ADMINISTER)
    if "file" in request.FILES:
        arrival = receiving.receive(project, request.FILES["file"], actor=request.user)
    elif "too_large" in request.POST:
        arrival = receiving.turn_away(project, request.POST["too_large"], actor=request.user)
    else:
        return HttpResponse("No file was sent.", status=400)
    return JsonResponse({"id": arrival.pk, "problem": arrival.problem})


@require_POST
def discard(request: Request, pk: int) -> HttpResponse:
    question = load(request, Question, pk, Permission.ADMINISTER)
    receiving.discard(receiving.waiting(question.project, request.user))
    return redirect("upload-recordings", pk)


@takes_recordings
def upload(request: Request, pk: int) -> HttpResponse:
    return _upload(request, load(request, Question, pk, Permission.ADMINISTER), None)


@takes_recordings
def add_to_batch(request: Request, pk: int) -> HttpResponse:
    gate = load(request, Gate, pk, Permission.ADMINISTER)
    return _upload(request, gate.question, gate)


def _upload(request: Request, question: Question, into: Gate | None) -> HttpResponse:
    project, data = question.project, None
    if request.method == "POST":
        data = request.POST.copy()
        for file in request.FILES.getlist("recordings"):
            data.appendlist("arrivals", str(receiving.receive(project, file, actor=request.user).pk))
    initial = {"purpose": request.GET.get("purpose", Purpose.TRAINING)}
    waiting = receiving.waiting(project, request.user)
    form = RecordingsForm(
        data,
        request.FILES or None,
        question=question,
        waiting=waiting,
        into=into,
        initial=initial,
        label_suffix="",
    )
    if form.is_valid():
        options = dict(form.cleaned_data)
        try:
            table = read_upload(options.pop("table"), question.name, options.pop("other_columns"))
            added = adding.add(question, table=table, actor=request.user, **options)
        except (Refused, BadInput) as refusal:
            form.add_error(None, str(refusal))
        else:
            return _report(request, added)
    if "table" in request.FILES:
        # A browser forgets the file, and groups cannot be added to a recording later.
        form.fields["table"].widget.attrs["required"] = True
    context = {
        "form": form,
        "question": question,
        "title": f"Add recordings to {into}" if into else "Upload recordings",
        "waiting": waiting.all(),
        "ticked": data.getlist("arrivals") if data else [],
        "most_bytes": MAX_BYTES,
        "most_files": adding.MOST_FILES,
    }
    return render(request, "recordings/upload.html", context)


def _report(request: Request, added: adding.Added) -> HttpResponse:
    if added.items:
        messages.success(request, added.summary + " Their features are being extracted." * bool(added.job))
    for name, problem in added.refused:
        messages.error(request, f"{name} was not added. {problem}")
    for warning in added.warnings:
        messages.warning(request, warning)
    if not added.items:
        return redirect(request.path)
    return redirect(added.gates[0]) if added.gates else redirect("recordings", request.project.pk)
