"""Audits, findings and reports."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from accounts.errors import Refused
from accounts.forms import ReasonForm
from accounts.models import Project
from accounts.pages import Request, load, posted
from accounts.permissions import Permission, people_who
from audits import queries, reports
from audits.actions import auditing, findings, mismatches
from audits.forms import AssignForm, CommentForm
from audits.models import Audit, Finding
from engine.reports import document, output, plots, tables

HISTORY = 12


def download(content: bytes, name: str, extension: str) -> HttpResponse:
    disposition = content_disposition_header(True, f"{slugify(name)}.{extension}")
    kind = output.FORMATS.get(extension, "text/csv; charset=utf-8")
    return HttpResponse(content, content_type=kind, headers={"Content-Disposition": disposition})


def _dimension(audit: Audit, name: str) -> dict[str, Any]:
    """A dimension's result, with its charts, tables and flipped examples."""
    result = audit.report["dimensions"][name]
    crossed = result["by_gender"] if result["templates"] else None
    cases = [case for case in audit.report["mismatches"] if case["dimension"] == name]
    shown = {
        "name": name,
        "flipped": [case for case in cases if case["flipped"]],
        "in_hundreds": tables.in_hundreds(result),
        "sensitivity": tables.sensitivity(result),
        "rates": tables.rates(result["groups"]),
        "crossed_rates": crossed and tables.rates(crossed["groups"]),
        "confusion": tables.confusion(result["one_name"]),
        "assumptions": tables.assumptions(result),
    }
    if plots.worth_plotting(result):
        shown |= {
            "widest": plots.widest(result),
            "every": plots.forest(result["gaps"]),
            "crossed": crossed
            and plots.forest([gap for gap in crossed["gaps"] if gap["metric"] == "flag_rate"]),
        }
    return {**result, **shown}


def _history(audit: Audit) -> dict[str, Any]:
    """The question's latest audits, each with its widest gap in flag rate."""
    audits = Audit.objects.filter(version__question=audit.version.question_id).select_related(
        "version", "suite"
    )
    rows: list[dict[str, Any]] = []
    for each in reversed(audits.order_by("-pk")[:HISTORY]):
        tested = [d for d in each.report["dimensions"].values() if "untestable" not in d["obstacles"]]
        gaps = [gap for dimension in tested for gap in dimension["gaps"] if gap["metric"] == "flag_rate"]
        rows.append({"audit": each, "gap": max(gaps, key=lambda gap: gap["estimate"], default=None)})
    scale = plots.scale_of([row["gap"] for row in rows if row["gap"]])
    return {
        "ticks": plots.ticks(scale, plots.POINT),
        "rows": [{**row, "plot": row["gap"] and plots.gap_plot(row["gap"], scale)} for row in rows],
    }


def audit(request: Request, pk: int) -> HttpResponse:
    audit = load(request, Audit, pk, Permission.READ)
    report = audit.report
    context = {
        "audit": audit,
        "question": audit.version.question,
        "dimensions": [_dimension(audit, name) for name, _ in tables.leading_first(report)],
        "meaning": tables.meaning(report),
        "larger_budget": auditing.larger_budget(audit),
        "cochran": tables.cochran(report),
        "history": _history(audit),
        "findings": audit.version.findings.order_by("dimension"),
        "uses": queries.uses(audit.suite),
        "outdated": audit != queries.current_audit(audit.version),
        "method": document.METHOD,
        "untested": document.UNTESTED,
        "limits": document.LIMITS,
    }
    return render(request, "audits/audit.html", context)


@require_POST
def audit_larger(request: Request, pk: int) -> HttpResponse:
    audit = load(request, Audit, pk, Permission.STEER)
    return redirect(auditing.request_larger_audit(audit, actor=request.user))


def audit_report(request: Request, pk: int, extension: str) -> HttpResponse:
    audit = load(request, Audit, pk, Permission.READ)
    content = output.write_report(reports.audit_evidence(audit), extension)
    return download(content, f"audit {audit.version.question} {audit.version}", extension)


def project_report(request: Request, pk: int, extension: str) -> HttpResponse:
    project = load(request, Project, pk, Permission.READ)
    return download(
        output.write_report(reports.project_evidence(project), extension), f"audits {project}", extension
    )


def finding(request: Request, pk: int) -> HttpResponse:
    finding = load(request, Finding, pk, Permission.READ)
    context = {
        "finding": finding,
        "question": finding.version.question,
        "dimension": _dimension(finding.audit, finding.dimension),
        "people": people_who(Permission.READ, finding.project).order_by("name"),
        "comments": finding.comments.select_related("author").order_by("pk"),
    }
    return render(request, "audits/finding.html", context)


@require_POST
def send(request: Request, pk: int) -> HttpResponse:
    finding = load(request, Finding, pk, Permission.DECIDE)
    mismatches.send_to_labelling(finding, actor=request.user)
    return redirect(finding)


@require_POST
def dismiss(request: Request, pk: int) -> HttpResponse:
    finding = load(request, Finding, pk, Permission.DECIDE)
    findings.dismiss(finding, posted(request, ReasonForm)["reason"], actor=request.user)
    return redirect(finding)


@require_POST
def assign(request: Request, pk: int) -> HttpResponse:
    finding = load(request, Finding, pk, Permission.STEER)
    chosen = posted(request, AssignForm)["assignee"]
    assignee = people_who(Permission.VIEW, finding.project).filter(pk=chosen).first()
    if chosen is not None and assignee is None:
        raise Refused("That person is not in this project.")
    findings.assign(finding, assignee, actor=request.user)
    return redirect(f"{finding.get_absolute_url()}#discussion")


@require_POST
def comment(request: Request, pk: int) -> HttpResponse:
    finding = load(request, Finding, pk, Permission.READ)
    findings.comment(finding, posted(request, CommentForm)["text"], actor=request.user)
    return redirect(f"{finding.get_absolute_url()}#discussion")
