from django.db import models
from django.urls import reverse

from accounts.evidence import Evidence
from accounts.models import Project, User
from catalog.erased import Unerased
from catalog.models.items import Item
from catalog.models.questions import Question
from catalog.models.words import WordList


class Dataset(Evidence):
    """A frozen, hashed selection of labels: gated ones, unless it is a trial."""

    class Kind(models.TextChoices):
        TRAINING = "training"
        GOLD = "gold"

    question = models.ForeignKey(Question, models.PROTECT, related_name="datasets")
    kind = models.CharField(max_length=20, choices=Kind)
    item_kind = models.CharField(max_length=20, choices=Item.Kind, default=Item.Kind.TEXT)
    number = models.PositiveIntegerField()
    trial = models.BooleanField(default=False)
    sha256 = models.CharField(max_length=64)
    preprocessing = models.CharField(
        max_length=64, blank=True, help_text="Hash of the masker that wrote its rows."
    )
    word_list = models.ForeignKey(WordList, models.PROTECT, to_field="sha256", null=True, related_name="+")
    revision = models.CharField(
        max_length=100, help_text="How far the question's gates and rulings had come."
    )
    gold = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    record = models.JSONField(help_text="Its batches, kappas, raters and counts, as they stood.")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["question", "kind", "number"], name="dataset_numbered_once")
        ]

    def __str__(self) -> str:
        return f"{'Gold set' if self.kind == self.Kind.GOLD else 'Dataset'} {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("dataset", args=[self.pk])

    @property
    def project(self) -> Project:
        return self.question.project

    @property
    def of_text(self) -> bool:
        return self.item_kind == Item.Kind.TEXT


class Row(Evidence):
    """A training row holds the model's input; a gold row, the text as written, to test the masker too."""

    class Split(models.TextChoices):
        TRAIN = "train"
        VALIDATION = "validation"
        GOLD = "gold"

    created_at = None  # type: ignore[assignment]
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="rows")
    item = models.ForeignKey(Item, models.PROTECT, related_name="+")
    family = models.CharField(max_length=32)
    split = models.CharField(max_length=20, choices=Split)
    text = models.TextField()
    values = models.JSONField(null=True, help_text="The features of a table row or a recording, as frozen.")
    groups = models.JSONField(null=True, help_text="Its group in each grouping, as frozen. Never a feature.")
    answer = models.PositiveSmallIntegerField()
    weight = models.FloatField(default=1)

    objects = Unerased()  # type: ignore[misc]

    class Meta:
        indexes = [models.Index(fields=["family"], name="rows_by_family")]


class Comparison(Evidence):
    """Mitigation methods, each tried on the same splits of a dataset."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="comparisons")
    number = models.PositiveIntegerField()
    groupings = models.JSONField(help_text="The names of those that were protected, crossed.")
    result = models.JSONField(help_text="An engine.mitigation.results.Comparison.")
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return f"Comparison {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("comparison", args=[self.pk])

    @property
    def project(self) -> Project:
        return self.dataset.project
