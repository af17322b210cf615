"""An erased item keeps its row, so that its labels and the kappa that they gave stay on the record."""

from typing import Any

from django.db import models

from accounts.evidence import EvidenceQuerySet

ERASED = "[erased]"


def is_erased(path: str = "") -> models.Q:
    """True of erased items, which the query reaches by `path`. They alone have no family."""
    return models.Q(**{f"{path}family": ""})


class Unerased(models.Manager[Any]):
    """For frozen rows: whatever trains, scores, audits or exports leaves the erased ones out."""

    def get_queryset(self) -> EvidenceQuerySet[Any]:
        return EvidenceQuerySet(self.model, using=self._db).exclude(text=ERASED)
