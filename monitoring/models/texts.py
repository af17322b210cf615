"""The few served texts that are kept, and what people make of them."""

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from accounts.evidence import Evidence
from accounts.models import Project, User
from annotation.models import Gate
from catalog.models import Item, ModelVersion, Question
from jobs.models import Job


class Policy(models.Model):
    """A project's choices. One that has made none has the defaults, and no row."""

    project = models.OneToOneField(Project, models.PROTECT, primary_key=True, related_name="policy")
    keep_days = models.PositiveSmallIntegerField(default=90)
    sample_percent = models.FloatField(default=0)
    sample_batch = models.PositiveIntegerField(default=200)
    report_batch = models.PositiveIntegerField(default=30)
    retrain_after = models.PositiveIntegerField(default=0, help_text="Mismatches. With 0, never.")
    least_events = models.PositiveIntegerField(default=50, help_text="Below it, a rate is withheld.")
    set_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    def get_absolute_url(self) -> str:
        return reverse("monitoring-policy", args=[self.pk])

    @classmethod
    def of(cls, project: Project) -> Policy:
        return getattr(project, "policy", None) or cls(project=project)


class KeptText(models.Model):
    """A masked text that waits for a batch. Once it is in one, its item alone holds the words."""

    class Kind(models.TextChoices):
        REPORT = "report"
        SAMPLE = "sample"

    question = models.ForeignKey(Question, models.PROTECT, related_name="kept_texts", db_index=False)
    kind = models.CharField(max_length=20, choices=Kind)
    family = models.CharField(max_length=32)
    text = models.TextField(blank=True)
    should_flag = models.BooleanField(null=True, help_text="What a report says. It is never a label.")
    item = models.ForeignKey(Item, models.PROTECT, null=True, related_name="+")
    gate = models.ForeignKey(Gate, models.PROTECT, null=True, related_name="kept_texts")
    admitted = models.BooleanField(default=False, help_text="It passed the gate in time, so it is evidence.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["question", "kind", "family"], name="text_kept_once")]
        indexes = [models.Index(fields=["created_at"], condition=Q(admitted=False), name="expiring_texts")]


class Reporter(models.Model):
    """One piece of feedback that asks for a text to be kept. The last to be taken back takes the text too."""

    text = models.ForeignKey(KeptText, models.CASCADE, related_name="reporters")
    key = models.CharField(
        max_length=32, unique=True, help_text="A keyed hash, so the database alone ties no text to a company."
    )


class Review(models.Model):
    """The live model's answers to a batch of gold texts that was labelled after it went live."""

    gate = models.OneToOneField(Gate, models.PROTECT, related_name="live_review")
    version = models.ForeignKey(ModelVersion, models.PROTECT, related_name="+")
    answers = models.JSONField(help_text="By item id.")
    judged = models.IntegerField(default=-1, help_text="The batch's rulings when it was last judged.")


class Opinion(Evidence):
    """A linguist's view of a text on which the model differed. It changes no label."""

    review = models.ForeignKey(Review, models.PROTECT, related_name="opinions")
    item = models.ForeignKey(Item, models.PROTECT, related_name="+")
    linguist = models.ForeignKey(User, models.PROTECT, related_name="+")
    model_wrong = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["review", "item"], name="disagreement_reviewed_once")]


class Retrain(models.Model):
    """A retrain that a project started by itself."""

    question = models.ForeignKey(Question, models.PROTECT, related_name="retrains")
    freeze = models.ForeignKey(Job, models.PROTECT, related_name="+")
    training = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
