"""Blanking recordings, for the action that erases items. Call it in that transaction."""

from collections.abc import Collection

from accounts.models import Project
from accounts.seals import amending
from catalog.bulk import chunks
from catalog.models import Extraction, Recording
from recordings import files
from recordings.actions import assessing, receiving
from recordings.models import Assessment


def blank_recordings(project: Project, items: Collection[int]) -> int:
    """Take the file, transcripts and features of those items that are recordings, and count them."""
    count = 0
    for ids in chunks(items):
        recordings = Recording.objects.filter(item__in=ids)
        if not (found := dict(recordings.values_list("pk", "file"))):
            continue
        count += len(found)
        files.delete_on_commit(found.values())
        assessments = Assessment.objects.filter(question__project=project)
        copies = assessments.filter(item__in=ids) | assessments.filter(sha256__in=recordings.values("sha256"))
        assessing.forget(copies)
        measured = Extraction.objects.filter(recording__in=found).values_list("pk", flat=True)
        for some in chunks(list(measured)):
            with amending(Extraction, some) as rows:
                rows.update(analysis=None, values=None, quality=None)
        with amending(Recording, list(found)) as rows:
            rows.update(file="", sha256="", size=0, consent="", problem="")
    # The person may be in any of these too.
    receiving.discard(project.arrivals.all())
    return count
