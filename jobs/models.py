from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from accounts.models import Project, User

ACTIVE = ("queued", "running")


class Queue(models.TextChoices):
    """Each has workers of its own, so that nothing short waits behind a training run."""

    SHORT = "short"
    HEAVY = "heavy"


class Pulse(models.Model):
    """When a part of the site last showed a sign of life on one machine."""

    part = models.CharField(max_length=20)
    host = models.CharField(max_length=255)
    seen_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["part", "host"], name="one_pulse_for_a_part")]


class Job(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued", "Waiting"
        RUNNING = "running", "Running"
        DONE = "done", "Done"
        FAILED = "failed", "Failed"
        CANCELLED = "cancelled", "Cancelled"

    project = models.ForeignKey(Project, models.PROTECT, related_name="jobs")
    title = models.CharField(max_length=300)
    handler = models.CharField(max_length=200, help_text="Dotted path of a function that takes a Run.")
    arguments = models.JSONField(default=dict)
    key = models.CharField(max_length=200, db_index=True, help_text="The same work has the same key.")
    lane = models.CharField(max_length=100, blank=True, help_text="Jobs in one lane run one at a time.")
    queue = models.CharField(max_length=10, choices=Queue, default=Queue.HEAVY)
    topic = models.CharField(max_length=100, blank=True, db_index=True, help_text="What the job is about.")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    state = models.CharField(max_length=20, choices=State, default=State.QUEUED, db_index=True)
    attempt = models.PositiveIntegerField(default=0)
    losses = models.PositiveIntegerField(default=0, help_text="Attempts whose worker died.")
    progress = models.FloatField(default=0)
    log = models.TextField(blank=True)
    error = models.TextField(blank=True)
    result_url = models.CharField(max_length=200, blank=True)

    created_at = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(null=True)
    heartbeat_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["key"], condition=Q(state__in=ACTIVE), name="job_not_doubled"),
            models.UniqueConstraint(
                fields=["lane"], condition=Q(state="running") & ~Q(lane=""), name="one_job_in_a_lane"
            ),
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.pk])

    @property
    def active(self) -> bool:
        return self.state in ACTIVE

    @property
    def latest_line(self) -> str:
        return self.log.rstrip().rpartition("\n")[2].partition("  ")[2]
