"""The one registry of who may do what."""

from datetime import timedelta
from enum import Enum

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import Membership, Project, Role, User
from accounts.prepared import prepared
from accounts.remembering import remembered

REMOVED_MANAGER_COUNTS_FOR = timedelta(days=30)


class Permission(Enum):
    VIEW = ("open this project", *Role)
    LABEL = ("label", Role.LINGUIST, Role.LEAD)
    ADJUDICATE = ("rule on disagreements", Role.LEAD)
    # Linguists read no evidence: it shows their colleagues' labels, models' answers and items' purposes.
    READ = ("read the evidence", Role.MANAGER, Role.ADMIN, Role.REVIEWER)
    GUIDE = ("revise a guideline", Role.LEAD, Role.MANAGER, Role.ADMIN)
    ORGANISE = ("organise the work", Role.LEAD, Role.MANAGER, Role.ADMIN)
    STEER = ("do this", Role.MANAGER, Role.ADMIN)
    DECIDE = ("decide this", Role.MANAGER)
    ADMINISTER = ("do this", Role.ADMIN)

    def __init__(self, deed: str, *roles: Role) -> None:
        self.deed = deed
        self.roles = roles

    @property
    def holders(self) -> str:
        return " or ".join(role.label.lower() for role in self.roles)


@prepared
def _roles(user: User, project: Project) -> QuerySet[Membership, str]:
    return Membership.objects.filter(user=user, project=project).values_list("role", flat=True)


@remembered
def permissions(user: User, project: Project) -> set[Permission]:
    held = set(_roles(user, project))
    return {permission for permission in Permission if held.intersection(permission.roles)}


def denied(permission: Permission) -> PermissionDenied:
    return PermissionDenied(
        f"You need the role of {permission.holders} to {permission.deed}. An admin can give it, under People."
    )


def require(actor: User, permission: Permission, project: Project) -> None:
    if permission not in permissions(actor, project):
        raise denied(permission)


def people_who(permission: Permission, project: Project) -> QuerySet[User]:
    return User.objects.filter(
        is_active=True, memberships__project=project, memberships__role__in=permission.roles
    ).distinct()


def is_only_manager(user: User, project: Project) -> bool:
    """A manager whom someone else removed still counts for a while, or an admin could clear their own way."""
    removals = project.events.filter(
        action="manager.removed", created_at__gt=timezone.now() - REMOVED_MANAGER_COUNTS_FOR
    )
    return not (
        people_who(Permission.DECIDE, project).exclude(pk=user.pk).exists()
        or removals.exclude(subject=f"accounts.user:{user.pk}").exists()
    )


def may_create_projects(user: User) -> bool:
    return user.is_owner or user.memberships.filter(role=Role.ADMIN).exists()
