from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from accounts.evidence import Evidence
from accounts.models import Project, User
from catalog.models import Guideline, Item, Purpose, Question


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
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class Gate(models.Model):
    """One question asked of a batch, and whether its answers may train."""

    class State(models.TextChoices):
        LABELLING = "labelling", "Being labelled"
        OPEN = "open", "Gate open"
        SHUT = "shut", "Gate shut"

    batch = models.ForeignKey(Batch, models.PROTECT, related_name="gates")
    question = models.ForeignKey(Question, models.PROTECT, related_name="gates")
    state = models.CharField(max_length=20, choices=State, default=State.LABELLING)
    set_aside = models.ForeignKey(Rater, models.PROTECT, null=True, related_name="+")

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
    def latest(self) -> "Attempt | None":
        return self.attempts.order_by("pk").last()

    @property
    def next_round(self) -> "Gate | None":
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


class Slot(models.Model):
    """One label that an item needs. Having a row for each is what makes the count exact under concurrency."""

    batch = models.ForeignKey(Batch, models.PROTECT, related_name="slots", db_index=False)
    item = models.ForeignKey(Item, models.PROTECT, related_name="+", db_index=False)
    position = models.PositiveIntegerField(help_text="The item's place in a shuffled order.")
    rater = models.ForeignKey(Rater, models.PROTECT, null=True, related_name="slots", db_index=False)
    held_until = models.DateTimeField(null=True)
    done = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item", "batch", "rater"], name="one_slot_a_rater"),
        ]
        indexes = [
            models.Index(fields=["batch", "position"], condition=Q(done=False), name="unfilled_slots"),
            models.Index(fields=["rater", "batch", "position"], name="rater_slots"),
            models.Index(fields=["rater", "batch"], condition=Q(done=False), name="held_slots"),
        ]

    @property
    def project(self) -> Project:
        return self.batch.project


class Label(Evidence):
    """Where a rater has several for an item, the latest counts."""

    gate = models.ForeignKey(Gate, models.PROTECT, related_name="labels", db_index=False)
    item = models.ForeignKey(Item, models.PROTECT, related_name="labels")
    rater = models.ForeignKey(Rater, models.PROTECT, related_name="labels")
    answer = models.PositiveSmallIntegerField()
    origin = models.CharField(max_length=20, choices=Origin)
    guideline = models.ForeignKey(Guideline, models.PROTECT, null=True, related_name="+", db_index=False)
    spans = models.JSONField(
        default=list, help_text="The words that decided it: [start, end] in code points."
    )

    class Meta:
        indexes = [models.Index(fields=["gate", "answer", "item"], name="labels_by_answer")]


class Ruling(Evidence):
    """The last word on an item. It never enters kappa. One with no lead came with an upload."""

    gate = models.ForeignKey(Gate, models.PROTECT, related_name="rulings")
    item = models.ForeignKey(Item, models.PROTECT, related_name="+")
    answer = models.PositiveSmallIntegerField()
    lead = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
