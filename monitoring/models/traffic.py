"""What production leaves behind: counts, and never a text.

`model` is a version's number, or whatever a model that is served elsewhere calls its version.
`week` is a Monday.
"""

from django.db import models
from django.db.models import Q

from catalog.models import Question


class Outcome(models.TextChoices):
    ACCEPTED = "accepted"
    DISMISSED = "dismissed"
    WRONGLY_FLAGGED = "wrongly_flagged"
    MISSED = "missed"


class Tally(models.Model):
    """One week of one model in one company. Dashboards read these alone."""

    question = models.ForeignKey(Question, models.PROTECT, related_name="tallies", db_index=False)
    week = models.DateField()
    model = models.CharField(max_length=50)
    company = models.CharField(max_length=100, blank=True)
    sentences = models.BigIntegerField(default=0)
    flagged = models.BigIntegerField(default=0)
    accepted = models.BigIntegerField(default=0)
    dismissed = models.BigIntegerField(default=0)
    wrongly_flagged = models.BigIntegerField(default=0)
    missed = models.BigIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["question", "week", "model", "company"], name="tallied_once")
        ]


class Scores(models.Model):
    """One bar of a week's histogram."""

    question = models.ForeignKey(Question, models.PROTECT, related_name="histograms", db_index=False)
    week = models.DateField()
    model = models.CharField(max_length=50)
    bin = models.PositiveSmallIntegerField()
    sentences = models.BigIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["question", "week", "model", "bin"], name="binned_once")
        ]


class Feedback(models.Model):
    """A user's latest word on one highlight. `key` makes a repeat count once."""

    question = models.ForeignKey(Question, models.PROTECT, related_name="feedback", db_index=False)
    key = models.CharField(max_length=32)
    model = models.CharField(max_length=50)
    company = models.CharField(max_length=100, blank=True)
    outcome = models.CharField(max_length=20, choices=Outcome)
    at = models.DateTimeField()
    # A flag and not a cursor: on PostgreSQL a lower id can be committed later.
    watched = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["question", "key"], name="feedback_counted_once")]
        indexes = [
            models.Index(
                fields=["question", "at", "key"], condition=Q(watched=False), name="unwatched_feedback"
            )
        ]


class Receipt(models.Model):
    """A usage event that has been counted."""

    question = models.ForeignKey(Question, models.PROTECT, related_name="receipts", db_index=False)
    key = models.CharField(max_length=32)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["question", "key"], name="usage_counted_once")]
