from typing import ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.urls import reverse
from django.utils import timezone

from accounts.evidence import Evidence


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> User:
        return self.get(email=(username or "").lower())


class User(AbstractBaseUser):
    email = models.EmailField(unique=True)
    name = models.CharField(max_length=100)
    is_active = models.BooleanField(default=True)
    secured_at = models.DateTimeField(null=True, help_text="When their way of signing in last changed.")
    is_owner = models.BooleanField(default=False, help_text="Set the workspace up.")
    simulated = models.BooleanField(default=False, help_text="One of the demo's cast, not a person.")

    objects: ClassVar[UserManager] = UserManager()
    USERNAME_FIELD = "email"

    def __str__(self) -> str:
        return self.name


class Project(models.Model):
    name = models.CharField(max_length=100)
    kappa_threshold = models.FloatField(default=0.70)
    min_items = models.PositiveIntegerField(default=50)
    rate_margin = models.FloatField(default=0.02)
    error_margin = models.FloatField(default=0.04)
    accuracy_margin = models.FloatField(default=0.05)
    mae_margin = models.FloatField(default=0.1)
    selection_margin = models.FloatField(null=True, help_text="Null while selection rates do not decide.")
    is_demo = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"{reverse('home')}#project-{self.pk}"

    @property
    def project(self) -> Project:
        """Everything that a page loads names the project whose roles guard it."""
        return self


class Role(models.TextChoices):
    LINGUIST = "linguist", "Linguist"
    LEAD = "lead", "Lead linguist"
    MANAGER = "manager", "Manager"
    ADMIN = "admin", "Admin"
    REVIEWER = "reviewer", "Reviewer"


class Membership(models.Model):
    """One role that one person holds in one project."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "project", "role"], name="role_held_once")]


class Link(models.Model):
    """A secret address. Only its hash is kept."""

    class Purpose(models.TextChoices):
        SETUP = "setup"
        INVITE = "invite"
        RESET = "reset"
        DEMO = "demo"

    token_hash = models.CharField(max_length=64, unique=True)
    purpose = models.CharField(max_length=20, choices=Purpose)
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="links")
    roles = models.JSONField(default=list)
    note = models.CharField(max_length=100, blank=True)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    made_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    expires_at = models.DateTimeField()


class Event(Evidence):
    """Who did what. An event with no actor is Evenhand's own doing."""

    project = models.ForeignKey(Project, models.PROTECT, null=True, related_name="events")
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    action = models.CharField(max_length=50)
    subject = models.CharField(max_length=100)
    url = models.CharField(max_length=200, blank=True)
    summary = models.TextField()
    sha256 = models.CharField(max_length=64, help_text="Of the fields above.")
    position = models.PositiveIntegerField(null=True, help_text="In its log's chain, once it has joined.")
    chain_hash = models.CharField(max_length=64, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["position", "project"], name="one_event_in_a_place")]
        indexes = [models.Index(fields=["project", "action"], name="events_by_action")]


class Chain(models.Model):
    """Where a log ends, so that a removed last event is missed."""

    log = models.BigIntegerField(primary_key=True, help_text="A project's id, or 0 for the workspace.")
    length = models.PositiveIntegerField(default=0)
    head = models.CharField(max_length=64, blank=True)


class Seal(Evidence):
    """The marks of a table's rows, from the id past `after` to `last`.

    One with no `after` is an amendment: it has the marks of erased rows, before and after.
    """

    table = models.CharField(max_length=100)
    after = models.BigIntegerField(null=True)
    last = models.BigIntegerField(default=0)
    columns = models.JSONField()
    marks = models.JSONField(help_text="By id.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["table", "after"], name="rows_sealed_once")]


class Identity(models.Model):
    """Who a person is to the single sign-on provider. Their address there may change; this does not."""

    user = models.ForeignKey(User, models.CASCADE, related_name="identities")
    issuer = models.CharField(max_length=500)
    subject = models.CharField(max_length=255)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], name="identity_has_one_account"),
            models.UniqueConstraint(fields=["issuer", "user"], name="account_has_one_identity"),
        ]


class Attempt(models.Model):
    """A recent try at signing in or at asking for a reset. Both names are hashed."""

    account = models.CharField(max_length=64, db_index=True)
    client = models.CharField(max_length=64, db_index=True)
    made_at = models.DateTimeField(default=timezone.now, db_index=True)
