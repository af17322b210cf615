from typing import Any

from django.db import models

from accounts import seals
from accounts.evidence import Evidence
from accounts.models import Project, User
from annotation.models.batches import Batch, Gate, Origin, Rater
from catalog.models import Guideline, Item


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

    mark = models.CharField(
        max_length=24, blank=True, db_default="", help_text="A hash of MARKED. An Intake's labels have none."
    )

    MARKED = ("created_at", "gate_id", "item_id", "rater_id", "answer", "origin", "guideline_id")

    class Meta:
        indexes = [models.Index(fields=["gate", "answer", "item"], name="labels_by_answer")]

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.mark = seals.mark([getattr(self, name) for name in self.MARKED])
        super().save(*args, **kwargs)


class Intake(Evidence):
    """How many labels and rulings a gate took in at once. Hashing each would slow an import."""

    gate = models.ForeignKey(Gate, models.PROTECT, related_name="+")
    labels = models.PositiveIntegerField(default=0)
    rulings = models.PositiveIntegerField(default=0)


class Ruling(Evidence):
    """The last word on an item. It never enters kappa. One with no lead came with an upload."""

    gate = models.ForeignKey(Gate, models.PROTECT, related_name="rulings")
    item = models.ForeignKey(Item, models.PROTECT, related_name="+")
    answer = models.PositiveSmallIntegerField()
    lead = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    example = models.BooleanField(default=False, db_default=False, help_text="The guideline quotes it.")


class Note(models.Model):
    """A rater's comment on an item, for a lead to read."""

    class Kind(models.TextChoices):
        FLAG = "flag", "Flag"
        MASKING = "masking", "Masking mistake"

    batch = models.ForeignKey(Batch, models.PROTECT, related_name="notes")
    item = models.ForeignKey(Item, models.PROTECT, related_name="notes")
    rater = models.ForeignKey(Rater, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=20, choices=Kind)
    comment = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)
    resolved_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    @property
    def project(self) -> Project:
        return self.batch.project


class Masking(models.Model):
    """Where an item's names are. It is worked out ahead, so that no rater waits for a language model."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="masking")
    names = models.JSONField(help_text="[start, end] in code points.")
