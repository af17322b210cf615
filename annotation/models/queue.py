from django.db import models
from django.db.models import Q
from django.utils import timezone

from accounts.models import Project
from annotation.models.batches import Batch, Rater
from catalog.models import Item


class Slot(models.Model):
    """One label that an item needs. Having a row for each is what makes the count exact under concurrency."""

    class Gap(models.IntegerChoices):
        """Why a slot that is done has no label."""

        NONE = 0
        SKIPPED = 1
        CLOSED = 2

    # The database checks these two on the batch's link to the item. Again for each slot would slow an import.
    batch = models.ForeignKey(
        Batch, models.PROTECT, related_name="slots", db_index=False, db_constraint=False
    )
    item = models.ForeignKey(Item, models.PROTECT, related_name="+", db_index=False, db_constraint=False)
    position = models.PositiveIntegerField(help_text="The item's place in a shuffled order.")
    rater = models.ForeignKey(Rater, models.PROTECT, null=True, related_name="slots", db_index=False)
    held_until = models.DateTimeField(null=True)
    done = models.BooleanField(default=False, db_default=False)
    gap = models.PositiveSmallIntegerField(choices=Gap, default=Gap.NONE, db_default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item", "batch", "rater"], name="one_slot_a_rater"),
        ]
        indexes = [
            models.Index(fields=["batch", "position"], condition=Q(done=False), name="unfilled_slots"),
            # A new slot has no rater, so an import writes to none of these.
            models.Index(
                fields=["rater", "batch", "position"], condition=Q(rater__isnull=False), name="rater_slots"
            ),
            models.Index(fields=["held_until"], condition=Q(held_until__isnull=False), name="held_slots"),
            models.Index(
                fields=["rater", "held_until"], condition=Q(held_until__isnull=False), name="own_holds"
            ),
            models.Index(fields=["batch", "gap"], condition=~Q(gap=0), name="gaps"),
        ]

    @property
    def project(self) -> Project:
        return self.batch.project


class Tally(models.Model):
    """The count of the slots that one rater has finished in a batch. No colleague waits for this row."""

    batch = models.ForeignKey(Batch, models.PROTECT, related_name="tallies", db_index=False)
    rater = models.ForeignKey(Rater, models.PROTECT, related_name="+")
    given = models.IntegerField()
    skipped = models.IntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["batch", "rater"], name="one_tally_a_rater")]


class Turn(models.Model):
    """One item handed to one rater. The desk knows it by this id alone, which gives no purpose away."""

    class Kind(models.TextChoices):
        LABEL = "label"
        GOLD = "gold"
        CALIBRATION = "calibration"
        REVIEW = "review"

    class State(models.TextChoices):
        OPEN = "open"
        LAPSED = "lapsed"
        SKIPPED = "skipped"
        ANSWERED = "answered"

    rater = models.ForeignKey(Rater, models.PROTECT, related_name="turns", db_index=False)
    batch = models.ForeignKey(Batch, models.PROTECT, related_name="turns", db_index=False)
    item = models.ForeignKey(Item, models.PROTECT, related_name="+", db_index=False)
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.LABEL)
    state = models.CharField(max_length=20, choices=State, default=State.OPEN)
    round = models.PositiveSmallIntegerField(default=0, help_text="Of calibration.")
    expected = models.JSONField(
        null=True, help_text="Known answers by question id. Null for an ordinary label."
    )
    handed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["rater", "state", "id"], name="rater_turns"),
            models.Index(
                fields=["batch", "rater"], condition=Q(expected__isnull=False), name="probing_turns"
            ),
        ]
