"""One attempt at a job, as its handler sees it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import QuerySet, TextField, Value
from django.db.models.functions import Concat
from django.utils import timezone

from jobs.models import Job


class Superseded(Exception):
    """The job was cancelled, or given to a later attempt."""


def logged(message: str) -> Concat:
    return Concat("log", Value(f"{timezone.now():%H:%M:%S}  {message}\n"), output_field=TextField())


@dataclass(frozen=True)
class Run:
    job: Job

    @property
    def row(self) -> QuerySet[Job]:
        """The job's row, for as long as this attempt owns it."""
        return Job.objects.filter(pk=self.job.pk, attempt=self.job.attempt, state=Job.State.RUNNING)

    def _update(self, **fields: Any) -> None:
        if not self.row.update(**fields):
            raise Superseded

    def report(self, progress: float, message: str = "") -> None:
        self._update(progress=progress, **({"log": logged(message)} if message else {}))

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """The transaction for all of a job's writes. Of all its attempts, at most one gets to commit it."""
        with transaction.atomic():
            self._update(state=Job.State.DONE, progress=1, ended_at=timezone.now(), log=logged("Done."))
            yield

    def leads_to(self, url: str) -> None:
        Job.objects.filter(pk=self.job.pk).update(result_url=url)

    def fail(self, cause: str) -> None:
        self.row.update(state=Job.State.FAILED, error=cause, ended_at=timezone.now(), log=logged("Failed."))
