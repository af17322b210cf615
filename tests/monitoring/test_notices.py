import base64
import hmac
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.utils import timezone

from accounts.errors import Refused
from accounts.events import record
from accounts.permissions import Permission
from engine.errors import BadInput
from monitoring import delivery, inbox
from monitoring.actions.choices import add_channel
from monitoring.models import Delivery
from tests.cast import signed_in


@pytest.fixture
def receiver(settings):
    """Answers with each of its `statuses` in turn, and then with 204."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.got.append((self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(server.statuses.pop(0) if server.statuses else 204)
            self.send_header("Location", "/moved")
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.got, server.statuses = [], []
        settings.MODEL_HOSTS = [f"127.0.0.1:{server.server_port}"]
        server.url = f"http://{settings.MODEL_HOSTS[0]}/hook"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def sweep_later():
    Delivery.objects.exclude(due_at=None).update(due_at=timezone.now())
    delivery.sweep()


def test_a_webhook_is_signed_retried_without_following_redirects_and_sent_once(cast, receiver):
    record(None, "alert.raised", cast.question, "From before the webhook.")
    channel = add_channel(cast.project, receiver.url, actor=cast.admin)
    delivery.sweep()
    receiver.got.clear()
    receiver.statuses += [500, 307]
    record(None, "alert.raised", cast.question, "Acceptance fell.")
    delivery.sweep()
    delivery.sweep()
    assert len(receiver.got) == 1
    for _ in range(3):
        sweep_later()
    assert [path for path, _, _ in receiver.got] == ["/hook"] * 3
    assert len({headers["webhook-id"] for _, headers, _ in receiver.got}) == 1
    _, headers, body = receiver.got[-1]
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    signature = hmac.digest(base64.b64decode(channel.secret.removeprefix("whsec_")), signed, "sha256")
    assert headers["webhook-signature"] == f"v1,{base64.b64encode(signature).decode()}"
    assert json.loads(body)["data"]["summary"] == "Acceptance fell."


def test_a_host_off_the_operators_list_is_never_called_and_the_admin_is_told(cast, receiver, settings):
    add_channel(cast.project, receiver.url, actor=cast.admin)
    settings.MODEL_HOSTS = []
    with pytest.raises(BadInput, match="EVENHAND_MODEL_HOSTS"):
        add_channel(cast.project, f"{receiver.url}2", actor=cast.admin)
    for _ in range(12):
        sweep_later()
    assert not receiver.got and Delivery.objects.values_list("tries", "due_at").get() == (9, None)
    (notice,) = inbox.own_notices(cast.project, {Permission.ADMINISTER})
    assert "given up" in signed_in(cast.admin).get(notice.url).text


def test_email_needs_a_mail_server_and_keeps_a_projects_name_on_one_line(cast, settings, mailoutbox):
    settings.SMTP_HOST = ""
    with pytest.raises(Refused, match="EVENHAND_SMTP_HOST"):
        add_channel(cast.project, "team@example.test", actor=cast.admin)
    settings.SMTP_HOST = "localhost"
    cast.project.name = "Reviews\nBcc: x@example.test"
    cast.project.save()
    signed_in(cast.admin).post(f"/projects/{cast.project.pk}/notices/", {"address": "team@example.test"})
    record(None, "alert.raised", cast.question, "Acceptance fell.")
    record(None, "item.ruled", cast.question, "Not a notice.")
    delivery.sweep()
    _, mail = mailoutbox
    assert mail.recipients() == ["team@example.test"] and "Acceptance fell." in mail.body
    assert mail.subject == "[Reviews Bcc: x@example.test] A monitoring alert"
