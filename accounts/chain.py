"""The hash chain of each project's event log, and of the events that belong to no project.

An event is hashed as it is written, and joins its chain just after its transaction commits. Joining inside
that transaction would make every writer on PostgreSQL wait for the slowest, such as a long import.
"""

import hashlib
from dataclasses import dataclass
from datetime import UTC

from django.db import transaction
from django.db.models import QuerySet

from accounts.evidence import digest
from accounts.models import Chain, Event


def content(event: Event) -> dict[str, str]:
    """What an event's hash covers. All of it is text, so that an export can be checked in any format."""
    return {
        "time": event.created_at.astimezone(UTC).isoformat(timespec="microseconds"),
        "project_id": str(event.project_id or ""),
        "actor_id": str(event.actor_id or ""),
        "action": event.action,
        "subject": event.subject,
        "url": event.url,
        "summary": event.summary,
    }


def fingerprint(event: Event) -> str:
    return digest(content(event))


def _link(previous: str, sha256: str) -> str:
    return hashlib.sha256((previous + sha256).encode()).hexdigest()


def _waiting() -> QuerySet[Event]:
    # The base manager allows the one update that an event ever gets.
    return Event._base_manager.filter(position=None)


def extend(project_id: int | None) -> None:
    """Chain a log's committed events."""
    waiting = _waiting().filter(project=project_id)
    if not waiting.exists():
        return
    with transaction.atomic():
        chain, _ = Chain.objects.select_for_update().get_or_create(log=project_id or 0)
        for pk, sha256 in list(waiting.order_by("pk").values_list("pk", "sha256")):
            chain.length, chain.head = chain.length + 1, _link(chain.head, sha256)
            waiting.filter(pk=pk).update(position=chain.length, chain_hash=chain.head)
        chain.save()


def sweep() -> None:
    for project_id in set(_waiting().values_list("project", flat=True)):
        extend(project_id)


@dataclass(frozen=True)
class Checked:
    events: int
    problems: list[str]

    @property
    def ok(self) -> bool:
        return not self.problems


def check_log(project_id: int | None) -> Checked:
    """Look for changed, missing and moved events in one log. It only reads, and people may go on working."""
    name = f"the log of project {project_id}" if project_id else "the workspace's log"
    # Read first: whatever it counts has been committed, and later events only lengthen the chain.
    end = Chain.objects.filter(log=project_id or 0).first() or Chain()
    count, problems, last, previous = 0, [], 0, ""
    for event in Event.objects.filter(project=project_id).order_by("position", "pk").iterator():
        count += 1
        if fingerprint(event) != event.sha256:
            problems.append(f"Event {event.pk} in {name} has been changed.")
        if event.position is None:
            continue
        if event.position > last + 1:
            problems.append(f"Entries are missing before event {event.pk} in {name}.")
        elif event.chain_hash != _link(previous, event.sha256) or (
            event.position == end.length and event.chain_hash != end.head
        ):
            problems.append(f"The chain of {name} breaks at event {event.pk}.")
        last, previous = event.position, event.chain_hash
    if last < end.length:
        problems.append(f"Entries are missing from the end of {name}: it had {end.length}, and has {last}.")
    return Checked(count, problems)


def check_chains() -> Checked:
    """Check every log of the workspace."""
    logs = {project or 0 for project in Event.objects.values_list("project", flat=True).distinct()}
    found = [check_log(log or None) for log in sorted(logs.union(Chain.objects.values_list("pk", flat=True)))]
    return Checked(sum(each.events for each in found), [text for each in found for text in each.problems])
