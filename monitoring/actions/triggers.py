"""Starting audits for alerts and the annual schedule. Both are read from state, so downtime loses none."""

from contextlib import suppress
from datetime import date, datetime, timedelta

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from accounts.errors import Refused
from accounts.prepared import prepared
from audits.actions import auditing
from audits.actions.auditing import start_audit
from audits.models import Audit
from audits.queries import kinds_for
from catalog.models import ModelVersion, Question
from catalog.queries import live_version
from monitoring.counts import hold
from monitoring.models import Alert

YEAR = timedelta(days=365)


@prepared
def _last_audited(version: ModelVersion) -> QuerySet[Audit, tuple[str, datetime]]:
    return Audit.objects.filter(version=version).values_list("kind").annotate(Max("created_at"))


def annual_due(live: ModelVersion) -> date:
    """A year from the live model's latest audit, or from its making. Of two kinds, the staler one counts."""
    needed = kinds_for(live)
    dates = [last for kind, last in _last_audited(live) if kind in needed]
    return timezone.localdate(min(dates, default=live.created_at)) + YEAR


def obstacle(live: ModelVersion | None) -> str:
    """Why no audit can start yet. One starts by itself as soon as it can."""
    if live is None:
        return "No model is live in Evenhand, so there is none to audit."
    return auditing.obstacle(live)


def start_audits(question: Question) -> None:
    live = live_version(question)
    if live is None or not (_unaudited(question) or _annual_waits(live)) or obstacle(live):
        return
    with suppress(Refused), transaction.atomic():
        hold([question.pk])
        if alerts := _unaudited(question):
            # Alerts that come together, or while an audit is under way, share that audit.
            reviewed = any(alert.kind == Alert.Kind.REVIEW for alert in alerts)
            cause = " ".join(alert.headline for alert in alerts[:5])
            job = start_audit(live, Audit.Trigger.REVIEW if reviewed else Audit.Trigger.ALERT, cause=cause)
            Alert.objects.filter(pk__in=[alert.pk for alert in alerts]).update(job=job)
        elif _annual_waits(live):
            start_audit(live, Audit.Trigger.ANNUAL, cause=f"It was due on {annual_due(live):%d %B %Y}.")


def _unaudited(question: Question) -> list[Alert]:
    return list(question.alerts.filter(job=None, closed_at=None).order_by("pk"))


def _annual_waits(live: ModelVersion) -> bool:
    """Any audit asked for since the date will do. One that failed waits for a person, like any job."""
    due = annual_due(live)
    asked = live.project.jobs.filter(key__startswith=f"audit:{live.pk}:", created_at__date__gte=due)
    return due <= timezone.localdate() and not asked.exists()
