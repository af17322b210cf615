from collections.abc import Collection

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q

from accounts.errors import Refused
from accounts.events import record
from accounts.locks import locked
from accounts.models import Link, Membership, Project, Role, User
from accounts.permissions import Permission, may_create_projects, permissions, require

# Each standard's name in the log, and the direction in which it gets easier to meet.
STANDARDS = {
    "kappa_threshold": ("the kappa threshold", -1),
    "min_items": ("the gate's smallest sample", -1),
    "rate_margin": ("the margin for flag rate and accuracy", 1),
    "error_margin": ("the margin for wrong flags and misses", 1),
    "accuracy_margin": ("the margin for observed groups' accuracy", 1),
    "mae_margin": ("the margin for observed groups' absolute error", 1),
    "selection_margin": ("the margin for observed groups' selection rates", 1),
}


@transaction.atomic
def create_project(name: str, *, actor: User) -> Project:
    """Start a project in which `actor` holds every role."""
    if not may_create_projects(actor):
        raise PermissionDenied("Only an admin can start a project.")
    project = Project.objects.create(name=name)
    grant(project, actor, Role.values)
    record(actor, "project.created", project, f"Created the project {name}.")
    return project


def grant(project: Project, user: User, roles: Collection[str]) -> None:
    Membership.objects.bulk_create(
        [Membership(project=project, user=user, role=Role(role)) for role in roles], ignore_conflicts=True
    )
    # An admin may hold a reset link for them, which was judged against the access that they had before.
    Link.objects.filter(purpose=Link.Purpose.RESET, user=user, made_by__isnull=False).delete()


def role_names(roles: Collection[str]) -> str:
    return ", ".join(role.label.lower() for role in Role if role in roles)


@transaction.atomic
def set_roles(project: Project, user: User, roles: Collection[str], *, actor: User) -> None:
    """Replace a member's roles. With none they leave the project, and their work stays."""
    project = locked(project)
    require(actor, Permission.ADMINISTER, project)
    lost = project.memberships.filter(user=user).exclude(role__in=roles)
    if user != actor and lost.filter(role=Role.MANAGER).exists():
        record(actor, "manager.removed", user, f"Took the role of manager from {user}.", project=project)
    if lost.filter(role=Role.ADMIN).exists():
        # A link kept from their time as an admin would let them back in.
        Link.objects.filter(Q(project=project) | Q(purpose=Link.Purpose.RESET), made_by=user).delete()
    lost.delete()
    grant(project, user, roles)
    if not project.memberships.filter(role=Role.ADMIN).exists():
        raise Refused("A project needs an admin. Make someone else an admin first.")
    record(actor, "member.changed", project, f"Set the roles of {user} to {role_names(roles) or 'none'}.")


@transaction.atomic
def set_standards(project: Project, *, actor: User, **standards: float | None) -> None:
    """Change the gate's and the audit's standards from now on. Only a manager may loosen one."""
    require(actor, Permission.STEER, project)
    project = locked(project)
    for field, new in standards.items():
        name, looser = STANDARDS[field]
        old = getattr(project, field)
        if new == old:
            continue
        # Having no margin is looser than any.
        loosened = new is None or (old is not None and (new - old) * looser > 0)
        if loosened and Permission.DECIDE not in permissions(actor, project):
            raise Refused(f"Only a manager can loosen {name}. Ask one of the project's managers.")
        setattr(project, field, new)
        verb = "loosened" if loosened else "tightened"
        change = " to ".join("none" if value is None else f"{value:g}" for value in (old, new))
        record(actor, f"standard.{verb}", project, f"{verb.capitalize()} {name} from {change}.")
    project.save()
