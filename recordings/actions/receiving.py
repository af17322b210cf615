"""Files arrive one at a time, so that a bad one, or a broken connection, costs no other."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import Project, User
from accounts.permissions import Permission, require
from engine.errors import BadInput
from engine.recordings.limits import MAX_BYTES
from recordings import files
from recordings.models import Arrival

LIFE = timedelta(days=1)
LONGEST_NAME = 200


def waiting(project: Project, user: User) -> QuerySet[Arrival]:
    return project.arrivals.filter(uploader=user).order_by("pk")


def receive(project: Project, file: Any, *, actor: User) -> Arrival:
    """Check and store an uploaded file. It gets its event once it is added to the project."""
    require(actor, Permission.ADMINISTER, project)
    arrival = Arrival(project=project, uploader=actor, name=file.name[:LONGEST_NAME])
    try:
        if len(file.name) > LONGEST_NAME:
            raise BadInput(f"The file’s name has more than {LONGEST_NAME} characters. Shorten it.")
        arrival.facts = files.examine(file, file.name)
    except BadInput as problem:
        arrival.problem = str(problem)
    else:
        arrival.file = files.store(file, files.KEPT)
    arrival.save()
    return arrival


def turn_away(project: Project, name: str, *, actor: User) -> Arrival:
    """Note a file that was too large to send, so that it is reported with the rest of its upload."""
    require(actor, Permission.ADMINISTER, project)
    problem = f"The file is larger than the limit of {MAX_BYTES >> 20:,} MB. Shorten or compress it."
    name = "".join(filter(str.isprintable, name[:LONGEST_NAME]))
    return project.arrivals.create(uploader=actor, name=name, problem=problem)


@transaction.atomic
def discard(arrivals: Iterable[Arrival]) -> None:
    """Those that another request has just added are gone, and their files stay."""
    rows = Arrival.objects.select_for_update().filter(pk__in=[each.pk for each in arrivals])
    files.delete_on_commit([each.file for each in rows])
    rows.delete()


def sweep() -> None:
    if stale := list(Arrival.objects.filter(created_at__lt=timezone.now() - LIFE)[:500]):
        discard(stale)
