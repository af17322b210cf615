"""All that monitoring does without being asked. Each part reads state, so it catches up after downtime."""

from accounts.models import Project
from monitoring.actions import alerts, reviews, texts, triggers


def sweep() -> None:
    projects = list(Project.objects.select_related("policy"))
    # First, so that a fault elsewhere cannot keep a text past its time.
    for project in projects:
        texts.admit(project)
        texts.expire(project)
    for project in projects:
        for question in project.questions.order_by("pk"):
            alerts.watch_feedback(question)
            alerts.watch_usage(question)
            reviews.ensure_scored(question)
            reviews.judge(question)
            triggers.start_audits(question)
            texts.gather_ready(question)
