"""Recordings, and what was extracted from them."""

from django.db import models
from django.urls import reverse

from accounts.evidence import Evidence
from accounts.models import Project, User
from catalog.models.items import Item


class Media(models.Model):
    """A file of audio or video in Django's storage, under a name that says nothing about it."""

    file = models.CharField(max_length=200, blank=True, help_text="Empty once it is erased.")
    sha256 = models.CharField(max_length=64)
    size = models.PositiveBigIntegerField()
    media_type = models.CharField(max_length=40)
    has_picture = models.BooleanField()

    class Meta:
        abstract = True


class Recording(Media):
    item = models.OneToOneField(Item, models.PROTECT, related_name="recording")
    consent = models.CharField(max_length=300, help_text="The basis on which it may be kept, rated and used.")
    problem = models.TextField(
        blank=True, help_text="Why its features could not be extracted, if they failed."
    )

    SEALED = ("item_id", "file", "sha256", "size", "media_type", "has_picture", "consent")

    def __str__(self) -> str:
        return self.item.text

    def get_absolute_url(self) -> str:
        return reverse("recording", args=[self.item_id])

    @property
    def project(self) -> Project:
        return self.item.project


class Extraction(Evidence):
    """A recording's latest one counts. A corrected transcript is a new row."""

    recording = models.ForeignKey(Recording, models.PROTECT, related_name="extractions")
    analysis = models.JSONField(null=True, help_text="engine.recordings.results.Analysis; null once erased.")
    values = models.JSONField(null=True, help_text="Each feature's value, or null where not measurable.")
    quality = models.JSONField(null=True, help_text="How well the extraction went, to compare by group.")
    corrected_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
