from django.db import models
from django.urls import reverse

from accounts.evidence import Evidence
from accounts.models import Project, User
from accounts.prepared import prepared_first
from accounts.remembering import remembered


class Question(models.Model):
    """Everything else stores an answer as its index in `answers`, so renaming one loses no work."""

    class Kind(models.TextChoices):
        YES_NO = "yes_no", "Yes or no"
        UNORDERED = "unordered", "One of several answers"
        ORDERED = "ordered", "A level on a scale"

    class Consensus(models.TextChoices):
        MAJORITY = "majority", "Majority"
        MEDIAN = "median", "Median"
        DAWID_SKENE = "dawid_skene", "Dawid-Skene"

    project = models.ForeignKey(Project, models.PROTECT, related_name="questions")
    name = models.CharField(max_length=100)
    prompt = models.CharField(max_length=300)
    kind = models.CharField(max_length=20, choices=Kind)
    answers = models.JSONField(help_text="Their names. For yes or no: no, then yes.")
    flagged = models.JSONField(help_text="Indexes of the answers that count as a flag.")
    consensus = models.CharField(
        max_length=20,
        choices=Consensus,
        default=Consensus.MAJORITY,
        help_text="How raters' answers become one, where no lead has ruled.",
    )
    consensus_changes = models.PositiveIntegerField(default=0, help_text="Each one outdates what was frozen.")
    merged_from = models.OneToOneField(
        "self", models.PROTECT, null=True, related_name="+", help_text="Its version with more levels."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="question_named_once")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("question", args=[self.pk])

    @property
    def topic(self) -> str:
        """What this question's jobs are filed under."""
        return f"question:{self.pk}"

    @property
    def guideline(self) -> Guideline:
        return self.guidelines.latest("version")

    @property
    def successor(self) -> Question | None:
        """Its version with fewer levels."""
        return _merged_from(self)

    @property
    def perceives(self) -> bool:
        """Whether its answers are an item's perceived group."""
        return hasattr(self, "grouping")

    @property
    def order(self) -> range | None:
        """Every level of its scale, lowest first, if it has one."""
        return range(len(self.answers)) if self.kind == self.Kind.ORDERED else None

    @property
    def choices(self) -> list[tuple[int, str]]:
        """Each answer's index and name, in the order that people see them."""
        choices = list(enumerate(self.answers))
        return choices[::-1] if self.kind == self.Kind.YES_NO else choices


@remembered
@prepared_first
def _merged_from(question: Question) -> models.QuerySet[Question]:
    return Question.objects.filter(merged_from=question)


class Guideline(Evidence):
    """What raters are told, in prose and as a rubric. A change to either is a new version."""

    question = models.ForeignKey(Question, models.PROTECT, related_name="guidelines")
    version = models.PositiveIntegerField()
    text = models.TextField(blank=True)
    rubric = models.JSONField(
        default=list, help_text="Rows of a `dimension` and its `levels`: a description for each answer."
    )
    author = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["question", "version"], name="guideline_version_once")]

    @property
    def words(self) -> list[list[str]]:
        """All that it says, whatever the spacing."""
        cells = [cell for row in self.rubric for cell in (row["dimension"], *row["levels"])]
        return [part.split() for part in (self.text, *cells)]

    @property
    def grid(self) -> list[tuple[str, list[tuple[str, str]]]]:
        """Each dimension, with each answer's name and description, in the order that people see them."""
        return [
            (row["dimension"], [(name, row["levels"][index]) for index, name in self.question.choices])
            for row in self.rubric
        ]
