from django.db import models
from django.urls import reverse

from accounts.evidence import Evidence
from accounts.models import Project, User
from catalog.models.datasets import Dataset
from catalog.models.questions import Question


class ModelVersion(Evidence):
    """One with no dataset was trained elsewhere. It can be a baseline, and can never be promoted."""

    question = models.ForeignKey(Question, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    dataset = models.ForeignKey(Dataset, models.PROTECT, null=True, related_name="versions")
    description = models.TextField(blank=True)
    masks = models.BooleanField(default=True)
    file = models.CharField(max_length=200)
    sha256 = models.CharField(max_length=64)
    threshold = models.FloatField(null=True)
    launched_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["question", "number"], name="version_numbered_once")]

    def __str__(self) -> str:
        return f"Model {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("model", args=[self.pk])

    @property
    def project(self) -> Project:
        return self.question.project

    @property
    def trial(self) -> bool:
        return self.dataset is not None and self.dataset.trial


class GoldScore(Evidence):
    version = models.ForeignKey(ModelVersion, models.PROTECT, related_name="scores")
    gold = models.ForeignKey(Dataset, models.PROTECT, related_name="+")
    preprocessing = models.CharField(max_length=64)
    metrics = models.JSONField()
    truth = models.JSONField(help_text="Gold's answers, row by row, for paired comparisons.")
    answers = models.JSONField(help_text="The model's answers to the same rows.")


class SignOff(Evidence):
    version = models.ForeignKey(ModelVersion, models.PROTECT, related_name="sign_offs")
    manager = models.ForeignKey(User, models.PROTECT, related_name="+")
    approved = models.BooleanField()
    reason = models.TextField(blank=True)
    review_on = models.DateField(null=True, help_text="Set when approved without parity.")
    own_run = models.BooleanField(default=False, help_text="The project's only manager signed their own run.")
    binding = models.JSONField(help_text="Hashes of all that the manager judged.")


class Release(Evidence):
    """A question's latest release names its live model. One with no version leaves none live."""

    class Kind(models.TextChoices):
        PROMOTION = "promotion", "Promoted"
        ROLLBACK = "rollback", "Rolled back"
        BASELINE = "baseline", "Already in production, unapproved"

    question = models.ForeignKey(Question, models.PROTECT, related_name="releases")
    version = models.ForeignKey(ModelVersion, models.PROTECT, null=True, related_name="releases")
    kind = models.CharField(max_length=20, choices=Kind)
    sign_off = models.ForeignKey(SignOff, models.PROTECT, null=True, related_name="+")
    fallback = models.ForeignKey(
        "self", models.PROTECT, null=True, related_name="+", help_text="What a rollback returns to."
    )
    released_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    @property
    def project(self) -> Project:
        return self.question.project
