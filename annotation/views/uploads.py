from typing import Any

from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse

from accounts.pages import Request, bind, form_page, load
from accounts.permissions import Permission
from annotation.actions import uploads
from annotation.forms.files import UploadForm
from annotation.models import Gate
from catalog.models import Purpose, Question
from engine.formats import MAX_BYTES, read_sheet


def upload(request: Request, pk: int) -> HttpResponse:
    return _upload(request, load(request, Question, pk, Permission.ADMINISTER), None)


def add_texts(request: Request, pk: int) -> HttpResponse:
    gate = load(request, Gate, pk, Permission.ADMINISTER)
    return _upload(request, gate.question, gate)


def _upload(request: Request, question: Question, into: Gate | None) -> HttpResponse:
    form = bind(request, UploadForm, initial={"purpose": request.GET.get("purpose", Purpose.TRAINING)})
    fixed: dict[str, Any] = (
        {"purpose": into.batch.purpose, "raters": into.batch.raters_needed} if into else {}
    )
    for name in fixed:
        del form.fields[name]

    def store(file: UploadedFile, columns: str, **options: Any) -> Gate:
        name = file.name or "upload"
        named = [column.strip() for column in columns.split(",") if column.strip()]
        sheet = read_sheet(file.read(MAX_BYTES + 1), name, raters=named)
        result = uploads.upload(question, sheet, name=name, into=into, actor=request.user, **options, **fixed)
        messages.success(request, result.summary)
        for warning in sheet.warnings:
            messages.warning(request, warning)
        return result.gates[0]

    title = f"Add texts to {into}" if into else "Upload texts"
    return form_page(
        request, form, store, "annotation/upload.html", question=question, title=title, button="Upload"
    )
