from typing import TYPE_CHECKING

from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone

from accounts.evidence import Evidence
from accounts.models import Project, User
from catalog.models import Guideline, Item, Purpose, Question

if TYPE_CHECKING:
    from annotation.models.queue import Slot


class Origin(models.TextChoices):
    PERSON = "person", "labelled in Evenhand"
    IMPORT = "import", "imported"
    MODEL = "model", "a model"
    SIMULATION = "simulation", "simulated"


class Rater(models.Model):
    """Whoever gave a label: a member, or a name in an uploaded file."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="raters")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    name = models.CharField(max_length=200)
    origin = models.CharField(max_length=20, choices=Origin)
    active = models.BooleanField(
        default=True, db_default=True, help_text="An inactive member is handed no work."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "user"], name="one_rater_a_member"),
            models.UniqueConstraint(
                fields=["project", "origin", "name"], condition=Q(user=None), name="one_rater_a_name"
            ),
        ]

    def __str__(self) -> str:
        return self.name


class Batch(models.Model):
    """Its name and purpose are never shown to those who label it."""

    class Priority(models.IntegerChoices):
        HIGH = 1
        NORMAL = 0
        LOW = -1

    project = models.ForeignKey(Project, models.PROTECT, related_name="batches")
    name = models.CharField(max_length=300)
    purpose = models.CharField(max_length=20, choices=Purpose)
    raters_needed = models.PositiveSmallIntegerField()
    items = models.ManyToManyField(Item, related_name="batches")
    on_show = models.BooleanField(
        default=False,
        help_text="Its texts stand beside a model's answers, so no reader of evidence labels it.",
    )
    previous = models.OneToOneField(
        "self",
        models.PROTECT,
        null=True,
        related_name="next_round",
        help_text="The shut round that this repeats.",
    )
    priority = models.SmallIntegerField(choices=Priority, default=Priority.NORMAL)
    assignees = models.ManyToManyField(
        User, related_name="+", help_text="With none, every linguist labels it."
    )
    masked = models.BooleanField(default=True, help_text="Whether names are hidden from its raters.")
    masks_due = models.BooleanField(default=True, help_text="Some of its texts may lack a Masking.")
    reference = models.ForeignKey(
        "self", models.PROTECT, null=True, related_name="+", help_text="The source of its known answers."
    )
    round_size = models.PositiveSmallIntegerField(
        default=0, help_text="Texts in a calibration round, if any."
    )
    pass_mark = models.PositiveSmallIntegerField(
        default=80, help_text="Percent right in a calibration round."
    )
    gold_every = models.PositiveSmallIntegerField(default=0, help_text="Texts for each gold item, if any.")
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    kind = models.CharField(max_length=20, choices=Item.Kind, blank=True, help_text="Of its first item.")
    size = models.IntegerField(default=0, help_text="The count of its items.")
    needed = models.IntegerField(default=0, help_text="The count of its slots.")

    def __str__(self) -> str:
        return self.name

    def count_in(self, *, size: int = 0, needed: int = 0) -> None:
        """Call this wherever its items or slots are added or deleted."""
        Batch.objects.filter(pk=self.pk).update(size=F("size") + size, needed=F("needed") + needed)

    def gaps(self, *kinds: int) -> models.QuerySet[Slot]:
        """Its slots that ended with no label. SQLite finds their index only if asked in these words."""
        slots = self.slots.exclude(gap=0)
        return slots.filter(gap__in=kinds) if kinds else slots


class Gate(models.Model):
    """One question asked of a batch, and whether its answers may train."""

    class State(models.TextChoices):
        LABELLING = "labelling", "Being labelled"
        OPEN = "open", "Gate open"
        SHUT = "shut", "Gate shut"
        WITHDRAWN = "withdrawn", "Withdrawn"

    batch = models.ForeignKey(Batch, models.PROTECT, related_name="gates")
    question = models.ForeignKey(Question, models.PROTECT, related_name="gates")
    state = models.CharField(max_length=20, choices=State, default=State.LABELLING)
    set_aside = models.ForeignKey(Rater, models.PROTECT, null=True, related_name="+")
    watched = models.BooleanField(default=False, help_text="Someone saw its kappa before the last label.")
    sample_size = models.PositiveIntegerField(default=0, help_text="Texts in its spot checks so far, if any.")
    sample_of = models.BigIntegerField(
        default=0, help_text="The last label of the import being spot-checked."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["batch", "question"], name="question_asked_once")]

    def __str__(self) -> str:
        return self.batch.name

    def get_absolute_url(self) -> str:
        return reverse("batch", args=[self.pk])

    @property
    def project(self) -> Project:
        return self.question.project

    @property
    def latest(self) -> Attempt | None:
        return self.attempts.order_by("pk").last()

    @property
    def next_round(self) -> Gate | None:
        return Gate.objects.filter(batch__previous=self.batch_id, question=self.question_id).first()


class Attempt(Evidence):
    """One check of a gate. All of them stay on the record."""

    gate = models.ForeignKey(Gate, models.PROTECT, related_name="attempts")
    agreement = models.JSONField(help_text="engine.agreement.Agreement, with raters by id.")
    guideline = models.ForeignKey(Guideline, models.PROTECT, related_name="+")
    set_aside = models.ForeignKey(
        Rater, models.PROTECT, null=True, related_name="+", help_text="On the attempt that set them aside."
    )
    reason = models.TextField(blank=True)
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")


class Closing(Evidence):
    """A batch ended before its last label."""

    batch = models.ForeignKey(Batch, models.PROTECT, related_name="closings")
    unfilled = models.PositiveIntegerField(help_text="The labels that it still lacked.")
    reason = models.TextField()
    actor = models.ForeignKey(User, models.PROTECT, related_name="+")
