from collections.abc import Sequence

from django.db import transaction

from accounts.events import record
from accounts.locks import locked
from accounts.models import Project, User
from accounts.permissions import Permission, require
from audits.models import Dimension
from engine.parity.lists import GroupList, check_together


@transaction.atomic
def add_dimensions(project: Project, lists: Sequence[GroupList], *, actor: User) -> None:
    """Audits that lack them stop counting, so the live and the newest models are audited again."""
    require(actor, Permission.STEER, project)
    check_together(
        [*locked(project).dimensions.values_list("name", flat=True), *(each.name for each in lists)]
    )
    for listed in lists:
        project.dimensions.create(name=listed.name, kind=listed.kind, groups=list(listed.groups.items()))
        record(actor, "dimension.added", project, f"Added {listed.name} to the dimensions that audits test.")


@transaction.atomic
def remove_dimension(dimension: Dimension, *, actor: User) -> None:
    """It loosens the audit, so it takes a manager. Past audits and findings stay."""
    require(actor, Permission.DECIDE, dimension.project)
    record(actor, "dimension.removed", dimension.project, f"Stopped testing {dimension} in audits.")
    dimension.delete()
