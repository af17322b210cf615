from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.errors import Refused
from accounts.pages import Request, bind, load
from accounts.permissions import Permission
from annotation import reading, staging
from annotation.actions import masks, uploads
from annotation.forms.files import UploadForm
from annotation.forms.mapping import Mapped
from annotation.models import Gate
from catalog.bulk import uncollected
from catalog.models import Purpose, Question
from engine.errors import BadInput
from engine.formats import MAX_BYTES, Preview, Sheet

TEXTS_SHOWN = 5
# Past this size, the job that hides names starts while the file is read, and waits for its batch.
LARGE_BYTES = 2 * 1024 * 1024
PATIENCE_SECONDS = 10


def upload(request: Request, pk: int) -> HttpResponse:
    return _upload(request, load(request, Question, pk, Permission.ADMINISTER), None)


def add_texts(request: Request, pk: int) -> HttpResponse:
    gate = load(request, Gate, pk, Permission.ADMINISTER)
    return _upload(request, gate.question, gate)


@uncollected()
def _upload(request: Request, question: Question, into: Gate | None) -> HttpResponse:
    """Import a file at once, unless a preview was asked for or something in the file needs a decision."""
    initial = {"purpose": request.GET.get("purpose", Purpose.TRAINING)}
    form = bind(request, UploadForm, question=question, into=into, initial=initial)
    title = f"Add texts to {into}" if into else "Upload texts"
    context: dict[str, Any] = {"form": form, "question": question, "title": title}
    if request.method != "POST":
        return render(request, "annotation/upload.html", context)

    valid, options = form.is_valid(), dict(form.cleaned_data)
    file, token = options.pop("file", None), options.pop("staged", "")
    # The choices made for one file say nothing about the next.
    mapped = Mapped(question, {} if file else request.POST)
    seen = None
    try:
        if file or token:
            staged = (
                staging.Staged(file.name, file.read(MAX_BYTES + 1))
                if file
                else staging.fetch(token, request.user)
            )
            importing = valid and not {"preview", "without", "as_rows"} & request.POST.keys()
            if importing and options.get("queue", True) and len(staged.data) > LARGE_BYTES:
                masks.prepare(question.project, patience=PATIENCE_SECONDS)
            seen, context["guessed"] = reading.read(
                question, staged.data, staged.name, mapped.columns, as_rows="as_rows" in request.POST
            )
            if seen.sheet is None:
                raise BadInput(seen.problem)
            context["doubt"] = bool(file) and may_hide_labels(seen, seen.sheet)
            if importing and not (context["doubt"] or context["guessed"]):
                done = _store(request, question, mapped.apply(seen.sheet), name=staged.name, **options)
                staging.discard(token, request.user)
                return done
    except (Refused, BadInput) as refusal:
        form.add_error(None, str(refusal))
    if seen and (seen.sheet or seen.columns):
        if seen.sheet and seen.sheet.features:
            form.for_rows()  # type: ignore[attr-defined]
        context |= mapped.choices(seen) | {
            "staged": staging.keep(staged, request.user),
            "name": staged.name,
            "sheet": seen.sheet,
            "quick": len(staged.data) <= LARGE_BYTES,
            "first": _first_texts(seen.sheet) if seen.sheet else [],
        }
    return render(request, "annotation/upload.html", context)


def may_hide_labels(seen: Preview, sheet: Sheet) -> bool:
    """Labels under a name that the reader does not know would be lost, and their texts labelled again."""
    return not sheet.votes and any(not column.role for column in seen.columns)


def _first_texts(sheet: Sheet) -> list[dict[str, Any]]:
    votes = [vote for vote in sheet.votes if vote.item < TEXTS_SHOWN]
    return [
        {"entry": entry, "votes": [vote for vote in votes if vote.item == row][:12]}
        for row, entry in enumerate(sheet.items[:TEXTS_SHOWN])
    ]


def _store(request: Request, question: Question, sheet: Sheet, **options: Any) -> HttpResponse:
    result = uploads.upload(question, sheet, actor=request.user, **options)
    messages.success(request, result.summary)
    for warning in sheet.warnings:
        messages.warning(request, warning)
    if sheet.rulings:
        messages.warning(request, "Its rulings are recorded as the file's, without the names of who ruled.")
    return redirect(result.gates[0]) if result.gates else redirect("browse", question.pk)
