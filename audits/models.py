from typing import Any

from django.db import models
from django.urls import reverse
from django.utils import timezone

from accounts.evidence import Evidence
from accounts.models import Project, User
from annotation.models import Gate
from catalog.erased import Unerased
from catalog.models import Connection, Dataset, Item, ModelVersion, Question
from engine.reports.observed import worse_off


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

    objects = Unerased()  # type: ignore[misc]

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


class Kind(models.TextChoices):
    SWAPPED = "swapped", "swapped identities"
    OBSERVED = "observed", "observed groups"


class PredictionTable(Evidence):
    """Any model's uploaded predictions, kept as counts. Tables with one name are of one model."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="prediction_tables")
    name = models.CharField(max_length=100)
    sha256 = models.CharField(max_length=64, help_text="Of the file, which is not kept.")
    record = models.JSONField(help_text="Its columns, levels and groups' sources, and any warnings.")
    counts = models.JSONField(help_text="engine.groups.predictions.Counts.")
    uploaded_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"{reverse('prediction-tables', args=[self.project_id])}#table-{self.pk}"


class OfSubject:
    """An audit or a finding is about a model version or a table of predictions, and never both."""

    version: Any
    table: Any

    @property
    def subject(self) -> ModelVersion | PredictionTable:
        return self.version or self.table

    @property
    def subject_name(self) -> str:
        """As it reads within a sentence."""
        return str(self.version).lower() if self.version else f"“{self.table}”"

    @property
    def project(self) -> Project:
        return self.subject.project


ONE_SUBJECT = models.Q(version=None, table__isnull=False) | models.Q(version__isnull=False, table=None)


class Audit(OfSubject, Evidence):
    """One of swapped identities has a suite. One of observed groups has a gold set, or a table."""

    class Trigger(models.TextChoices):
        NEW_MODEL = "new_model", "a new model"
        CHANGE = "change", "a change to the suite, the dimensions, the margins or the masker"
        ALERT = "alert", "a monitoring alert"
        REVIEW = "review", "a fall on human-reviewed labels"
        ANNUAL = "annual", "the annual schedule"
        PERSON = "person", "a person"

    kind = models.CharField(max_length=20, choices=Kind, default=Kind.SWAPPED)
    version = models.ForeignKey(ModelVersion, models.PROTECT, null=True, related_name="audits")
    table = models.ForeignKey(PredictionTable, models.PROTECT, null=True, related_name="audits")
    suite = models.ForeignKey(Suite, models.PROTECT, null=True, related_name="audits")
    gold = models.ForeignKey(Dataset, models.PROTECT, null=True, related_name="+")
    trigger = models.CharField(max_length=20, choices=Trigger)
    cause = models.TextField(blank=True, help_text="What set the trigger off, as a sentence.")
    lists_sha256 = models.CharField(max_length=64, blank=True, help_text="Hash of its custom dimensions.")
    preprocessing = models.CharField(max_length=64)
    rate_margin = models.FloatField(help_text="For flag rate and accuracy; of observed groups, accuracy.")
    error_margin = models.FloatField(help_text="For FPR and FNR; of observed groups, absolute error.")
    selection_margin = models.FloatField(null=True, help_text="Set if selection rates decided too.")
    seed = models.PositiveIntegerField(default=0)
    verdict = models.CharField(max_length=20, choices=Verdict)
    report = models.JSONField(help_text="The engine's Report or GroupReport. It holds no sealed text.")

    class Meta:
        constraints = [models.CheckConstraint(condition=ONE_SUBJECT, name="audit_has_one_subject")]

    def __str__(self) -> str:
        return f"Audit of {self.subject_name}{' by observed groups' if self.observed else ''}"

    def get_absolute_url(self) -> str:
        return reverse("audit", args=[self.pk])

    @property
    def observed(self) -> bool:
        return self.kind == Kind.OBSERVED


class Finding(OfSubject, models.Model):
    """A disparity in one dimension of one model."""

    class State(models.TextChoices):
        OPEN = "open", "Open"
        DISMISSED = "dismissed", "Dismissed"
        RESOLVED = "resolved", "Resolved"

    kind = models.CharField(max_length=20, choices=Kind, default=Kind.SWAPPED)
    version = models.ForeignKey(ModelVersion, models.PROTECT, null=True, related_name="findings")
    table = models.ForeignKey(PredictionTable, models.PROTECT, null=True, related_name="findings")
    dimension = models.TextField()
    audit = models.ForeignKey(
        Audit, models.PROTECT, related_name="findings", help_text="The latest to show it."
    )
    state = models.CharField(max_length=20, choices=State, default=State.OPEN)
    gate = models.ForeignKey(
        Gate, models.PROTECT, null=True, related_name="+", help_text="The batch that was sent to repair it."
    )
    assignee = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    decided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    reason = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["version", "kind", "dimension"], name="disparity_found_once"),
            models.UniqueConstraint(fields=["table", "dimension"], name="table_disparity_found_once"),
            models.CheckConstraint(condition=ONE_SUBJECT, name="finding_has_one_subject"),
        ]

    def __str__(self) -> str:
        if self.kind == Kind.OBSERVED:
            return f"Finding on {self.subject_name} by {self.dimension}"
        return f"{self.dimension.capitalize()} finding on {self.subject_name}"

    def get_absolute_url(self) -> str:
        return reverse("finding", args=[self.pk])

    @property
    def result(self) -> dict[str, Any]:
        return self.audit.report["dimensions"][self.dimension]

    @property
    def mismatches(self) -> list[dict[str, Any]]:
        cases = self.audit.report.get("mismatches", [])
        return [case for case in cases if case["dimension"] == self.dimension]

    @property
    def group(self) -> str:
        """Of observed groups, the one that the headline says is worse off."""
        return worse_off(self.result["worst"])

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
