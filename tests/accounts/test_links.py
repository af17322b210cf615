import re
from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.test import Client
from django.utils import timezone

from accounts.actions import links
from accounts.actions.projects import create_project, grant
from accounts.errors import Refused
from accounts.models import Link, User
from tests.cast import PASSWORD, person, signed_in

ACCOUNT = {"name": "Dee", "email": "Dee@Example.test", "password": PASSWORD}


def test_the_set_up_link_creates_the_first_admin_once(db):
    path = links.replace(Link.Purpose.SETUP)
    client = Client()
    assert client.get(path).status_code == 200
    assert "Start a project" in client.post(path, ACCOUNT, follow=True).text
    assert Client().post(path, {**ACCOUNT, "email": "late@example.test"}).status_code == 410
    assert User.objects.get().is_owner


def test_a_new_set_up_link_ends_the_last(db):
    first = links.replace(Link.Purpose.SETUP)
    links.replace(Link.Purpose.SETUP)
    assert Client().get(first).status_code == 410


def test_anyone_else_gets_the_login_page_and_any_case_of_their_address_works(cast):
    client = Client()
    assert client.get("/").url == "/login/?next=/"
    assert "do not match" in client.post("/login/", {"username": "ann@example.test", "password": "no"}).text
    assert client.post("/login/", {"username": "ANN@example.test", "password": PASSWORD}).url == "/"


def test_an_invitation_gives_its_roles_and_no_more(cast):
    page = signed_in(cast.admin).post(f"/projects/{cast.project.pk}/people/", {"roles": ["lead", "manager"]})
    path = re.search(r"/link/[\w-]+/", page.text).group()
    Client().post(path, ACCOUNT)
    dee = User.objects.get(email="dee@example.test")
    assert set(dee.memberships.values_list("role", flat=True)) == {"lead", "manager"}
    assert not dee.is_owner
    assert Client().get(path).status_code == 410


def test_someone_with_an_account_joins_with_it(cast):
    path, dee = links.invite(cast.project, ["reviewer"], "", actor=cast.admin), person("Dee")
    assert "already has an account" in Client().post(path, ACCOUNT).text
    signed_in(dee).post(path)
    assert dee.memberships.get().role == "reviewer"


def test_a_weak_password_leaves_the_link_unspent(cast):
    path = links.invite(cast.project, ["linguist"], "", actor=cast.admin)
    assert "too short" in Client().post(path, {**ACCOUNT, "password": "short"}).text
    assert Client().get(path).status_code == 200


def test_expired_and_withdrawn_invitations_do_not_work(cast):
    expired = links.invite(cast.project, ["linguist"], "", actor=cast.admin)
    Link.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    withdrawn = links.invite(cast.project, ["linguist"], "", actor=cast.admin)
    links.withdraw(cast.project, Link.objects.latest("pk").pk, actor=cast.admin)
    assert [Client().get(path).status_code for path in (expired, withdrawn)] == [410, 410]


def test_two_people_who_opened_one_link_cannot_both_use_it(cast):
    token = links.invite(cast.project, ["admin"], "", actor=cast.admin).split("/")[2]
    first, second = links.find(token), links.find(token)
    links.sign_up(first, **ACCOUNT)
    with pytest.raises(Refused):
        links.sign_up(second, **{**ACCOUNT, "email": "late@example.test"})
    assert not User.objects.filter(email="late@example.test").exists()


def test_only_an_admin_invites(cast):
    with pytest.raises(PermissionDenied):
        links.invite(cast.project, ["admin"], "", actor=cast.manager)


def test_a_reset_signs_other_sessions_out(cast):
    earlier = signed_in(cast.admin)
    Client().post(links.recover(cast.admin), {"password": "another long password"})
    assert earlier.get("/").status_code == 302
    assert Client().login(username=cast.admin.email, password="another long password")


def test_the_demo_link_and_role_switcher_do_nothing_outside_the_demo(cast):
    actor = person("Actor", simulated=True)
    assert Client().get(links.replace(Link.Purpose.DEMO, actor)).status_code == 410
    assert signed_in(actor).post("/demo/switch/", {"role": "admin"}).status_code == 404


def test_an_admins_reset_link_ends_when_its_owner_gains_access(cast):
    path = links.offer_reset(cast.project, cast.ann, actor=cast.admin)
    assert Client().get(path).status_code == 200
    grant(create_project("Another", actor=person("Other", is_owner=True)), cast.ann, ["manager"])
    assert Client().get(path).status_code != 200
