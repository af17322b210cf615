from django.db import models
from django.urls import reverse

from accounts.evidence import Evidence
from accounts.models import Project, User


class Question(models.Model):
    """Everything else stores an answer as its index in `answers`, so renaming one loses no work."""

    class Kind(models.TextChoices):
        YES_NO = "yes_no", "Yes or no"
        UNORDERED = "unordered", "One of several answers"
        ORDERED = "ordered", "A level on a scale"

    project = models.ForeignKey(Project, models.PROTECT, related_name="questions")
    name = models.CharField(max_length=100)
    prompt = models.CharField(max_length=300)
    kind = models.CharField(max_length=20, choices=Kind)
    answers = models.JSONField(help_text="Their names. For yes or no: no, then yes.")
    flagged = models.JSONField(help_text="Indexes of the answers that count as a flag.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="question_named_once")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("question", args=[self.pk])

    @property
    def topic(self) -> str:
        """What this question's jobs are filed under."""
        return f"question:{self.pk}"

    @property
    def guideline(self) -> "Guideline":
        return self.guidelines.latest("version")

    @property
    def choices(self) -> list[tuple[int, str]]:
        """Each answer's index and name, in the order that people see them."""
        choices = list(enumerate(self.answers))
        return choices[::-1] if self.kind == self.Kind.YES_NO else choices


class Guideline(Evidence):
    question = models.ForeignKey(Question, models.PROTECT, related_name="guidelines")
    version = models.PositiveIntegerField()
    text = models.TextField(blank=True)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["question", "version"], name="guideline_version_once")]
