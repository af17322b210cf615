"""What an erasure would take, and which models learnt from what has been taken."""

import json
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from accounts.models import Event, Project, Seal
from annotation.models import Label, Note
from audits.models import Comment, Finding
from audits.queries import in_project
from catalog.bulk import chunks
from catalog.erased import is_erased
from catalog.models import Dataset, Guideline, Item, ModelVersion, Row
from evenhand.erasure.traces import Traces, without
from monitoring.models import KeptText
from recordings.queries import transcripts
from retraining.hashes import amended_under

FILE_ERASED = "model.file_erased"


def matching(project: Project, traces: Traces) -> list[int]:
    """The items that have one of the phrases in their text or transcript, their id or their attributes."""
    # Read here, since neither database ignores accents, and SQLite ignores case in ASCII alone.
    rows = project.items.exclude(is_erased()).order_by("pk")
    spoken = {item for item, text in transcripts(project) if traces.named_in(text)}

    # Most items have the same few groups.
    @lru_cache(maxsize=1_000)
    def in_json(stored: str | None) -> bool:
        return any(traces.named_in(str(each)) for each in (json.loads(stored or "{}") or {}).values() if each)

    columns = ("pk", "text", "source_id", Cast("groups", TextField()), Cast("values", TextField()))
    return [
        pk
        for pk, text, source_id, groups, values in rows.values_list(*columns).iterator()
        if pk in spoken
        or traces.named_in(text)
        or traces.named_in(source_id)
        or in_json(groups)
        or in_json(values)
    ]


def with_copies(project: Project, items: Iterable[int]) -> list[int]:
    """Those items, their duplicates, and the variants that audits made of them.

    A table row has no copies: others with the same features are other people.
    """
    live, found = project.items.exclude(is_erased()), set[int]()
    for ids in chunks(items):
        chosen = live.filter(pk__in=ids)
        kin = live.filter(family__in=chosen.exclude(kind=Item.Kind.ROW).values("family"))
        found.update(chosen.values_list("pk", flat=True), kin.values_list("pk", flat=True))
    return sorted(found)


def remarks(project: Project) -> list[tuple[str, QuerySet[Any], str]]:
    """Where else people's words are kept: what to call it, its rows, and the field."""
    findings = Finding.objects.filter(in_project(project))
    return [
        ("Raters’ notes", Note.objects.filter(batch__project=project), "comment"),
        ("Versions of guidelines", Guideline.objects.filter(question__project=project), "text"),
        ("Versions of rubrics", Guideline.objects.filter(question__project=project), "rubric"),
        ("Comments on findings", Comment.objects.filter(finding__in=findings), "text"),
        ("Reported and sampled texts", KeptText.objects.filter(question__project=project), "text"),
    ]


def mentions(project: Project, traces: Traces) -> dict[str, int]:
    counts = {
        name: sum(without(value, traces.named_in) != value for value in rows.values_list(field, flat=True))
        for name, rows, field in remarks(project)
    }
    return {name: count for name, count in counts.items() if count}


def in_the_log(project: Project, traces: Traces) -> int:
    return sum(map(traces.named_in, project.events.values_list("summary", flat=True).iterator()))


def in_word_lists(project: Project, traces: Traces) -> bool:
    """They stay: without a name in its list, a model would mask otherwise than when it was signed off."""
    lists = project.word_lists.values_list("words", flat=True)
    return any(traces.named_in(entry) for words in lists for entries in words.values() for entry in entries)


def _versions(project: Project) -> QuerySet[ModelVersion]:
    return ModelVersion.objects.filter(question__project=project).select_related("question", "dataset")


def _elsewhere(project: Project, items: Iterable[int]) -> set[ModelVersion]:
    """Outside models name the batches that trained them."""
    labels = (
        Label.objects.filter(item__in=ids).values_list("gate__batch", flat=True) for ids in chunks(items)
    )
    batches = {batch for some in labels for batch in some}
    return {version for version in _versions(project) if batches.intersection(version.trained_on)}


def trained_on(project: Project, items: Collection[int]) -> list[ModelVersion]:
    rows = (Row.objects.filter(item__in=ids).values_list("dataset", flat=True) for ids in chunks(items))
    own = _versions(project).filter(dataset__in={pk for some in rows for pk in some})
    return sorted({*own, *_elsewhere(project, items)}, key=lambda version: version.pk)


def trained_on_erased(project: Project) -> list[ModelVersion]:
    """Those that were trained before their texts were erased, and whose files are still kept."""
    amendments = Seal.objects.filter(table=amended_under(Dataset)).order_by("pk")
    erased_at = {int(pk): seal.created_at for seal in amendments for pk in seal.marks}
    users = _versions(project).filter(dataset__in=erased_at)
    own = {version for version in users if version.created_at < erased_at[version.dataset_id or 0]}
    outside = _elsewhere(project, project.items.filter(is_erased()).values_list("pk", flat=True))
    gone = set(Event.objects.filter(project=project, action=FILE_ERASED).values_list("subject", flat=True))
    kept = (version for version in own | outside if f"{version._meta.label_lower}:{version.pk}" not in gone)
    return sorted(kept, key=lambda version: version.pk)
