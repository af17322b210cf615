from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.forms import ReasonForm
from accounts.pages import Request, load, posted
from accounts.permissions import Permission
from audits import queries
from audits.actions import findings, mismatches
from audits.models import Audit, Finding, Suite, Template

METRICS = {"flag_rate": "Flag rate", "accuracy": "Accuracy", "fpr": "Wrong flags", "fnr": "Misses"}


def _dimension(audit: Audit, name: str) -> dict[str, Any]:
    """A dimension's result, with the widest gap in each measure and its flipped examples."""
    result = audit.report["dimensions"][name]
    widest = [
        {**max(gaps, key=lambda gap: gap["estimate"]), "measure": measure}
        for metric, measure in METRICS.items()
        if (gaps := [gap for gap in result["gaps"] if gap["metric"] == metric])
    ]
    cases = [case for case in audit.report["mismatches"] if case["dimension"] == name]
    return {**result, "name": name, "widest": widest, "flipped": [case for case in cases if case["flipped"]]}


def audit(request: Request, pk: int) -> HttpResponse:
    audit = load(request, Audit, pk, Permission.READ)
    context = {
        "audit": audit,
        "question": audit.version.question,
        "dimensions": [_dimension(audit, name) for name in sorted(audit.report["dimensions"])],
        "findings": audit.version.findings.order_by("dimension"),
        "uses": queries.uses(audit.suite),
        "outdated": audit != queries.current_audit(audit.version),
    }
    return render(request, "audits/audit.html", context)


def finding(request: Request, pk: int) -> HttpResponse:
    finding = load(request, Finding, pk, Permission.READ)
    context = {
        "finding": finding,
        "question": finding.version.question,
        "dimension": _dimension(finding.audit, finding.dimension),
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


def suite(request: Request, pk: int) -> HttpResponse:
    suite = load(request, Suite, pk, Permission.READ)
    shown = suite.templates.filter(part=Template.Part.OPEN).order_by("pk")
    context = {
        "suite": suite,
        "question": suite.question,
        "uses": queries.uses(suite),
        "page": Paginator(shown, 25).get_page(request.GET.get("page")),
    }
    return render(request, "audits/suite.html", context)
