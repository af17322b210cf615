"""A project's groupings."""

from collections.abc import Sequence

from django.db import models
from django.urls import reverse

from accounts.models import Project
from catalog.models.questions import Question


class Grouping(models.Model):
    """One way to divide a project's items, such as by sex. It is imported, rated, or a crossing of others.

    An imported one reads `Item.groups[name]`. Merges and bins apply on reading, so they can be undone.
    """

    class Source(models.TextChoices):
        SELF_REPORTED = "self_reported", "self-reported"
        PERCEIVED = "perceived", "perceived"
        MIXED = "mixed", "partly self-reported, partly perceived"
        UNSTATED = "unstated", "source not stated"

    class Combine(models.TextChoices):
        MODE = "mode", "The commonest answer"
        MEAN = "mean", "The mean, as for age"

    project = models.ForeignKey(Project, models.PROTECT, related_name="groupings")
    name = models.CharField(max_length=200)
    source = models.CharField(max_length=20, choices=Source, default=Source.UNSTATED)
    used = models.BooleanField(default=True, help_text="Whether datasets and audits take it.")
    question = models.OneToOneField(
        Question, models.PROTECT, null=True, related_name="grouping", help_text="Where people rate it."
    )
    combine = models.CharField(max_length=20, choices=Combine, default=Combine.MODE)
    crossing = models.JSONField(default=list, help_text="The names of the groupings that it crosses.")
    bins = models.JSONField(default=list, help_text="Rising numbers. Each is the lowest of the band above.")
    merges = models.JSONField(default=dict, help_text="A new name for each value that has one.")
    others = models.CharField(
        max_length=200, blank=True, help_text="The name of every known value that `merges` leaves out."
    )
    counts = models.JSONField(default=list, help_text="Each imported value, and how many items have it.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="grouping_named_once")]

    def __str__(self) -> str:
        return f"{self.name} ({self.get_source_display()})"

    def get_absolute_url(self) -> str:
        return reverse("grouping", args=[self.pk])

    @classmethod
    def crossed(cls, parts: Sequence[Grouping]) -> Grouping:
        """The crossing of `parts`, not yet saved."""
        names, sources = [part.name for part in parts], {part.source for part in parts}
        source = cls.Source.MIXED if len(sources) > 1 else parts[0].source
        source = cls.Source.UNSTATED if cls.Source.UNSTATED in sources else source
        return cls(project=parts[0].project, name=" and ".join(names), source=source, crossing=names)

    def restate(self, source: str) -> None:
        """Save its source, and that of each crossing which it is part of."""
        self.source = source
        self.save(update_fields=["source"])
        named = {each.name: each for each in self.project.groupings.all()}
        for each in named.values():
            if self.name in each.crossing:
                each.source = self.crossed([named[name] for name in each.crossing]).source
                each.save(update_fields=["source"])

    @property
    def imported(self) -> bool:
        return not (self.question_id or self.crossing)
