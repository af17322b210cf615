import base64
import secrets

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from accounts.models import Event, Project


class Channel(models.Model):
    """Somewhere that a project's notices go, besides the inbox."""

    class Kind(models.TextChoices):
        EMAIL = "email"
        WEBHOOK = "webhook"

    project = models.ForeignKey(Project, models.PROTECT, related_name="channels")
    kind = models.CharField(max_length=20, choices=Kind)
    address = models.CharField(max_length=500)
    salt = models.CharField(max_length=64, default=secrets.token_hex)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "address"], name="channel_added_once")]

    def __str__(self) -> str:
        from engine.outside.calls import shown

        return self.address if self.kind == self.Kind.EMAIL else shown(self.address)

    def get_absolute_url(self) -> str:
        return reverse("notices", args=[self.project_id])

    @property
    def signing_key(self) -> bytes:
        """Made from the workspace's secret key, so the database alone does not give it away."""
        return salted_hmac("monitoring.webhook", self.salt, algorithm="sha256").digest()

    @property
    def secret(self) -> str:
        return f"whsec_{base64.b64encode(self.signing_key).decode()}"


class Delivery(models.Model):
    """One event on its way to one channel. With no `due_at` it has been sent, or given up."""

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="deliveries", db_index=False)
    event = models.ForeignKey(Event, models.PROTECT, related_name="+")
    tries = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(null=True, default=timezone.now)
    sent_at = models.DateTimeField(null=True)
    error = models.CharField(max_length=300, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["channel", "event"], name="delivered_once")]
        indexes = [models.Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="due_deliveries")]
