from django.db import models

from accounts.models import Project


class Purpose(models.TextChoices):
    TRAINING = "training", "Training"
    GOLD = "gold", "Gold set"
    AUDIT = "audit", "Audit templates"


class Item(models.Model):
    class Kind(models.TextChoices):
        TEXT = "text"
        ROW = "row"
        RECORDING = "recording"

    project = models.ForeignKey(Project, models.PROTECT, related_name="items", db_index=False)
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.TEXT)
    key = models.CharField(max_length=64, help_text="Hash of the id and content as uploaded.")
    source_id = models.CharField(max_length=200, blank=True)
    text = models.TextField()
    template = models.TextField(
        blank=True, help_text="The placeholders' form, when `text` was rendered from one."
    )
    values = models.JSONField(null=True, help_text="A table row's features by column: number, text or null.")
    groups = models.JSONField(default=dict, help_text="Supplied attributes. None is ever inferred.")
    purpose = models.CharField(max_length=20, choices=Purpose, default=Purpose.TRAINING)
    family = models.CharField(
        max_length=32, help_text="Shared with its duplicates. A freeze joins families that mask alike."
    )

    SEALED = ("project_id", "kind", "key", "source_id", "text", "template", "values", "groups")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="item_stored_once")]
        indexes = [
            models.Index(fields=["project", "id"], name="items_in_order"),
            models.Index(fields=["project", "family"], name="items_by_family"),
            models.Index(fields=["project", "id"], condition=~models.Q(kind="text"), name="items_not_texts"),
        ]

    @property
    def features(self) -> list[tuple[str, float | str | None]]:
        """A row's values in the order of its file. PostgreSQL sorts JSON's keys, but the text keeps it."""
        text, values = f"· {self.text}", self.values or {}
        places = {name: text.find(f"· {name}: ") % (len(text) + 1) for name in values}
        return [(name, values[name]) for name in sorted(places, key=places.__getitem__)]
