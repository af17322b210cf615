"""Raising alerts from the counts, and closing them. Whatever came in while nothing ran is judged in order."""

from dataclasses import asdict
from datetime import date, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Max, Q
from django.utils import timezone

from accounts.errors import Refused, given
from accounts.events import record
from accounts.models import User
from accounts.permissions import Permission, require
from catalog.models import Question
from engine.monitoring import acceptance, budget, weekly
from monitoring.counts import hold
from monitoring.models import Alert, Feedback, Outcome, Policy, Watch
from monitoring.queries import traffic

# Few enough that the write lock is held for a moment only.
AT_A_TIME = 2_000
WEEKLY_CHECKS_APART = timedelta(minutes=1)


def raise_alert(question: Question, kind: str, model: str, headline: str, **fields: Any) -> None:
    """Unless the same one is open, or its week or batch has had one. Call it with the question held."""
    same = question.alerts.filter(kind=kind, model=model, company=fields.get("company", ""))
    if same.filter(Q(closed_at=None) | Q(key=fields.get("key"))).exists():
        return
    alert = Alert.objects.create(question=question, kind=kind, model=model, headline=headline, **fields)
    record(None, "alert.raised", alert, f"{question}: {headline}")


def watch_feedback(question: Question) -> None:
    waiting = question.feedback.filter(watched=False)
    while waiting.exists():
        with transaction.atomic():
            hold([question.pk])
            # The key shuffles events with one time, in case their sender sorted them by outcome.
            _observe(question, list(waiting.order_by("at", "key")[:AT_A_TIME]))


def _observe(question: Question, rows: list[Feedback]) -> None:
    watch = acceptance.Watch(**Watch.objects.get(pk=question.pk).state)
    monthly, watched = traffic.monthly_feedback(question.pk), traffic.watched(question.project_id)
    events = [(row.company, row.outcome == Outcome.ACCEPTED) for row in rows if row.outcome != Outcome.MISSED]
    least = Policy.of(question.project).least_events
    for fall in watch.observe(events, monthly=monthly, watched=watched):
        if fall.company is None or watch.counts[fall.company][1] >= least:
            headline = (
                f"Acceptance{f' at {fall.company}' if fall.company else ''} fell to {fall.observed:.0%} over "
                f"{fall.events:,} answers, where {fall.expected:.0%} was expected."
            )
            if fall.company and fall.events < least:
                headline = f"Acceptance at {fall.company} fell. It has too few recent answers to show a rate."
            raise_alert(question, Alert.Kind.ACCEPTANCE, "", headline, company=fall.company or "")
    Watch.objects.filter(pk=question.pk).update(state=asdict(watch))
    Feedback.objects.filter(pk__in=[row.pk for row in rows]).update(watched=True)


def watch_usage(question: Question) -> None:
    now = timezone.now()
    rested = Q(checked_at=None) | Q(checked_at__lte=now - WEEKLY_CHECKS_APART)
    due = Watch.objects.filter(rested, pk=question.pk).exclude(unchecked_from=None)
    if not due.exists():
        return
    with transaction.atomic():
        hold([question.pk])
        if first := due.values_list("unchecked_from", flat=True).first():
            served = question.tallies.filter(week__gte=first, sentences__gt=0)
            for model in served.values_list("model", flat=True).distinct():
                _judge_prevalence(question, model, first)
                _judge_drift(question, model, first)
            due.update(unchecked_from=None, checked_at=now)


def _history(question: Question, kind: str, model: str, first: date) -> list[date]:
    """The weeks to read: enough before `first` for its limits, and none from before a new normal."""
    normal = question.alerts.filter(kind=kind, model=model, normal=True).aggregate(week=Max("key"))["week"]
    start = first - 2 * weekly.HISTORY * traffic.WEEK
    return traffic.mondays(max(start, date.fromisoformat(normal)) if normal else start)


def _judge_prevalence(question: Question, model: str, first: date) -> None:
    kind = Alert.Kind.PREVALENCE
    weeks = _history(question, kind, model, first)
    _, usage = traffic.by_week(question.tallies.filter(model=model), weeks)
    chance = budget.weekly_chance(budget.PREVALENCE, traffic.watched(question.project_id))
    _, floor = traffic.floors(Policy.of(question.project))
    for week, point in zip(weeks, weekly.rates(usage, chance), strict=True):
        if week >= first and point and point.material and point.trials >= floor:
            headline = (
                f"Model {model} flagged {point.value:.1%} of its inputs in the week of {week.day} {week:%B}, "
                f"where {point.expected:.1%} was expected."
            )
            raise_alert(question, kind, model, headline, key=week.isoformat())


def _judge_drift(question: Question, model: str, first: date) -> None:
    kind = Alert.Kind.DRIFT
    weeks = _history(question, kind, model, first)
    scores = traffic.histograms(question.histograms.filter(model=model), weeks)
    chance = budget.weekly_chance(budget.DRIFT, traffic.watched(question.project_id))
    for week, point in zip(weeks, weekly.drift(scores, chance), strict=True):
        if week >= first and point and point.outside:
            headline = (
                f"The scores of model {model} shifted in the week of {week.day} {week:%B}: a stability index "
                f"of {point.value:.2f}, where the limit is {point.high:.2f}."
            )
            raise_alert(question, kind, model, headline, key=week.isoformat())


@transaction.atomic
def close(alert: Alert, reason: str, *, normal: bool = False, actor: User) -> None:
    """With `normal`, today's level becomes the baseline. Without, a change that goes on alerts again."""
    require(actor, Permission.DECIDE, alert.project)
    hold([alert.question_id])
    closing = {"closed_at": timezone.now(), "closed_by": actor, "reason": given(reason), "normal": normal}
    if not Alert.objects.filter(pk=alert.pk, closed_at=None).update(**closing):
        raise Refused("This alert is already closed.")
    if normal and alert.kind == Alert.Kind.ACCEPTANCE:
        watch = acceptance.Watch(**Watch.objects.get(pk=alert.question_id).state)
        watch.forget(alert.company or None)
        Watch.objects.filter(pk=alert.question_id).update(state=asdict(watch))
    how = " as the new normal" if normal else ""
    record(actor, "alert.closed", alert, f"Closed an alert on {alert.question}{how}: {closing['reason']}")
