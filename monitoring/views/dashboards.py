from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.models import Project
from accounts.pages import Request, bind, form_page, load
from accounts.permissions import Permission
from catalog.models import Question
from catalog.queries import live_version
from engine.monitoring import weekly
from monitoring import charts
from monitoring.actions import alerts, texts, triggers
from monitoring.forms import CloseForm
from monitoring.models import Alert, KeptText, Policy
from monitoring.queries import traffic
from monitoring.queries.mismatches import ready_to_retrain
from monitoring.queries.reviews import LATEST, record_of, reviews

SHOWN_WEEKS = 26
COMPANIES_A_PAGE = 12


def overview(request: Request, pk: int) -> HttpResponse:
    project = load(request, Project, pk, Permission.READ)
    questions, policy = list(project.questions.order_by("pk")), Policy.of(project)
    rated = [(question, traffic.lines(question.tallies.all(), "question", policy)) for question in questions]
    lines = [found[0] if found else traffic.Line("", None, None, 0) for _, found in rated]
    lives = [live_version(question) for question in questions]
    dues = [live and triggers.annual_due(live) for live in lives]
    context = {
        "rows": list(zip(questions, lives, dues, charts.side_by_side(lines), strict=True)),
        "alerts": Alert.objects.filter(question__project=project, closed_at=None).select_related("question"),
        "any_traffic": any(found for _, found in rated),
    }
    return render(request, "monitoring/overview.html", context)


def _weekly_charts(question: Question, model: str, company: str) -> dict[str, Any]:
    chosen = {name: value for name, value in (("model", model), ("company", company)) if value}
    weeks = traffic.mondays(traffic.weeks_ago(SHOWN_WEEKS + weekly.HISTORY - 1))
    series = traffic.by_week(question.tallies.filter(**chosen), weeks)
    found = {}
    floors = traffic.floors(Policy.of(question.project))
    for name, counts, floor in zip(("acceptance", "prevalence"), series, floors, strict=True):
        points = [point if point and point.trials >= floor else None for point in weekly.rates(counts)]
        found[name] = charts.over_time(weeks[-SHOWN_WEEKS:], points[-SHOWN_WEEKS:])
    # Two models' scores cannot be compared, so drift is always one model's.
    latest = question.histograms.order_by("week", "pk").values_list("model", flat=True).last()
    points = weekly.drift(traffic.histograms(question.histograms.filter(model=model or latest), weeks))
    drift = charts.over_time(weeks[-SHOWN_WEEKS:], points[-SHOWN_WEEKS:], percent=False)
    return {**found, "drift": drift, "drift_model": model or latest}


def dashboard(request: Request, pk: int) -> HttpResponse:
    question = load(request, Question, pk, Permission.READ)
    model, company = (request.GET.get(name, "").replace("\0", "").strip() for name in ("model", "company"))
    policy, live, tallies = Policy.of(question.project), live_version(question), question.tallies.all()
    of_model = tallies.filter(model=model) if model else tallies
    of_company = tallies.filter(company=company) if company else tallies
    companies = traffic.lines(of_model.exclude(company=""), "company", policy)
    shown = [line for line in companies if line.acceptance or line.prevalence]
    shown.sort(key=lambda line: (not line.outside, -(line.acceptance.trials if line.acceptance else 0)))
    context = {
        "question": question,
        "model": model,
        "company": company,
        "policy": policy,
        "live": live,
        "due": live and triggers.annual_due(live),
        "total": next(iter(traffic.lines(of_model & of_company, "question", policy)), None),
        **_weekly_charts(question, model, company),
        "models": charts.side_by_side(traffic.lines(of_company, "model", policy)),
        "names": sorted(line.name for line in shown),
        "page": Paginator(charts.side_by_side(shown), COMPANIES_A_PAGE).get_page(request.GET.get("page")),
        "withheld": len(companies) - len(shown),
        "alerts": question.alerts.filter(closed_at=None).order_by("-pk"),
        "closed": question.alerts.exclude(closed_at=None).order_by("-pk")[:LATEST],
        "records": [record_of(review) for review in reviews(question).order_by("-pk")[:LATEST]],
        "reports": texts.waiting(question, KeptText.Kind.REPORT).count(),
        "samples": texts.waiting(question, KeptText.Kind.SAMPLE).count(),
        "ready": ready_to_retrain(question)[0],
        "kind": "" if live is None or live.of_text else live.item_kind,
    }
    return render(request, "monitoring/dashboard.html", context)


@require_POST
def gather_reports(request: Request, pk: int) -> HttpResponse:
    return redirect(texts.gather_reports(load(request, Question, pk, Permission.STEER), actor=request.user))


def alert(request: Request, pk: int) -> HttpResponse:
    alert = load(request, Alert, pk, Permission.READ)
    question, live = alert.question, live_version(alert.question)

    def close(reason: str, normal: bool) -> Alert:
        alerts.close(alert, reason, normal=normal, actor=request.user)
        return alert

    chart = (
        alert.kind != Alert.Kind.REVIEW and _weekly_charts(question, alert.model, alert.company)[alert.kind]
    )
    return form_page(
        request,
        bind(request, CloseForm),
        close,
        "monitoring/alert.html",
        alert=alert,
        question=question,
        chart=chart,
        live=live,
        obstacle=triggers.obstacle(live),
    )
