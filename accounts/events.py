from django.db import transaction
from django.db.models import Model, Q, QuerySet

from accounts import chain
from accounts.models import Event, Project, User


def record(
    actor: User | None, action: str, subject: Model, summary: str, *, project: Project | None = None
) -> None:
    """Log a write. Call it inside that write's transaction, and keep items' text out of the summary.

    `project` chooses the log for a subject that belongs to none, such as a person.
    """
    event = Event(
        project=project or getattr(subject, "project", None),
        actor=actor,
        action=action,
        subject=f"{subject._meta.label_lower}:{subject.pk}",
        url=subject.get_absolute_url() if hasattr(subject, "get_absolute_url") else "",
        summary=summary,
    )
    event.sha256 = chain.fingerprint(event)
    event.save()
    # If this process dies first, the sweep chains the event.
    transaction.on_commit(lambda: chain.extend(event.project_id), robust=True)


def search(project: Project, *, words: str = "", **filters: object) -> QuerySet[Event]:
    """A project's events that hold every word, and match the `actor`, `action`, `since` and `until` given."""
    lookups = {"since": "created_at__date__gte", "until": "created_at__date__lte"}
    found = project.events.filter(**{lookups.get(name, name): v for name, v in filters.items() if v})
    for word in words.split():
        found = found.filter(
            Q(summary__icontains=word) | Q(action__icontains=word) | Q(actor__name__icontains=word)
        )
    return found.select_related("actor")
