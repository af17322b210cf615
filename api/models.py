import hashlib

from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone

from accounts.models import Project, User
from accounts.permissions import Permission


class Token(models.Model):
    """It acts as its owner, in one project and for one purpose. Only its hash is kept."""

    class Purpose(models.TextChoices):
        SERVE = "serve", "Serve: highlight texts, and send users' feedback"
        EVENTS = "events", "Events: send usage and feedback for models that are served elsewhere"
        READ = "read", "Read: whatever your roles let you see"
        WORK = "work", "Work: whatever your roles let you see and do"
        PEOPLE = "people", "People: invite people, and change their roles"

    project = models.ForeignKey(Project, models.PROTECT, related_name="tokens")
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    name = models.CharField(max_length=100)
    purpose = models.CharField(max_length=20, choices=Purpose)
    secret_hash = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4, help_text="To tell tokens apart by.")
    per_minute = models.PositiveIntegerField()
    minute = models.BigIntegerField(default=0, help_text="The last in which it was used, from 1970.")
    spent = models.PositiveIntegerField(default=0, help_text="Requests handed to processes in that minute.")
    created_at = models.DateTimeField(default=timezone.now)
    revoked_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("tokens", args=[self.project_id])


# A new password ends the tokens that read evidence or give access. Those of production go on until revoked.
IN_FORCE = Q(revoked_at=None) & (
    Q(purpose__in=[Token.Purpose.SERVE, Token.Purpose.EVENTS])
    | Q(owner__secured_at=None)
    | Q(created_at__gt=F("owner__secured_at"))
)

# What a token's owner must hold, when it is made and for as long as it is used.
NEEDS: dict[str, Permission] = {
    Token.Purpose.SERVE: Permission.ADMINISTER,
    Token.Purpose.EVENTS: Permission.ADMINISTER,
    Token.Purpose.READ: Permission.VIEW,
    Token.Purpose.WORK: Permission.VIEW,
    Token.Purpose.PEOPLE: Permission.ADMINISTER,
}


def hashed(secret: str) -> str:
    """A secret is 256 random bits, so a fast hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()
