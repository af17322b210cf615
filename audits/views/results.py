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
from audits.actions import auditing, findings, mismatches, ratings
from audits.forms import AssignForm, CommentForm
from audits.models import Audit, Finding
from catalog.queries import latest_gated
from engine.reports import document, observed, output, plots, tables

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
    """The latest audits like this one, each with its widest gap in flag rate or, of groups, in accuracy."""
    audits = queries.peers(audit).select_related("version", "suite", "gold")
    metric = "accuracy" if audit.observed else "flag_rate"
    rows: list[dict[str, Any]] = []
    for each in reversed(audits.order_by("-pk")[:HISTORY]):
        dimensions = each.report["dimensions"].values()
        tested = [d for d in dimensions if "untestable" not in d["obstacles"] and not d.get("crossed")]
        gaps = [gap for dimension in tested for gap in dimension["gaps"] if gap["metric"] == metric]
        rows.append({"audit": each, "gap": max(gaps, key=lambda gap: gap["estimate"], default=None)})
    scale = plots.scale_of([row["gap"] for row in rows if row["gap"]])
    return {
        "ticks": plots.ticks(scale, plots.POINT),
        "rows": [{**row, "plot": row["gap"] and plots.gap_plot(row["gap"], scale)} for row in rows],
    }


def _observed(audit: Audit) -> dict[str, Any]:
    """What the pages of an audit of observed groups, and of its findings, both need."""
    return {
        "report": audit.report,
        "margins": observed.margins(audit.report),
        "accuracy_caption": observed.ACCURACY_CAPTION,
    }


def audit(request: Request, pk: int) -> HttpResponse:
    audit = load(request, Audit, pk, Permission.READ)
    report, version = audit.report, audit.version
    current = queries.current_audits(version).values() if version else ()
    context: dict[str, Any] = {
        "audit": audit,
        "question": version and version.question,
        "meaning": tables.meaning(report),
        "history": _history(audit),
        "findings": audit.subject.findings.filter(kind=audit.kind).order_by("dimension"),
        "outdated": not queries.counts(audit),
        "others": [each for each in current if each and each.kind != audit.kind],
    }
    if audit.suite is None:
        context |= _observed(audit) | {
            "sentence": report["headline"].removesuffix(report["caveat"]).strip(),
            "dimensions": [observed.dimension(report, name) for name in observed.names(report)],
            "warnings": [*report["untested"], *(audit.table.record["warnings"] if audit.table else ())],
            "tested": observed.tested(report),
            "method": observed.METHOD,
            "limits": observed.LIMITS,
        }
        return render(request, "audits/observed.html", context)
    context |= {
        "dimensions": [_dimension(audit, name) for name, _ in tables.leading_first(report)],
        "larger_budget": auditing.larger_budget(audit),
        "cochran": tables.cochran(report),
        "uses": queries.uses(audit.suite),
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
    return download(content, f"audit {reports.subject(audit)}", extension)


def project_report(request: Request, pk: int, extension: str) -> HttpResponse:
    project = load(request, Project, pk, Permission.READ)
    return download(
        output.write_report(reports.project_evidence(project), extension), f"audits {project}", extension
    )


def finding(request: Request, pk: int) -> HttpResponse:
    finding = load(request, Finding, pk, Permission.READ)
    audit, version = finding.audit, finding.version
    context: dict[str, Any] = {
        "finding": finding,
        "question": version and version.question,
        "people": people_who(Permission.READ, finding.project).order_by("name"),
        "comments": finding.comments.select_related("author").order_by("pk"),
    }
    if audit.observed:
        dataset = (latest_gated(version.question) or version.dataset) if version else None
        context |= _observed(audit) | {
            "dimension": observed.dimension(audit.report, finding.dimension),
            "dataset": dataset,
            "comparison": dataset and dataset.comparisons.defer("result").order_by("pk").last(),
        }
        return render(request, "audits/observed_finding.html", context)
    context["dimension"] = _dimension(audit, finding.dimension)
    return render(request, "audits/finding.html", context)


@require_POST
def more_ratings(request: Request, pk: int) -> HttpResponse:
    finding = load(request, Finding, pk, Permission.DECIDE)
    ratings.ask_for_ratings(finding, actor=request.user)
    return redirect(finding)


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
