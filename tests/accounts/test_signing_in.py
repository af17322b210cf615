"""Throttling, resets and invitations. Mail goes to a real SMTP server."""

import email
import email.policy
import re
import runpy
import socket

import pytest
from aiosmtpd.controller import Controller
from django.db.models import F
from django.test import Client

from accounts import mail, throttle
from accounts.actions import links
from accounts.actions.projects import create_project, grant, set_roles
from accounts.errors import Refused
from accounts.models import Attempt, Project
from accounts.permissions import is_only_manager
from evenhand import api_settings
from tests.cast import PASSWORD, Cast, person, signed_in
from tests.server import wait_for

NEW = {"password": "another long password"}


def sign_in(password, address="ann@example.test", client="192.0.2.1", **headers):
    form = {"username": address, "password": password}
    return Client(REMOTE_ADDR=client).post("/login/", form, headers=headers).status_code


@pytest.mark.parametrize("address", ["ann@example.test", "nobody@example.test"])
def test_five_wrong_passwords_stop_a_client_for_a_while_whether_or_not_the_account_exists(cast, address):
    assert [sign_in("wrong", address) for _ in range(6)] == [200] * 5 + [429]
    assert sign_in(PASSWORD, address.upper(), x_forwarded_for="192.0.2.9") == 429
    assert sign_in(PASSWORD, client="192.0.2.2") == sign_in(PASSWORD, "ben@example.test") == 302
    Attempt.objects.update(made_at=F("made_at") - throttle.WINDOW)
    assert sign_in(PASSWORD) == 302


def test_guesses_spread_over_many_clients_are_stopped_and_a_reset_link_still_works(cast):
    assert [sign_in("wrong", client=f"192.0.2.{n}") for n in range(26)] == [200] * 25 + [429]
    assert Client().post(links.recover(cast.ann), NEW).url == "/"


def test_behind_tls_the_client_is_the_one_that_the_proxy_names(cast, settings):
    settings.BEHIND_TLS = True
    tries = [sign_in("wrong", x_forwarded_for=f"192.0.2.{n}, 2001:db8::{n}") for n in range(6)]
    assert (tries[-1], sign_in(PASSWORD, x_forwarded_for="192.0.2.7")) == (429, 302)


def test_signing_in_often_is_not_guessing(cast):
    assert {sign_in(PASSWORD) for _ in range(7)} == {302}


def test_changing_a_password_takes_the_old_one_and_ends_other_sessions_and_links(cast):
    here, elsewhere, link = signed_in(cast.ann), signed_in(cast.ann), links.recover(cast.ann)
    assert "not your current" in here.post("/account/", {"current": "wrong", **NEW}).text
    here.post("/account/", {"current": PASSWORD, **NEW})
    assert [visit.status_code for visit in (here.get("/"), elsewhere.get("/"), here.get(link))] == [
        200,
        302,
        410,
    ]


def test_without_email_an_admin_is_shown_a_reset_link_that_works_once_and_is_logged(cast):
    assert "sends no email" in Client().get("/login/forgotten/").text
    page = signed_in(cast.admin).post(f"/projects/{cast.project.pk}/people/{cast.ann.pk}/reset/")
    path = re.search(r"/link/[\w-]+/", page.text).group()
    assert [Client().post(path, NEW).status_code for _ in range(2)] == [302, 410]
    assert sign_in(NEW["password"]) == 302
    logged = cast.project.events.filter(action__startswith="password").order_by("pk")
    assert [event.actor for event in logged] == [cast.admin, cast.ann]


def test_a_reset_link_cannot_take_an_admin_into_another_project_or_the_owners_account(cast):
    grant(create_project("Other", actor=person("Dee", is_owner=True)), cast.ann, ["manager"])
    for member in (cast.ann, cast.admin):
        with pytest.raises(Refused, match="do not administer"):
            links.offer_reset(cast.project, member, actor=cast.member(f"Admin{member.pk}", "admin"))


