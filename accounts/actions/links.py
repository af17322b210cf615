"""One-time links: the first admin's, invitations and password resets."""

import secrets
from collections.abc import Collection
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.db.models import QuerySet
from django.urls import resolve, reverse
from django.utils import timezone

from accounts import mail
from accounts.actions.projects import grant, role_names
from accounts.errors import Refused
from accounts.events import record
from accounts.evidence import digest
from accounts.models import Link, Project, Role, User
from accounts.permissions import Permission, permissions, require


def _issue(purpose: str, **fields: Any) -> str:
    token = secrets.token_urlsafe(24)
    life = timedelta(days=1 if purpose == Link.Purpose.RESET else 7)
    Link.objects.create(token_hash=digest(token), purpose=purpose, expires_at=timezone.now() + life, **fields)
    return reverse("link", args=[token])


def find(token: str) -> Link | None:
    return Link.objects.filter(token_hash=digest(token), expires_at__gt=timezone.now()).first()


def at(path: str) -> Link:
    """The link whose path has just been given out."""
    return Link.objects.get(token_hash=digest(resolve(path).kwargs["token"]))


def waiting(project: Project) -> QuerySet[Link]:
    """The project's invitations that can still be used."""
    return project.links.filter(expires_at__gt=timezone.now())


@transaction.atomic
def replace(purpose: str, user: User | None = None, made_by: User | None = None) -> str:
    """The path of a new link, which ends earlier ones like it. For commands: it checks no permission."""
    Link.objects.filter(purpose=purpose, user=user).delete()
    return _issue(purpose, user=user, made_by=made_by)


def for_first_admin() -> str:
    """The path of a new set-up link, or "" once the workspace has an account."""
    return "" if User.objects.filter(simulated=False).exists() else replace(Link.Purpose.SETUP)


def record_everywhere(actor: User | None, action: str, user: User, summary: str) -> None:
    """Who could act as a person matters to each of their projects."""
    projects: list[Project | None] = [*Project.objects.filter(memberships__user=user).distinct()]
    for project in projects or [None]:
        record(actor, action, user, summary, project=project)


@transaction.atomic
def recover(user: User) -> str:
    summary = f"Made a reset link for {user} from the command line."
    record_everywhere(None, "password.reset_offered", user, summary)
    return replace(Link.Purpose.RESET, user)


@transaction.atomic
def offer_reset(project: Project, user: User, *, actor: User) -> str:
    """Let a member set a new password. Gives the link's path, or "" if it went to them by email.

    Whoever sees the link can act as its owner, so an admin sees it only if that gains them no access.
    """
    require(actor, Permission.ADMINISTER, project)
    if user.simulated or not permissions(user, project):
        raise Refused(f"{user} has no password here.")
    if user.identities.filter(issuer=settings.OIDC_ISSUER).exists():
        raise Refused(f"{user} uses single sign-on, so their password is reset with its provider.")
    own = actor.memberships.filter(role=Role.ADMIN).values("project")
    beyond = user.memberships.exclude(project__in=own).exists() or (user.is_owner and user != actor)
    if beyond and not mail.is_set_up():
        raise Refused(
            f"{user} has access that you do not administer. "
            "Whoever runs Evenhand can make their link with `evenhand recover`."
        )
    how = "Emailed a reset link to" if mail.is_set_up() else "Made a reset link for"
    record_everywhere(actor, "password.reset_offered", user, f"{how} {user}.")
    path = replace(Link.Purpose.RESET, user, actor)
    if not mail.is_set_up():
        return path
    transaction.on_commit(lambda: mail.reset(user, path))
    return ""


@transaction.atomic
def ask_for_reset(email: str) -> None:
    """Email a reset link, if that address has an account with a password. The asker is not told which."""
    people = User.objects.filter(is_active=True, simulated=False)
    if user := people.exclude(identities__issuer=settings.OIDC_ISSUER).filter(email=email.lower()).first():
        record(None, "password.reset_asked", user, f"Someone asked for a reset link for {user}.")
        path = _issue(Link.Purpose.RESET, user=user)
        transaction.on_commit(lambda: mail.reset_unobserved(user, path))


@transaction.atomic
def invite(project: Project, roles: Collection[str], note: str, *, actor: User) -> str:
    """The path of a link that gives `roles` to whoever uses it first."""
    require(actor, Permission.ADMINISTER, project)
    record(actor, "member.invited", project, f"Invited {note or 'someone'} as {role_names(roles)}.")
    return _issue(Link.Purpose.INVITE, project=project, roles=list(roles), note=note, made_by=actor)


@transaction.atomic
def withdraw(project: Project, link_id: int, *, actor: User) -> None:
    require(actor, Permission.ADMINISTER, project)
    if project.links.filter(pk=link_id).delete()[0]:
        record(actor, "invitation.withdrawn", project, "Withdrew an invitation.")


def _spend(link: Link) -> None:
    if not Link.objects.filter(pk=link.pk, expires_at__gt=timezone.now()).delete()[0]:
        raise Refused("This link has just been used. Ask for a new one.")


@transaction.atomic
def join(link: Link, user: User) -> None:
    assert link.project is not None
    _spend(link)
    grant(link.project, user, link.roles)
    record(user, "member.joined", link.project, f"Joined as {role_names(link.roles)}.")


def sign_up(link: Link, *, name: str, email: str, password: str | None) -> User:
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
        save_password(link.user, "password.reset", "Set a new password from a reset link.")
    return link.user


@transaction.atomic
def save_password(user: User, action: str, summary: str) -> None:
    """Store the password that has been set on `user`, ending their other sessions, links and tokens."""
    user.secured_at = timezone.now()
    user.save(update_fields=["password", "secured_at"])
    Link.objects.filter(purpose=Link.Purpose.RESET, user=user).delete()
    record_everywhere(user, action, user, summary)
