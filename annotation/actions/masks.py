"""Finding names ahead of the queue, in a job, so that no request loads a language model."""

import json
import time
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import islice

from django.db import transaction
from django.utils import timezone

from accounts.locks import locked
from accounts.models import Project
from annotation.models import Batch, Gate, Masking, Note, Turn
from annotation.queries.answers import disputed
from catalog.bulk import insert
from catalog.models import Item
from catalog.words import current_list, words_in
from jobs.actions import enqueue
from jobs.models import ACTIVE, Job, Queue
from jobs.run import Run

# Chunks start small and grow: someone may be waiting, and most texts need no language model to be loaded.
FIRST_CHUNK, CHUNK = 3, 1_000
RETRY_AFTER = timedelta(minutes=5)


def prepare(project: Project, *, patience: float = 0) -> Job:
    """Start the job, unless it is running or has just been stopped.

    It waits `patience` seconds for a batch, so that its process can start while a large import is stored.
    """
    key = f"masks:{project.pk}"
    last = Job.objects.filter(key=key).order_by("pk").last()
    if last and last.state in ACTIVE:
        return last
    if (
        last
        and last.state != Job.State.DONE
        and last.ended_at
        and timezone.now() - last.ended_at < RETRY_AFTER
    ):
        return last
    return enqueue(
        "annotation.actions.masks.find",
        {"patience": patience},
        project=project,
        title="Hide names from raters",
        key=key,
        queue=Queue.SHORT,
        actor=None,
    )


def want(batch: Batch) -> Job:
    """Ask for a batch's texts to be masked, when one that is needed is not."""
    if not batch.masks_due:
        Batch.objects.filter(pk=batch.pk).update(masks_due=True)
    return prepare(batch.project)


def forget(project: Project) -> None:
    """Have its names found again, now that its words have changed. Call this with the project locked.

    A text whose names a lead has set keeps them.
    """
    corrected = Note.objects.filter(batch__project=project, kind=Note.Kind.MASKING).exclude(resolved_by=None)
    Masking.objects.filter(item__project=project).exclude(item__in=corrected.values("item")).delete()
    Batch.objects.filter(project=project).update(masks_due=True)


def sweep() -> None:
    for batch in Batch.objects.filter(masks_due=True, masked=True).select_related("project"):
        # Looking for a text that the job has not reached would read all those that it has.
        if Job.objects.filter(key=f"masks:{batch.project_id}", state__in=ACTIVE).exists():
            continue
        if next(_lacking(batch), None):
            prepare(batch.project)
        else:
            Batch.objects.filter(pk=batch.pk).update(masks_due=False)


def _lacking(batch: Batch) -> Iterator[int]:
    """The items that raters or a lead will be shown and that have no masking, soonest first."""
    bare = {"item__masking": None}
    for rows in (
        Turn.objects.filter(rater__in=batch.project.raters.all(), state=Turn.State.OPEN, batch=batch, **bare),
        batch.references.filter(**bare),
    ):
        yield from list(rows.values_list("item", flat=True))
    position = -1
    queue = batch.slots.filter(done=False, **bare).order_by("position").values_list("position", "item")
    while slots := list(queue.filter(position__gt=position)[:CHUNK]):
        position = slots[-1][0]
        yield from dict.fromkeys(item for _, item in slots)
    for gate in batch.gates.filter(state=Gate.State.OPEN):
        yield from [row["item"] for row in disputed(gate).filter(**bare)]
    # Texts that were shown before the project's words changed: raters go back to them, and notes quote them.
    yield from list(Turn.objects.filter(batch=batch, **bare).order_by("-pk").values_list("item", flat=True))


def store(items: Sequence[int]) -> None:
    from engine.language.masking import find_names

    rows = Item.objects.filter(pk__in=items)
    for project in Project.objects.filter(pk__in=rows.values("project")):
        texts, word_list = (
            dict(rows.filter(project=project).values_list("pk", "text")),
            current_list(project.pk),
        )
        spans = find_names([*texts.values()], own=words_in(word_list))
        found = [(pk, json.dumps(at)) for pk, at in zip(texts, spans, strict=True)]
        with transaction.atomic():
            # If the words have changed meanwhile, these texts stay lacking, and come round again.
            if current_list(locked(project).pk) == word_list:
                done = set(Masking.objects.filter(item__in=texts).values_list("item", flat=True))
                insert(Masking, ["item", "names"], (row for row in found if row[0] not in done))


def find(run: Run, patience: float) -> None:
    """Mask the project's batches a chunk at a time, in turn, so that a large one keeps no other waiting."""
    due = Batch.objects.filter(project=run.job.project_id, masks_due=True, masked=True)
    deadline = time.monotonic() + patience
    while time.monotonic() < deadline and not due.exists():
        time.sleep(0.05)
    queues: dict[int, Iterator[int]] = {}
    word_list = current_list(run.job.project_id)
    hidden, total = 0, Batch.items.through.objects.filter(batch__in=due).count()
    while batches := list(due.order_by("-priority", "pk")):
        if word_list != (word_list := current_list(run.job.project_id)):
            queues.clear()
        run.report(hidden / max(total, hidden + 1))
        for batch in batches:
            size = min(CHUNK, FIRST_CHUNK + hidden)
            if items := list(islice(queues.setdefault(batch.pk, _lacking(batch)), size)):
                store(items)
                hidden += len(items)
            else:
                del queues[batch.pk]
                due.filter(pk=batch.pk).update(masks_due=False)
    with run.finishing():
        pass
