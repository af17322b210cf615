"""Recordings on their way in. Those that are items are in `catalog`."""

from django.db import models
from django.urls import reverse
from django.utils import timezone

from accounts.models import Project, User
from catalog.models import Item, ModelVersion, Question
from catalog.models.recordings import Media
from jobs.models import Job


class Arrival(models.Model):
    """A file that has been received, and waits for the rest of its upload. A refused one has no `file`."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="arrivals")
    uploader = models.ForeignKey(User, models.PROTECT, related_name="+")
    name = models.CharField(max_length=200)
    problem = models.TextField(blank=True)
    file = models.CharField(max_length=200, blank=True)
    facts = models.JSONField(default=dict, help_text="The other fields of its Recording.")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class Assessment(Media):
    """A live model's answer for a new recording, kept for a day. The file goes when the job ends."""

    question = models.ForeignKey(Question, models.PROTECT, related_name="assessments")
    asked_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")
    consent = models.CharField(max_length=300, blank=True, help_text="Given only to keep the recording.")
    name = models.CharField(max_length=200, blank=True, help_text="The file's, if it is to be kept.")
    item = models.ForeignKey(Item, models.PROTECT, null=True, related_name="+", help_text="If it was kept.")
    version = models.ForeignKey(ModelVersion, models.PROTECT, null=True, related_name="+")
    result = models.JSONField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    def get_absolute_url(self) -> str:
        return reverse("assessment", args=[self.pk])

    @property
    def project(self) -> Project:
        return self.question.project


class Doomed(models.Model):
    """A stored file that nothing names any more, until it has been deleted."""

    file = models.CharField(max_length=200)
