"""Uploaded tables of predictions."""

from pathlib import PurePath
from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.errors import Refused
from accounts.models import Project
from accounts.pages import Request, bind, form_page, load
from accounts.permissions import Permission
from annotation import staging
from audits import queries
from audits.actions import observed
from audits.models import PredictionTable
from audits.table_forms import ColumnsForm, TableFileForm
from engine.errors import BadInput
from engine.formats import MAX_BYTES
from engine.formats.grid import read_grid
from jobs.models import ACTIVE, Job


def tables(request: Request, pk: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.READ)
    rows = project.prediction_tables.defer("counts").select_related("uploaded_by").order_by("-pk")
    context = {
        "tables": [(table, table.audits.order_by("pk").last()) for table in rows],
        "findings": queries.table_findings(project).reverse(),
        "jobs": project.jobs.filter(state__in=ACTIVE, key__startswith="table-audit:").order_by("pk"),
    }
    return render(request, "audits/tables.html", context)


def upload(request: Request, pk: int) -> HttpResponse:
    """First the file, which is put by; then its columns."""
    project = load(request, Project, pk, Permission.STEER)
    token = request.POST.get("staged", "")
    form = TableFileForm({}, label_suffix="") if token else bind(request, TableFileForm)
    try:
        if token:
            return _columns(request, project, staging.fetch(token, request.user))
        if form.is_valid():
            file = form.cleaned_data["file"]
            return _columns(request, project, staging.Staged(file.name, file.read(MAX_BYTES + 1)))
    except (Refused, BadInput) as refusal:
        form.errors.clear()
        form.add_error(None, str(refusal))
    context = {
        "form": form,
        "title": "Audit a table of predictions",
        "lead": "See whether any model’s errors fall alike on each group. Only counts are kept.",
        "button": "Choose the columns",
    }
    return render(request, "form.html", context)


def _columns(request: Request, project: Project, file: staging.Staged) -> HttpResponse:
    from engine.groups.predictions import guess, guess_order

    grid = read_grid(file.data, [])
    guessed = guess(grid)
    options: dict[str, Any] = {"columns": list(grid.columns), "guess": guessed}
    if file.token:
        form = bind(request, ColumnsForm, **options)
    else:
        answers = {"truth": guessed.truth, "prediction": guessed.prediction}
        initial = answers | {
            "staged": staging.keep(file, request.user),
            "name": PurePath(file.name).stem[:100],
            "order": "\n".join(guess_order(grid, *filter(None, answers.values()))),
        }
        form = ColumnsForm(label_suffix="", initial=initial, **options)

    def start(staged: str, **choices: Any) -> Job:
        job = observed.upload_table(project, file.data, actor=request.user, **choices)
        staging.discard(staged, request.user)
        return job

    return form_page(
        request,
        form,
        start,
        "audits/columns.html",
        title=f"Columns of {file.name}",
        lead=f"It has {len(grid.where):,} rows. Check these guesses.",
        warnings=grid.warnings,
        button="Audit",
    )


@require_POST
def audit_again(request: Request, pk: int) -> HttpResponse:
    table = load(request, PredictionTable, pk, Permission.STEER)
    return redirect(observed.audit_table(table, actor=request.user))