def test_an_admins_links_end_with_their_role(cast):
    leaver = cast.member("Leaver", "admin")
    kept = [
        links.invite(cast.project, ["admin"], "", actor=leaver),
        links.offer_reset(cast.project, cast.ann, actor=leaver),
        links.invite(cast.project, ["lead"], "", actor=cast.admin),
    ]
    set_roles(cast.project, leaver, [], actor=cast.admin)
    assert [Client().get(path).status_code for path in kept] == [410, 410, 200]


def test_removing_the_other_manager_does_not_make_an_admin_the_only_one(cast):
    set_roles(cast.project, cast.manager, ["reviewer"], actor=cast.admin)
    set_roles(cast.project, cast.admin, ["admin", "manager"], actor=cast.admin)
    assert not is_only_manager(cast.admin, cast.project)
    assert is_only_manager(cast.admin, create_project("Alone", actor=cast.admin))


@pytest.fixture
def inbox(settings, transactional_db):
    received = []

    class Handler:
        async def handle_DATA(self, server, session, envelope):
            received.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as probe:
        host, port = probe.getsockname()
    settings.SMTP_HOST, options = host, api_settings.MAILERS["default"]["OPTIONS"]
    settings.MAILERS = {"default": {"OPTIONS": options | {"host": host, "port": port, "use_tls": False}}}
    settings.PUBLIC_URL = "https://evenhand.test"
    server = Controller(Handler(), hostname=host, port=port)
    server.start()
    yield received
    server.stop()


def link_in(message):
    return re.search(r"https://evenhand\.test(/link/\S+)", message.get_content()).group(1)


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("a@example.test", ""),
        ("Acme, Inc. <a@example.test>", "Acme, Inc."),
        ('"Acme, Inc." <a@example.test>', "Acme, Inc."),
        ("Société <a@example.test>", "Société"),
    ],
)
def test_mail_comes_from_the_sender_as_typed(inbox, settings, monkeypatch, typed, name):
    monkeypatch.setenv("EVENHAND_MAIL_FROM", typed)
    settings.DEFAULT_FROM_EMAIL = runpy.run_path(api_settings.__file__)["DEFAULT_FROM_EMAIL"]
    mail.reset(Cast().ann, "/link/")
    [sender] = inbox[0]["From"].addresses
    assert (sender.display_name, sender.addr_spec) == (name, "a@example.test")


def test_invitations_and_resets_go_by_email_when_it_is_set_up(inbox, settings):
    cast = Cast()
    Project.objects.update(name="Reviews\r\nBcc: spy@example.test")
    admin, people = signed_in(cast.admin), f"/projects/{cast.project.pk}/people/"
    invitation = {"roles": ["lead"], "email": "dee@example.test"}
    assert "/link/" not in admin.post(people, invitation, follow=True).text
    assert (inbox[0]["To"], inbox[0]["Bcc"]) == ("dee@example.test", None)
    assert "lead linguist" in Client().get(link_in(inbox[0])).text

    assert "/link/" not in admin.post(f"{people}{cast.ben.pk}/reset/", follow=True).text
    assert "ben@example.test" in Client().get(link_in(inbox[1])).text

    pages = [
        Client().post("/login/forgotten/", {"email": f"{name}@example.test"}, follow=True).text
        for name in ("nobody", "ANN")
    ]
    assert all("on its way" in page for page in pages)
    wait_for(lambda: len(inbox) == 3)
    assert Client().post(link_in(inbox[2]), NEW).url == "/"
    assert sign_in(NEW["password"]) == 302

    # This server offers no STARTTLS, so nothing may be sent to it.
    settings.MAILERS["default"]["OPTIONS"]["use_tls"] = True
    page = admin.post(people, invitation).text
    assert "was not sent" in page and "https://evenhand.test/link/" in page and len(inbox) == 3
