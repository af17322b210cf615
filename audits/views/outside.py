"""Models that run elsewhere."""

from django.conf import settings
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from accounts.pages import Request, bind, form_page, load, posted
from accounts.permissions import Permission
from audits.actions import outside
from audits.forms import OutsideModelForm, ScoresForm, SecretForm
from audits.views.results import download
from catalog.models import Dataset, ModelVersion, Question
from catalog.queries import latest_gated
from engine.formats import MAX_BYTES
from engine.outside.score_files import score_columns


def register(request: Request, pk: int) -> HttpResponse:
    question = load(request, Question, pk, Permission.ADMINISTER)
    return form_page(
        request,
        bind(request, OutsideModelForm, question=question),
        lambda **values: outside.register(question, actor=request.user, **values),
        "audits/register.html",
        question=question,
        hosts=settings.MODEL_HOSTS,
        exportable=latest_gated(question),
        title="Register an outside model",
        lead="It is scored on the gold set and audited, like one trained here.",
        button="Register",
    )


@require_POST
def change_secret(request: Request, pk: int) -> HttpResponse:
    version = load(request, ModelVersion, pk, Permission.ADMINISTER)
    outside.change_secret(version, posted(request, SecretForm)["secret"], actor=request.user)
    messages.success(request, "The token is changed.")
    return redirect(version)


@require_POST
def variants(request: Request, pk: int) -> HttpResponse:
    version = load(request, ModelVersion, pk, Permission.ADMINISTER)
    return download(outside.export_variants(version, actor=request.user), f"texts for {version}", "csv")


def scores(request: Request, pk: int) -> HttpResponse:
    version = load(request, ModelVersion, pk, Permission.ADMINISTER)

    def upload(file: UploadedFile) -> ModelVersion:
        outside.upload_scores(version, file.read(MAX_BYTES + 1), actor=request.user)
        return version

    return form_page(
        request,
        bind(request, ScoresForm),
        upload,
        "audits/scores.html",
        version=version,
        question=version.question,
        columns=score_columns(version.question.answers),
        title=f"Scores of {str(version).lower()}",
        button="Upload the scores",
    )


@require_POST
def export_training(request: Request, pk: int) -> HttpResponse:
    dataset = load(request, Dataset, pk, Permission.ADMINISTER)
    return download(
        outside.export_training(dataset, actor=request.user), f"{dataset.question} {dataset}", "csv"
    )
