from typing import Any

from django.db.models import F
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from accounts.models import User
from api.models import IN_FORCE, NEEDS, Token, hashed


class TokenAuthentication(BaseAuthentication):
    """Read afresh for each request, so a revocation or a lost role holds at once, in every process."""

    def authenticate(self, request: Request) -> tuple[User, Token] | None:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        # One row for each role that the owner holds in the token's project.
        rows = list(
            Token.objects.filter(
                IN_FORCE,
                secret_hash=hashed(secret.strip()),
                owner__is_active=True,
                owner__memberships__project=F("project"),
            )
            .annotate(role=F("owner__memberships__role"))
            .select_related("owner", "project__policy")
        )
        if not any(row.role in NEEDS[row.purpose].roles for row in rows):
            raise AuthenticationFailed(
                "The token is unknown or revoked, or its owner no longer holds the role that it needs."
            )
        return rows[0].owner, rows[0]

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class HasPurpose(BasePermission):
    """A view may name its `purposes`. Else reading takes a read or work token, and writing a work one."""

    def has_permission(self, request: Request, view: Any) -> bool:
        if request.auth is None:
            return False
        usual = [Token.Purpose.READ] * (request.method in SAFE_METHODS) + [Token.Purpose.WORK]
        purposes = getattr(view, "purposes", None) or usual
        if request.auth.purpose not in purposes:
            raise PermissionDenied(
                f"This needs a token with the purpose {' or '.join(purposes)}, not {request.auth.purpose}."
            )
        return True
