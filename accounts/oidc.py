"""The OpenID Connect exchange. Only a site that has a provider imports this, or the library behind it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.django_client import OAuth
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from joserfc.errors import JoseError

from accounts.actions.sign_on import Claims
from accounts.errors import Refused


@contextmanager
def _provider() -> Iterator[Any]:
    try:
        yield OAuth().register(
            "provider",
            client_id=settings.OIDC_CLIENT_ID,
            client_secret=settings.OIDC_CLIENT_SECRET,
            server_metadata_url=f"{settings.OIDC_ISSUER}/.well-known/openid-configuration",
            client_kwargs={
                "scope": "openid email profile",
                "code_challenge_method": "S256",
                "default_timeout": 10,
            },
        )
    except OSError:
        raise Refused("The sign-on provider did not answer as expected. Try again in a moment.") from None
    except AuthlibBaseError, JoseError, ValueError:
        raise Refused("The sign-on was declined, had expired or could not be checked. Try again.") from None


def begin(request: HttpRequest, callback: str) -> HttpResponse:
    with _provider() as provider:
        return provider.authorize_redirect(request, callback)


def finish(request: HttpRequest) -> Claims:
    """Who the provider says this is, once the state, signature, issuer, audience and nonce are checked."""
    with _provider() as provider:
        issuers = [settings.OIDC_ISSUER, f"{settings.OIDC_ISSUER}/"]
        required = {
            "iss": {"essential": True, "values": issuers},
            "aud": {"essential": True, "value": settings.OIDC_CLIENT_ID},
        }
        token = provider.authorize_access_token(request, claims_options=required)
        if not (claims := token.get("userinfo")):
            raise Refused("The sign-on provider sent no ID token. It must allow the scope `openid`.")
        # Some providers leave the address out of the ID token.
        if "email" not in claims and (more := provider.userinfo(token=token)).get("sub") == claims["sub"]:
            claims = {**more, **claims}
    return Claims(
        subject=str(claims["sub"]),
        email=str(claims.get("email") or "").lower(),
        verified=claims.get("email_verified", settings.OIDC_TRUST_EMAIL) in (True, "true"),
        name=str(claims.get("name") or ""),
    )
