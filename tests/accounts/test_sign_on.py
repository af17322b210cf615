"""Single sign-on, against a provider on this machine."""

import pytest
import requests
from django.test import Client
from joserfc.jwk import RSAKey

from accounts.actions import links
from accounts.models import Link, User
from tests.cast import PASSWORD, signed_in
from tests.provider import Provider


@pytest.fixture(scope="module")
def provider():
    provider = Provider()
    yield provider
    provider.server.shutdown()


@pytest.fixture(autouse=True)
def _configured(provider, settings, db):
    settings.OIDC_ISSUER = provider.issuer
    settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = "evenhand", "secret"


@pytest.fixture
def authorise(provider):
    def authorise(client, subject, address, query=None, **claims):
        """Sign in at the provider, and give the address that it sends the browser back to."""
        provider.claims = {"sub": subject, "email": address, "email_verified": True, "name": "Dee"} | claims
        return requests.get(client.get("/login/sso/", query).url, allow_redirects=False).headers["Location"]

    return authorise


@pytest.fixture
def sign_on(authorise):
    def sign_on(*arguments, **claims):
        client = Client()
        return client.get(authorise(client, *arguments, **claims), follow=True)

    return sign_on


def who(page):
    return getattr(page.wsgi_request.user, "email", None)


def test_a_member_signs_on_loses_their_password_and_is_known_after_their_address_changes(cast, sign_on):
    earlier = signed_in(cast.ann)
    assert "/login/sso/" in Client().get("/login/").text
    page = sign_on("1", "Ann@example.test", {"next": "/account/"})
    assert (who(page), page.wsgi_request.path) == ("ann@example.test", "/account/")
    assert earlier.get("/").status_code == 302
    assert not Client().login(username="ann@example.test", password=PASSWORD)
    page = sign_on("1", "ben@example.test", {"next": "https://elsewhere.test/"})
    assert (who(page), page.redirect_chain) == ("ann@example.test", [("/", 302)])
    assert "another identity" in sign_on("2", "ann@example.test").text


def test_sign_up_stays_closed_but_an_invitation_lets_one_person_in(cast, sign_on):
    assert "Ask an admin for an invitation." in sign_on("1", "dee@example.test").text
    token = links.invite(cast.project, ["lead"], "", actor=cast.admin).split("/")[2]
    assert who(sign_on("1", "dee@example.test", {"link": token})) == "dee@example.test"
    assert User.objects.get(name="Dee").memberships.get().role == "lead"
    assert who(sign_on("2", "eve@example.test", {"link": token})) is None


def test_the_set_up_link_makes_the_first_admin_and_a_reset_link_makes_nobody(cast, sign_on):
    assert who(sign_on("1", "dee@example.test", {"link": links.recover(cast.ann).split("/")[2]})) is None
    sign_on("1", "dee@example.test", {"link": links.replace(Link.Purpose.SETUP).split("/")[2]})
    assert User.objects.get(name="Dee").is_owner


def test_an_address_that_the_provider_has_not_confirmed_opens_no_account(cast, sign_on, settings):
    assert "did not confirm" in sign_on("1", "ann@example.test", email_verified=None).text
    settings.OIDC_TRUST_EMAIL = True
    assert who(sign_on("1", "ann@example.test", email_verified=False)) is None
    assert who(sign_on("1", "ann@example.test", email_verified=None)) == "ann@example.test"


def test_an_answer_counts_only_in_the_browser_that_asked(cast, authorise):
    page = Client().get(authorise(Client(), "1", "ann@example.test"), follow=True)
    assert who(page) is None and "Try again" in page.text


@pytest.mark.parametrize(
    "wrong", [{"iss": "https://other.test"}, {"aud": "other"}, {"nonce": "old"}, {"exp": 1}]
)
def test_a_token_that_was_not_made_for_this_sign_on_is_refused(cast, sign_on, wrong):
    page = sign_on("1", "ann@example.test", **wrong)
    assert who(page) is None and "could not be checked" in page.text


def test_so_is_one_signed_with_another_key(cast, sign_on, provider, monkeypatch):
    monkeypatch.setattr(provider, "key", RSAKey.generate_key(2048))
    assert "could not be checked" in sign_on("1", "ann@example.test").text


def test_an_address_that_the_token_lacks_is_asked_for(cast, sign_on, provider):
    provider.profile = {"sub": "1", "email": "ann@example.test", "email_verified": True}
    assert who(sign_on("2", None, email_verified=None)) is None
    assert who(sign_on("1", None, email_verified=None)) == "ann@example.test"


def test_a_provider_that_fails_is_named_and_with_none_the_routes_are_absent(settings):
    settings.OIDC_ISSUER += "/absent"
    assert "did not answer" in Client().get("/login/sso/", follow=True).text
    settings.OIDC_ISSUER = ""
    assert Client().get("/login/sso/").status_code == 404
    assert "/login/sso/" not in Client().get("/login/").text
