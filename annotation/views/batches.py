from typing import Any

from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.pages import Request, bind, form_page, load, posted
from accounts.permissions import Permission
from annotation.actions import batches, uploads
from annotation.actions.gate import set_rater_aside
from annotation.forms import RoundForm, SetAsideForm, UploadForm
from annotation.models import Gate, Rater
from annotation.queries import answers, history, work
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


def batch(request: Request, pk: int) -> HttpResponse:
    gate = load(request, Gate, pk, Permission.READ)
    context: dict[str, Any] = {"gate": gate, "question": gate.question, "items": gate.batch.items.count()}
    latest = gate.latest
    if gate.state == Gate.State.LABELLING or latest is None:
        # No figure shows while labels are still coming: whoever reads this page may be a rater too.
        linguists = work.linguists_for(gate.batch).count()
        context |= {"progress": work.progress(gate), "missing": max(0, gate.batch.raters_needed - linguists)}
        return render(request, "annotation/batch_labelling.html", context)

    raters = {str(rater.pk): rater for rater in history.raters(gate)}
    agreement = latest.agreement
    context |= {
        "agreement": agreement,
        "suspects": sorted((raters[pk] for pk in agreement["suspects"]), key=str),
        "without": [
            {**row, "rater": raters[row["rater"]], "suspect": row["rater"] in agreement["suspects"]}
            for row in agreement["without"]
        ],
        "pairs": [
            {**pair, "raters": [raters[pk] for pk in pair["raters"]]} for pair in agreement["pairs"][:500]
        ],
        "source": history.provenance(gate),
        "may_grow": history.may_grow(gate),
        "next_round": gate.next_round,
        "disputes": answers.disputed(gate).count() if gate.state == Gate.State.OPEN else 0,
    }
    return render(request, "annotation/batch.html", context)


@require_POST
def set_aside(request: Request, pk: int) -> HttpResponse:
    gate = load(request, Gate, pk, Permission.DECIDE)
    sent = posted(request, SetAsideForm)
    rater = get_object_or_404(Rater, project=gate.project, pk=sent["rater"])
    set_rater_aside(gate, rater, sent["reason"], actor=request.user)
    return redirect(gate)


def fresh_round(request: Request, pk: int) -> HttpResponse:
    gate = load(request, Gate, pk, Permission.STEER)
    initial = {"guideline": gate.question.guideline.text, "raters": max(2, gate.batch.raters_needed)}
    return form_page(
        request,
        bind(request, RoundForm, initial=initial),
        lambda **values: batches.fresh_round(gate, **values, actor=request.user),
        question=gate.question,
        title="Start a fresh round",
        lead=f"Make the guideline clearer where raters differed. Linguists then label all of {gate} again.",
        button="Start the round",
    )
