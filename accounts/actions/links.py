"""One-time links: the first admin's, invitations and password resets."""

import secrets
from collections.abc import Collection
from datetime import timedelta
from typing import Any

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from accounts.actions.projects import grant, role_names
from accounts.errors import Refused
from accounts.events import record
from accounts.evidence import digest
from accounts.models import Link, Project, User
from accounts.permissions import Permission, require


def _issue(purpose: str, **fields: Any) -> str:
    token = secrets.token_urlsafe(24)
    life = timedelta(days=1 if purpose == Link.Purpose.RESET else 7)
    Link.objects.create(token_hash=digest(token), purpose=purpose, expires_at=timezone.now() + life, **fields)
    return reverse("link", args=[token])


def find(token: str) -> Link | None:
    return Link.objects.filter(token_hash=digest(token), expires_at__gt=timezone.now()).first()


@transaction.atomic
def replace(purpose: str, user: User | None = None) -> str:
    """The path of a new link, which ends earlier ones like it. For commands: it checks no permission."""
    Link.objects.filter(purpose=purpose, user=user).delete()
    return _issue(purpose, user=user)


@transaction.atomic
def recover(user: User) -> str:
    record(None, "password.reset_offered", user, f"Made a reset link for {user} from the command line.")
    return replace(Link.Purpose.RESET, user)


@transaction.atomic
def invite(project: Project, roles: Collection[str], note: str, *, actor: User) -> str:
    """The path of a link that gives `roles` to whoever uses it first."""
    require(actor, Permission.ADMINISTER, project)
    record(actor, "member.invited", project, f"Invited {note or 'someone'} as {role_names(roles)}.")
    return _issue(Link.Purpose.INVITE, project=project, roles=list(roles), note=note)


@transaction.atomic
def withdraw(project: Project, link_id: int, *, actor: User) -> None:
    require(actor, Permission.ADMINISTER, project)
    if project.links.filter(pk=link_id).delete()[0]:
        record(actor, "invitation.withdrawn", project, "Withdrew an invitation.")


def _spend(link: Link) -> None:
    if not Link.objects.filter(pk=link.pk).delete()[0]:
        raise Refused("This link has just been used. Ask for a new one.")


@transaction.atomic
def join(link: Link, user: User) -> None:
    assert link.project is not None
    _spend(link)
    grant(link.project, user, link.roles)
    record(user, "member.joined", link.project, f"Joined as {role_names(link.roles)}.")


def sign_up(link: Link, *, name: str, email: str, password: str) -> User:
    """Create an account from an invitation, or the workspace's first from the set-up link."""
    # Hashing is slow, so it happens before the write lock is taken.
    defaults = {"name": name, "password": make_password(password), "is_owner": link.project is None}
    with transaction.atomic():
        user, created = User.objects.get_or_create(email=email.lower(), defaults=defaults)
        if not created:
            raise Refused("That address already has an account. Sign in, then open this link again.")
        if link.project:
            join(link, user)
        else:
            _spend(link)
            record(user, "workspace.claimed", user, "Became the first admin.")
    return user


def reset_password(link: Link, password: str) -> User:
    assert link.user is not None
    link.user.set_password(password)
    with transaction.atomic():
        _spend(link)
        link.user.save(update_fields=["password"])
        record(link.user, "password.reset", link.user, "Set a new password.")
    return link.user
