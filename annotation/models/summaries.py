"""Figures that are worked out from the evidence. Any of these rows can be deleted, and is made again."""

from django.db import models
from django.db.models import Q

from annotation.models.batches import Gate
from catalog.models import Item


class Summary(models.Model):
    # How the name begins of a question's overview by groups, which its first gate holds.
    OF_GROUPS = "groups:"

    gate = models.ForeignKey(Gate, models.CASCADE, related_name="summaries", db_index=False)
    name = models.CharField(max_length=30)
    version = models.CharField(max_length=200, help_text="All that the value depends on.")
    value = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["gate", "name"], name="summed_up_once")]


class Verdict(models.Model):
    """The raters' consensus on an item of a judged batch. In a spot check, only disagreements have a row."""

    gate = models.ForeignKey(Gate, models.CASCADE, related_name="verdicts", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="+", db_index=False)
    place = models.PositiveIntegerField(help_text="From 0: ties, and then the least sure.")
    answer = models.PositiveSmallIntegerField(null=True, help_text="Null in a tie, or in a spot check.")
    confidence = models.FloatField()
    sureness = models.FloatField(help_text="The confidence, or 0 with no answer.")
    crowding = models.FloatField(help_text="Raters for each different answer.")
    waiting = models.BooleanField(help_text="Its raters differ, and nobody has ruled.")

    class Meta:
        indexes = [
            models.Index(fields=["gate", "place"], name="verdicts_in_order"),
            models.Index(
                fields=["gate", "item", "sureness", "crowding", "answer", "waiting"],
                condition=Q(waiting=True),
                name="waiting_verdicts",
            ),
        ]
