from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from accounts.models import Project, User
from annotation.models import Gate
from catalog.models import Question
from jobs.models import Job


class Watch(models.Model):
    """Where the watching of a question has got to. Its row is the lock on its counts and alerts."""

    question = models.OneToOneField(Question, models.PROTECT, primary_key=True, related_name="+")
    state = models.JSONField(default=dict, help_text="engine.monitoring.acceptance.Watch.")
    unchecked_from = models.DateField(null=True, help_text="The first week with usage not yet judged.")
    checked_at = models.DateTimeField(null=True)


class Alert(models.Model):
    class Kind(models.TextChoices):
        ACCEPTANCE = "acceptance", "Acceptance fell"
        PREVALENCE = "prevalence", "Prevalence changed"
        DRIFT = "drift", "Scores drifted"
        REVIEW = "review", "Fall on reviewed labels"

    question = models.ForeignKey(Question, models.PROTECT, related_name="alerts")
    kind = models.CharField(max_length=20, choices=Kind)
    company = models.CharField(max_length=100, blank=True, help_text="Set when it is one company's alone.")
    model = models.CharField(max_length=50)
    key = models.CharField(max_length=100, blank=True, help_text="The week or batch, which alerts only once.")
    headline = models.TextField()
    gate = models.ForeignKey(Gate, models.PROTECT, null=True, related_name="+")
    job = models.ForeignKey(
        Job, models.PROTECT, null=True, related_name="+", help_text="The audit it started."
    )
    created_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True)
    closed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    reason = models.TextField(blank=True)
    normal = models.BooleanField(default=False, help_text="It was closed as the new normal.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["question", "kind", "company", "model"],
                condition=Q(closed_at=None),
                name="alert_open_once",
            )
        ]

    def __str__(self) -> str:
        return f"Alert on {self.question}"

    def get_absolute_url(self) -> str:
        return reverse("alert", args=[self.pk])

    @property
    def project(self) -> Project:
        return self.question.project
