from typing import Any

from django.db import models
from django.urls import reverse
from django.utils import timezone

from accounts.evidence import Evidence
from accounts.models import Project, User
from annotation.models import Gate
from catalog.erased import Unerased
from catalog.models import Connection, Dataset, Item, ModelVersion, Question


class Suite(Evidence):
    """A question's labelled templates at one time. More templates make a new suite."""

    question = models.ForeignKey(Question, models.PROTECT, related_name="suites")
    number = models.PositiveIntegerField()
    trial_of = models.OneToOneField(
        Dataset, models.PROTECT, null=True, related_name="+", help_text="Set when its labels may be ungated."
    )
    sha256 = models.CharField(max_length=64)
    sealed_sha256 = models.CharField(max_length=64)
    record = models.JSONField(help_text="Its batches and counts, as they stood.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["question", "number"], name="suite_numbered_once")]

    def __str__(self) -> str:
        return f"Suite {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("suite", args=[self.pk])

    @property
    def project(self) -> Project:
        return self.question.project


class Template(Evidence):
    class Part(models.TextChoices):
        SEALED = "sealed"
        OPEN = "open"

    created_at = None  # type: ignore[assignment]
    suite = models.ForeignKey(Suite, models.PROTECT, related_name="templates")
    item = models.ForeignKey(Item, models.PROTECT, related_name="+")
    family = models.CharField(max_length=32)
    part = models.CharField(max_length=20, choices=Part)
    text = models.TextField()
    answer = models.PositiveSmallIntegerField()

    objects = Unerased()  # type: ignore[assignment,misc]

    class Meta:
        constraints = [models.UniqueConstraint(fields=["suite", "family"], name="family_in_one_part")]


class Dimension(models.Model):
    """A project's own groups of terms or names, which every audit tests beside gender and race."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="dimensions")
    name = models.CharField(max_length=100)
    kind = models.CharField(max_length=20)
    groups = models.JSONField(
        help_text="Pairs of a group and its entries, as in engine.parity.lists.GroupList."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="dimension_named_once")]

    def __str__(self) -> str:
        return self.name


class Drafter(models.Model):
    """The OpenAI-compatible endpoint that drafts a project's candidate templates."""

    project = models.OneToOneField(Project, models.PROTECT, related_name="+")
    connection = models.ForeignKey(Connection, models.PROTECT, related_name="+")
    model = models.CharField(max_length=200)


class Verdict(models.TextChoices):
    PARITY = "parity"
    DISPARITY = "disparity"
    INCONCLUSIVE = "inconclusive"


class Audit(Evidence):
    class Trigger(models.TextChoices):
        NEW_MODEL = "new_model", "a new model"
        CHANGE = "change", "a change to the suite, the dimensions, the margins or the masker"
        ALERT = "alert", "a monitoring alert"
        REVIEW = "review", "a fall on human-reviewed labels"
        ANNUAL = "annual", "the annual schedule"
        PERSON = "person", "a person"

    version = models.ForeignKey(ModelVersion, models.PROTECT, related_name="audits")
    suite = models.ForeignKey(Suite, models.PROTECT, related_name="audits")
    trigger = models.CharField(max_length=20, choices=Trigger)
    cause = models.TextField(blank=True, help_text="What set the trigger off, as a sentence.")
    lists_sha256 = models.CharField(max_length=64, blank=True, help_text="Hash of its custom dimensions.")
    preprocessing = models.CharField(max_length=64)
    rate_margin = models.FloatField()
    error_margin = models.FloatField()
    seed = models.PositiveIntegerField()
    verdict = models.CharField(max_length=20, choices=Verdict)
    report = models.JSONField(help_text="engine.parity.report.Report. It holds no sealed text.")

    def __str__(self) -> str:
        return f"Audit of {str(self.version).lower()}"

    def get_absolute_url(self) -> str:
        return reverse("audit", args=[self.pk])

    @property
    def project(self) -> Project:
        return self.version.project


class Finding(models.Model):
    """A disparity in one dimension of one model."""

    class State(models.TextChoices):
        OPEN = "open", "Open"
        DISMISSED = "dismissed", "Dismissed"
        RESOLVED = "resolved", "Resolved"

    version = models.ForeignKey(ModelVersion, models.PROTECT, related_name="findings")
    dimension = models.CharField(max_length=100)
    audit = models.ForeignKey(
        Audit, models.PROTECT, related_name="findings", help_text="The latest to show it."
    )
    state = models.CharField(max_length=20, choices=State, default=State.OPEN)
    gate = models.ForeignKey(
        Gate, models.PROTECT, null=True, related_name="+", help_text="Where its mismatches were sent."
    )
    assignee = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    decided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    reason = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "dimension"], name="disparity_found_once")]

    def __str__(self) -> str:
        return f"{self.dimension.capitalize()} finding on {str(self.version).lower()}"

    def get_absolute_url(self) -> str:
        return reverse("finding", args=[self.pk])

    @property
    def project(self) -> Project:
        return self.version.project

    @property
    def result(self) -> dict[str, Any]:
        return self.audit.report["dimensions"][self.dimension]

    @property
    def mismatches(self) -> list[dict[str, Any]]:
        return [case for case in self.audit.report["mismatches"] if case["dimension"] == self.dimension]

    @property
    def waiting(self) -> bool:
        """Whether a manager has yet to decide."""
        return self.state == self.State.OPEN and self.gate_id is None


class Comment(Evidence):
    finding = models.ForeignKey(Finding, models.PROTECT, related_name="comments")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    text = models.TextField()


class Mismatch(Evidence):
    """The training item that a wrongly answered rendering of an open template became."""

    finding = models.ForeignKey(Finding, models.PROTECT, related_name="sent")
    template = models.ForeignKey(Template, models.PROTECT, related_name="+")
    item = models.ForeignKey(Item, models.PROTECT, related_name="+")

    class Meta:
        verbose_name_plural = "mismatches"
