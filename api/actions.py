import secrets

from django.db import transaction
from django.utils import timezone

from accounts.events import record
from accounts.models import Project, User
from accounts.permissions import Permission, require
from api.models import NEEDS, Token, hashed

PER_MINUTE = 1_200


@transaction.atomic
def create_token(
    project: Project, *, name: str, purpose: str, per_minute: int = PER_MINUTE, actor: User
) -> tuple[Token, str]:
    """The token and its secret, which cannot be had again. Only an admin may exceed the usual rate."""
    require(actor, NEEDS[purpose] if per_minute <= PER_MINUTE else Permission.ADMINISTER, project)
    secret = f"evh_{secrets.token_urlsafe(32)}"
    token = Token.objects.create(
        project=project,
        owner=actor,
        name=name,
        purpose=purpose,
        per_minute=per_minute,
        secret_hash=hashed(secret),
        ending=secret[-4:],
    )
    record(actor, "token.created", token, f"Made the API token {name}, with the purpose {purpose}.")
    return token, secret


@transaction.atomic
def revoke_token(token: Token, *, actor: User) -> None:
    require(actor, Permission.VIEW if token.owner == actor else Permission.ADMINISTER, token.project)
    if Token.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now()):
        record(actor, "token.revoked", token, f"Revoked the API token {token}.")
