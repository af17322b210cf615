from django.db import models

from accounts.evidence import Evidence
from accounts.models import Project, User


class WordList(Evidence):
    """A project's own names to mask and words to keep. The latest is in force; a model keeps its own.

    Other rows point to its hash, so that serving can tell which words it holds without reading them.
    """

    project = models.ForeignKey(Project, models.PROTECT, related_name="word_lists")
    number = models.PositiveIntegerField()
    words = models.JSONField(help_text="As engine.language.own_words.OwnWords.to_json gives them.")
    sha256 = models.CharField(max_length=64, unique=True, help_text="Of its project, number and words.")
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="word_list_numbered_once")]

    def __str__(self) -> str:
        return f"Word list {self.number}"


class MaskerCheck(models.Model):
    """The masker's recall by group, kept until the masker, the words or the imported names change."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    measured = models.CharField(max_length=64, help_text="Hash of the masker, the words and the names.")
    recall = models.JSONField(help_text="The fields of engine.language.recall.Recall.")
