from base64 import urlsafe_b64encode
from urllib.parse import urlsplit

from cryptography.fernet import Fernet, InvalidToken
from django.db import models
from django.urls import reverse
from django.utils.crypto import salted_hmac

from accounts.errors import Refused
from accounts.evidence import Evidence
from accounts.models import Project, User
from catalog.models.datasets import Comparison, Dataset
from catalog.models.items import Item
from catalog.models.questions import Question
from catalog.models.words import WordList
from engine.mitigation.methods import METHODS


def _cipher() -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac("catalog.connection", "", algorithm="sha256").digest()))


class Connection(models.Model):
    """A server that an admin has set up. No page, event or report shows its secret, or its URL's query."""

    url = models.CharField(max_length=2000)
    secret = models.TextField(blank=True)

    def __str__(self) -> str:
        parts = urlsplit(self.url)
        return parts._replace(query="", fragment="").geturl()

    @property
    def token(self) -> str:
        """`secret` holds this encrypted, under a key derived from the site's."""
        try:
            return self.secret and _cipher().decrypt(self.secret).decode()
        except InvalidToken:
            raise Refused(
                f"The token for {self} was saved under another secret key. An admin must give it again."
            ) from None

    @token.setter
    def token(self, token: str) -> None:
        self.secret = token and _cipher().encrypt(token.encode()).decode()


class ModelVersion(Evidence):
    """One with no dataset was trained on ungated data. It can be a baseline, and can never be promoted."""

    class Kind(models.TextChoices):
        STORED = "stored", "Stored in Evenhand"
        ENDPOINT = "endpoint", "An HTTP endpoint"
        SCORES = "scores", "A file of predictions"

    question = models.ForeignKey(Question, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.STORED)
    connection = models.ForeignKey(Connection, models.PROTECT, null=True, related_name="+")
    dataset = models.ForeignKey(Dataset, models.PROTECT, null=True, related_name="versions")
    trained_on = models.JSONField(default=list, help_text="Ids of the batches that trained it elsewhere.")
    description = models.TextField(blank=True)
    method = models.CharField(max_length=50, blank=True, help_text="The mitigation method that trained it.")
    item_kind = models.CharField(max_length=20, choices=Item.Kind, default=Item.Kind.TEXT)
    comparison = models.ForeignKey(Comparison, models.PROTECT, null=True, related_name="versions")
    groupings = models.JSONField(default=list, help_text="The names of those that its method protected.")
    adjusts_for = models.JSONField(
        default=list,
        help_text="If its method needs the group: each one, by its value in each grouping. Not in the file.",
    )
    masks = models.BooleanField(default=True)
    word_list = models.ForeignKey(WordList, models.PROTECT, to_field="sha256", null=True, related_name="+")
    file = models.CharField(max_length=200, blank=True, help_text="Empty for an outside model.")
    sha256 = models.CharField(
        max_length=64, help_text="Of its file; for an outside model, of its registration."
    )
    threshold = models.FloatField(null=True)
    launched_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["question", "number"], name="version_numbered_once")]

    def __str__(self) -> str:
        return f"Model {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("model", args=[self.pk])

    @property
    def project(self) -> Project:
        return self.question.project

    @property
    def trial(self) -> bool:
        return self.dataset is not None and self.dataset.trial

    @property
    def outside(self) -> bool:
        return self.kind != self.Kind.STORED

    @property
    def of_text(self) -> bool:
        return self.item_kind == Item.Kind.TEXT

    @property
    def needs_group(self) -> bool:
        return bool(self.adjusts_for)

    @property
    def method_title(self) -> str:
        return METHODS[self.method].title if self.method else ""


class ScoreFile(Evidence):
    """Uploaded scores of a model that Evenhand cannot call. The latest counts."""

    version = models.ForeignKey(ModelVersion, models.PROTECT, related_name="score_files")
    file = models.CharField(max_length=200)
    sha256 = models.CharField(max_length=64)
    covers = models.CharField(
        max_length=64, help_text="Hash of the suite, dimensions and gold set that it scores."
    )


class GoldScore(Evidence):
    version = models.ForeignKey(ModelVersion, models.PROTECT, related_name="scores")
    gold = models.ForeignKey(Dataset, models.PROTECT, related_name="+")
    preprocessing = models.CharField(max_length=64)
    metrics = models.JSONField()
    truth = models.JSONField(help_text="Gold's answers, row by row, for paired comparisons.")
    answers = models.JSONField(help_text="The model's answers to the same rows.")


class SignOff(Evidence):
    version = models.ForeignKey(ModelVersion, models.PROTECT, related_name="sign_offs")
    manager = models.ForeignKey(User, models.PROTECT, related_name="+")
    approved = models.BooleanField()
    reason = models.TextField(blank=True)
    review_on = models.DateField(null=True, help_text="Set when approved without parity.")
    own_run = models.BooleanField(default=False, help_text="The project's only manager signed their own run.")
    binding = models.JSONField(help_text="Hashes of all that the manager judged.")


class Release(Evidence):
    """A question's latest release names its live model. One with no version leaves none live."""

    class Kind(models.TextChoices):
        PROMOTION = "promotion", "Promoted"
        ROLLBACK = "rollback", "Rolled back"
        BASELINE = "baseline", "Already in production, unapproved"

    question = models.ForeignKey(Question, models.PROTECT, related_name="releases")
    version = models.ForeignKey(ModelVersion, models.PROTECT, null=True, related_name="releases")
    kind = models.CharField(max_length=20, choices=Kind)
    sign_off = models.ForeignKey(SignOff, models.PROTECT, null=True, related_name="+")
    fallback = models.ForeignKey(
        "self", models.PROTECT, null=True, related_name="+", help_text="What a rollback returns to."
    )
    released_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    @property
    def project(self) -> Project:
        return self.question.project
