"""What monitoring puts in people's inboxes. It is worked out afresh, like every other step."""

from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import QuerySet
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone

from accounts.models import Project
from accounts.permissions import Permission
from accounts.prepared import prepared
from catalog.models import Question
from catalog.queries import live_version
from monitoring.actions.triggers import annual_due, obstacle
from monitoring.models import Alert, Channel
from monitoring.queries.reviews import disagreements


class Notice(NamedTuple):
    """The fields of a step, after its stage."""

    text: str
    action: str
    url: str
    who: Permission


@prepared
def _open_alerts(question: Question) -> QuerySet[Alert]:
    return Alert.objects.filter(question=question, closed_at=None).order_by("pk")


@prepared
def _channels(project: Project) -> QuerySet[Channel]:
    return Channel.objects.filter(project=project).order_by("pk")


def question_notices(question: Question) -> Iterator[Notice]:
    for alert in _open_alerts(question):
        yield Notice(alert.headline, "Review the alert", alert.get_absolute_url(), Permission.DECIDE)
    live = live_version(question)
    if live and (due := annual_due(live)) < timezone.localdate():
        text = f"The annual audit of {str(live).lower()} was due on {due:%d %B %Y}. {obstacle(live)}"
        yield Notice(text.strip(), "See the model", live.get_absolute_url(), Permission.STEER)


def own_notices(project: Project, held: set[Permission]) -> Iterator[Notice]:
    """Those that belong to no one question, for someone who holds `held`."""
    if Permission.LABEL in held and (count := len(disagreements(project))):
        text = f"{count:,} text{pluralize(count)} on which the model disagreed with linguists."
        yield Notice(text, "Review", reverse("disagreements", args=[project.pk]), Permission.LABEL)
    for channel in _channels(project) if Permission.ADMINISTER in held else ():
        latest = channel.deliveries.filter(tries__gt=0).order_by("pk").last()
        if latest and latest.error and latest.tries > 2:
            text = f"Notices are not reaching {channel}. {latest.error}"
            yield Notice(text, "See notices", channel.get_absolute_url(), Permission.ADMINISTER)
