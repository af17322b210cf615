from django.db.models import Model

from accounts.models import Event, User


def record(actor: User | None, action: str, subject: Model, summary: str) -> None:
    """Log a write. Call it inside that write's transaction, and keep items' text out of the summary."""
    Event.objects.create(
        project=getattr(subject, "project", None),
        actor=actor,
        action=action,
        subject=f"{subject._meta.label_lower}:{subject.pk}",
        url=subject.get_absolute_url() if hasattr(subject, "get_absolute_url") else "",
        summary=summary,
    )
