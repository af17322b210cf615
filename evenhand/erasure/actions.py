from collections.abc import Callable, Collection, Sequence
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Model, Q, QuerySet
from django.template.defaultfilters import pluralize

from accounts import seals
from accounts.errors import Refused
from accounts.events import record
from accounts.locks import locked
from accounts.models import Project, User
from accounts.permissions import Permission, people_who, require
from annotation import staging
from annotation.actions.blanking import blank_items
from audits.models import Audit, Suite, Template
from audits.queries import current_suite
from catalog.bulk import chunks
from catalog.erased import ERASED
from catalog.models import Dataset, Item, ModelVersion, Row
from catalog.queries import current_gold, live_version
from evenhand.erasure import queries
from evenhand.erasure.traces import Traces, without
from jobs.actions import enqueue
from jobs.models import ACTIVE, Job
from monitoring.models import KeptText
from recordings.actions.blanking import blank_recordings
from recordings.queries import transcripts
from retraining import encodings, hashes
from retraining.actions.training import refresh_references


@transaction.atomic
def erase(project: Project, items: Collection[int], *, phrases: Sequence[str] = (), actor: User) -> Job:
    """Erase items with their copies, and every remark that quotes one or has one of the `phrases`.

    Returns the job that then clears the space which they took in the database's files.
    """
    require(actor, Permission.ADMINISTER, project)
    interrupted = _hold(project)
    ids = queries.with_copies(project, items)
    texts: set[str] = set()
    for some in chunks(ids):
        chosen = Item.objects.filter(pk__in=some)
        texts.update(text for pair in chosen.values_list("text", "template") for text in pair if text)
        KeptText.objects.filter(question__project=project, family__in=chosen.values("family")).delete()
    traces = Traces(phrases, texts | {text for _, text in transcripts(project, ids)})
    remarks = sum(_blank(rows, field, traces.in_remark) for _, rows, field in queries.remarks(project))
    if not ids and not remarks:
        raise Refused("Nothing was erased: no text was chosen, or those chosen are erased already.")
    KeptText.objects.filter(question__project=project, text__contains=ERASED).delete()
    for field in ("log", "error", "arguments"):
        _blank(project.jobs.all(), field, traces.in_message)
    _drop_examples(project, ids)
    inputs = _blank_frozen(Dataset, Row, ids) | _blank_frozen(Suite, Template, ids)
    recorded = blank_recordings(project, ids)
    blank_items(ids)
    # Before the commit: these can be made again, and must not outlive it.
    staging.discard_all(people_who(Permission.STEER, project))
    if inputs:
        encodings.erase(inputs)

    counts = {"text": len(ids) - recorded, "recording": recorded}
    taken = ", ".join(f"{n:,} {kind}{pluralize(n)}" for kind, n in counts.items() if n) or "0 texts"
    summary = f"Erased {taken} and {remarks:,} other mention{pluralize(remarks)}."
    record(actor, "texts.erased", project, summary + (f" Items: {', '.join(map(str, ids))}." if ids else ""))
    number = project.events.filter(action="texts.erased").count()
    _refresh_references(project, number)
    return enqueue(
        "evenhand.erasure.scrubbing.scrub",
        {"interrupted": interrupted},
        project=project,
        title="Clear what an erasure left on disk",
        key=f"scrub:{project.pk}:{number}",
        lane="scrub",
        actor=actor,
    )


def _hold(project: Project) -> bool:
    """Keep the project still, and start its running jobs again: they may have read the texts.

    Says whether any of them may store the texts' encodings.
    """
    # Jobs first, as a job that is finishing takes them. The full lock keeps new ones from being added.
    active = project.jobs.filter(state__in=ACTIVE)
    list(active.select_for_update().order_by("pk"))
    Project.objects.select_for_update().get(pk=project.pk)
    running = active.filter(state=Job.State.RUNNING)
    encoding = running.filter(Q(key__startswith="train:") | Q(key__startswith="compare:")).exists()
    running.update(state=Job.State.QUEUED, sent_at=None)
    return encoding


def _update(model: type[Model], pk: int, **fields: Any) -> None:
    if model in seals.sealed_columns():
        with seals.amending(model, [pk]) as row:
            row.update(**fields)
    else:
        model._base_manager.filter(pk=pk).update(**fields)


def _blank(rows: QuerySet[Any], field: str, found: Callable[[str], bool]) -> int:
    changed = {pk: new for pk, old in rows.values_list("pk", field) if (new := without(old, found)) != old}
    for pk, value in changed.items():
        _update(rows.model, pk, **{field: value})
    return len(changed)


def _drop_examples(project: Project, items: Collection[int]) -> None:
    """Audits show renderings of open templates, and a suite quotes those that it has doubts about."""
    keys = {
        pk
        for ids in chunks(items)
        for pk in Template.objects.filter(item__in=ids).values_list("pk", flat=True)
    }
    if not keys:
        return
    audits = Audit.objects.filter(suite__question__project=project)
    for pk in list(audits.values_list("pk", flat=True)):
        report = audits.get(pk=pk).report
        kept = [case for case in report["mismatches"] if case["key"] not in keys]
        if len(kept) < len(report["mismatches"]):
            _update(Audit, pk, report=report | {"mismatches": kept})
    gone = set(map(str, items))
    for pk, described in Suite.objects.filter(question__project=project).values_list("pk", "record"):
        doubts = {item: quoted for item, quoted in described["doubts"].items() if item not in gone}
        if doubts != described["doubts"]:
            _update(Suite, pk, record=described | {"doubts": doubts})


def _blank_frozen(
    model: type[Dataset | Suite], part: type[Row | Template], items: Collection[int]
) -> set[str]:
    """Blank those items' rows in datasets or suites, and return what the rows held."""
    rows = [
        row
        for ids in chunks(items)
        for row in part.objects.filter(item__in=ids).values_list("pk", str(model._meta.model_name), "text")
    ]
    frozen = list(model.objects.filter(pk__in={whole for _, whole, _ in rows}))

    def stored() -> dict[str, str]:
        return {str(each.pk): hashes.AS_STORED[model](each) for each in frozen}

    before = stored()
    for ids in chunks(pk for pk, _, _ in rows):
        with seals.amending(part, ids) as sealed:
            sealed.update(text=ERASED, **({"values": None, "groups": None} if part is Row else {}))
    seals.amend(hashes.amended_under(model), before, stored())
    return {text for _, _, text in rows}


def _refresh_references(project: Project, number: int) -> None:
    """A gold set or suite that has lost rows is frozen again, so that models are judged on what is left."""
    for question in project.questions.all():
        gold, suite = current_gold(question), current_suite(question)
        if (gold and Row._base_manager.filter(dataset=gold, text=ERASED).exists()) or (
            suite and Template._base_manager.filter(suite=suite, text=ERASED).exists()
        ):
            refresh_references(question, f"erasure:{number}")


@transaction.atomic
def erase_file(version: ModelVersion, *, actor: User) -> None:
    """Delete the file of a model that trained on erased texts. Its scores, audits and sign-offs stay."""
    require(actor, Permission.ADMINISTER, version.project)
    if live_version(locked(version.question)) == version:
        raise Refused(f"{version} is live. Promote a model trained without those texts, or roll back.")
    if not version.file or version not in queries.trained_on_erased(version.project):
        raise Refused(f"{version} has no file here that trained on erased texts.")
    record(
        actor,
        queries.FILE_ERASED,
        version,
        f"Erased the file of {str(version).lower()} of {version.question}.",
    )
    # Under the lock, so that it cannot be promoted meanwhile. After a crash here, erase it again.
    default_storage.delete(version.file)
