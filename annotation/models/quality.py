"""Answers that test a rater or a batch. They are not labels, so they reach no gate or dataset."""

from django.db import models

from accounts.evidence import Evidence
from annotation.models.batches import Batch, Gate, Rater
from annotation.models.queue import Turn
from catalog.models import Guideline, Item


class Reference(models.Model):
    """An item with known answers, kept for a batch's calibration rounds or to mix in as gold."""

    batch = models.ForeignKey(Batch, models.PROTECT, related_name="references")
    item = models.ForeignKey(Item, models.PROTECT, related_name="+", db_index=False)
    kind = models.CharField(max_length=20, choices=Turn.Kind)
    answers = models.JSONField(help_text="By question id.")


class Seat(models.Model):
    """Where a rater stands in a batch that has calibration or gold items."""

    batch = models.ForeignKey(Batch, models.PROTECT, related_name="seats")
    rater = models.ForeignKey(Rater, models.PROTECT, related_name="+", db_index=False)
    admitted = models.BooleanField(default=False)
    round = models.PositiveSmallIntegerField(default=1)
    handed = models.PositiveIntegerField(default=0, help_text="Ordinary items so far.")
    gold = models.PositiveIntegerField(default=0, help_text="Gold items so far.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["batch", "rater"], name="one_seat_a_rater")]


class Probe(Evidence):
    """An answer to an item whose answer is known. Of a turn's several for a question, the latest counts."""

    turn = models.ForeignKey(Turn, models.PROTECT, related_name="probes")
    gate = models.ForeignKey(Gate, models.PROTECT, related_name="probes")
    answer = models.PositiveSmallIntegerField()
    guideline = models.ForeignKey(Guideline, models.PROTECT, related_name="+", db_index=False)
    spans = models.JSONField(default=list)
