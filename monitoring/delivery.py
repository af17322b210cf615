"""Sending notices by email and webhook. A notice is a logged event, so it holds no item's text."""

import base64
import hmac
import json
import smtplib
import time
from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.db.models import F, Q
from django.utils import timezone

from accounts.mail import site_address
from accounts.models import Event
from engine.errors import BadInput
from monitoring.models import Channel, Delivery

NOTICES = {
    "alert.raised": "A monitoring alert",
    "finding.opened": "A finding waits for a manager",
    "gate.shut": "A batch did not pass the gate",
    "model.audited": "An audit has finished",
    "model.approved": "A model waits for promotion",
    "model.promoted": "A model was promoted",
    "model.rolled_back": "A model was rolled back",
    "retrain.started": "A retrain started by itself",
    "texts.gathered": "Served texts wait for linguists",
}
FIRST_NOTICE = "Notices are set up"
# Seconds before each further try: about two days in all.
WAITS = (5, 30, 120, 600, 3_600, 4 * 3_600, 12 * 3_600, 24 * 3_600)
TIMEOUT = 5


class Undelivered(Exception):
    pass


def sweep() -> None:
    for channel in Channel.objects.all():
        own = Q(action="channel.added", subject=f"monitoring.channel:{channel.pk}")
        events = Event.objects.filter(
            Q(action__in=NOTICES) | own, project=channel.project_id, created_at__gte=channel.created_at
        ).exclude(pk__in=channel.deliveries.values("event"))
        Delivery.objects.bulk_create(
            [Delivery(channel=channel, event=event) for event in events.order_by("pk")], ignore_conflicts=True
        )
    # A slow receiver must not keep this thread from the jobs for long.
    deadline = time.monotonic() + TIMEOUT
    due = Delivery.objects.filter(due_at__lte=timezone.now()).select_related("channel", "event__project")
    for delivery in due.order_by("due_at", "pk")[:100]:
        if time.monotonic() < deadline:
            _attempt(delivery)


def _attempt(delivery: Delivery) -> None:
    row, tries = Delivery.objects.filter(pk=delivery.pk), delivery.tries
    # Claimed first, so that two sweeps never both send it, and one that dies while sending loses nothing.
    if not row.filter(tries=tries).update(tries=F("tries") + 1, due_at=timezone.now() + timedelta(minutes=2)):
        return
    try:
        (_post if delivery.channel.kind == Channel.Kind.WEBHOOK else _mail)(delivery)
    except (Undelivered, BadInput) as failure:
        again = timezone.now() + timedelta(seconds=WAITS[tries]) if tries < len(WAITS) else None
        row.update(due_at=again, error=str(failure)[:300])
    else:
        row.update(due_at=None, sent_at=timezone.now(), error="")


def _mail(delivery: Delivery) -> None:
    event = delivery.event
    if not settings.SMTP_HOST:
        raise Undelivered("EVENHAND_SMTP_HOST is not set.")
    subject = " ".join(f"[{event.project}] {NOTICES.get(event.action, FIRST_NOTICE)}".split())
    try:
        send_mail(
            subject, f"{event.summary}\n\n{site_address()}{event.url}\n", None, [delivery.channel.address]
        )
    except (smtplib.SMTPException, OSError, ValueError) as error:
        raise Undelivered(f"The mail server did not take it ({type(error).__name__}).") from None


def _post(delivery: Delivery) -> None:
    """Signed as the Standard Webhooks specification says."""
    import httpx

    from engine.outside.calls import LOOPBACK, check_address

    event, channel = delivery.event, delivery.channel
    url = check_address(channel.address, settings.MODEL_HOSTS)
    data = {
        "project": event.project_id,
        "subject": event.subject,
        "summary": event.summary,
        "url": site_address() + event.url,
    }
    body = json.dumps({"type": event.action, "timestamp": event.created_at.isoformat(), "data": data})
    name, now = f"notice_{event.pk}", str(int(time.time()))
    signature = hmac.digest(channel.signing_key, f"{name}.{now}.{body}".encode(), "sha256")
    headers = {
        "content-type": "application/json",
        "webhook-id": name,
        "webhook-timestamp": now,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    options = {"timeout": TIMEOUT, "follow_redirects": False, "trust_env": url.host not in LOOPBACK}
    try:
        # Streamed, so that the reply's body is never read.
        with httpx.stream("POST", url, content=body, headers=headers, **options) as reply:  # type: ignore[arg-type]
            if not reply.is_success:
                raise Undelivered(f"It answered HTTP {reply.status_code}.")
    except httpx.HTTPError as error:
        raise Undelivered(f"It could not be reached ({type(error).__name__}).") from None
