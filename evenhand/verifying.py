"""Checking the workspace's evidence against its hashes. It only reads."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

from django.core.exceptions import SuspiciousFileOperation
from django.core.files.storage import default_storage
from django.db.models import Count, Model, QuerySet, Sum

from accounts import seals
from accounts.chain import check_chains
from accounts.models import Chain, Event, Seal
from annotation.models import Attempt, Gate, Intake, Label, Ruling
from audits.models import Audit, PredictionTable, Suite, Template
from catalog.erased import is_erased
from catalog.models import (
    Comparison,
    Dataset,
    Extraction,
    GoldScore,
    ModelVersion,
    Recording,
    Release,
    Row,
    ScoreFile,
    SignOff,
)
from evenhand.erasure.queries import FILE_ERASED
from retraining import hashes

NOUNS: dict[type[Model], str] = {Row: "Dataset row", Template: "Suite template", Attempt: "Gate attempt"}


@dataclass(frozen=True)
class Verified:
    """`unsealed` rows are newer than the last sweep. `heads` has the end of each log's chain."""

    ok: bool
    counts: dict[str, int]
    unsealed: int
    heads: dict[str, str]
    problems: list[str]


def verify() -> Verified:
    """Call it inside a snapshot, if people are at work."""
    events = check_chains()
    checks = (_seals(), _rows(), _labels(), _decisions(), _gates(), _frozen(), _files(), _recordings())
    problems = list(dict.fromkeys(chain(events.problems, *checks)))
    counts, unsealed = {"events": events.events, "seals": Seal.objects.count()}, 0
    for model in seals.sealed_columns():
        counts[str(model._meta.verbose_name_plural).replace(" ", "_")] = model._base_manager.count()
        sealed = Seal.objects.filter(table=model._meta.label_lower).values_list("last", flat=True)
        unsealed += model._base_manager.filter(pk__gt=max(sealed, default=0)).count()
    heads = {str(end.log or "workspace"): f"{end.length}:{end.head}" for end in Chain.objects.order_by("log")}
    return Verified(not problems, counts, unsealed, heads, problems)


def _name(model: type[Model], pk: object) -> str:
    return f"{NOUNS.get(model) or str(model._meta.verbose_name).capitalize()} {pk}"


def _seals() -> Iterator[str]:
    logged = dict(Event.objects.filter(action="evidence.sealed").values_list("subject", "summary"))
    for seal in Seal.objects.order_by("pk").iterator(20):
        if logged.pop(f"accounts.seal:{seal.pk}", None) != seals.summary(seal):
            yield f"Seal {seal.pk}, of {seal.table}, is not the one that the log records."
    for subject, summary in logged.items():
        yield f"Seal {subject.partition(':')[2]} has been deleted ({summary.partition(':')[0].lower()})."


def _rows() -> Iterator[str]:
    for model in seals.sealed_columns():
        table, amended = model._meta.label_lower, seals.Amendments(model._meta.label_lower)
        for seal in Seal.objects.filter(table=table).exclude(after=None).order_by("after").iterator(20):
            rows = model._base_manager.filter(pk__gt=seal.after, pk__lte=seal.last)
            found = seals.marks(rows, seal.columns)
            for pk, sealed in seal.marks.items():
                if pk not in found:
                    yield f"{_name(model, pk)} has been deleted."
                elif found.pop(pk) != amended.expected(pk, sealed):
                    yield f"{_name(model, pk)} has been changed."
            yield from (_slipped_in(model, pk) for pk in found)


def _slipped_in(model: type[Model], pk: object) -> str:
    return f"{_name(model, pk)} was not added by Evenhand."


def _surplus(model: type[Model], found: dict[int, list[int]], due: Counter[int], of: str) -> Iterator[str]:
    """A seal takes new rows as it finds them, so each must also have come by a known way."""
    for group in sorted({*found, *due}):
        ids = sorted(found.get(group, ()))
        yield from (_slipped_in(model, pk) for pk in ids[due[group] :])
        if len(ids) < due[group]:
            kind = model._meta.verbose_name_plural
            yield f"{of} {group} has {len(ids):,} of the {due[group]:,} {kind} that are on record for it."


def _grouped(pairs: Iterator[tuple[int, int]]) -> dict[int, list[int]]:
    found = defaultdict(list)
    for group, pk in pairs:
        found[group].append(pk)
    return found


def _logged(*actions: str) -> Counter[int]:
    """How often those were done to each subject, by its id."""
    counts = Event.objects.filter(action__in=actions).values_list("subject").annotate(Count("pk"))
    return Counter({int(pk): n for subject, n in counts if (pk := subject.partition(":")[2]).isdecimal()})


def _labels() -> Iterator[str]:
    seen = set()
    for pk, own, *values in (
        Label.objects.exclude(mark="").order_by("pk").values_list("pk", "mark", *Label.MARKED).iterator()
    ):
        if own in seen:
            yield _slipped_in(Label, pk)
        elif own != seals.mark(values):
            yield f"{_name(Label, pk)} has been changed."
        seen.add(own)
    for model, rows in ((Label, Label.objects.filter(mark="")), (Ruling, Ruling.objects.filter(lead=None))):
        counted = Sum(str(model._meta.verbose_name_plural))
        due = Counter(dict(Intake.objects.values_list("gate").annotate(total=counted)))
        yield from _surplus(model, _grouped(rows.values_list("gate", "pk").iterator()), due, "Batch")


def _decisions() -> Iterator[str]:
    """Each of these rows comes with an event, about the row itself or about what it belongs to."""
    model = "Model version"
    kinds: list[tuple[QuerySet[Any], str, str, list[str]]] = [
        (Ruling.objects.exclude(lead=None), "gate", "Batch", ["item.ruled"]),
        (Attempt.objects.all(), "gate", "Batch", ["gate.open", "gate.shut"]),
        (Dataset.objects.all(), "id", "Dataset", ["dataset.frozen"]),
        (Suite.objects.all(), "id", "Suite", ["suite.frozen"]),
        (ModelVersion.objects.all(), "id", model, ["model.trained", "model.registered"]),
        (GoldScore.objects.all(), "version", model, ["model.scored"]),
        (Audit.objects.all(), "id", "Audit", ["model.audited"]),
        (PredictionTable.objects.all(), "id", "Table of predictions", ["table.uploaded"]),
        (Comparison.objects.all(), "id", "Comparison", ["methods.compared"]),
        (Extraction.objects.exclude(corrected_by=None), "recording", "Recording", ["transcript.corrected"]),
        (SignOff.objects.all(), "version", model, ["model.approved", "model.sent_back"]),
        (Release.objects.filter(kind=Release.Kind.PROMOTION), "version", model, ["model.promoted"]),
    ]
    for rows, field, of, actions in kinds:
        yield from _surplus(
            rows.model, _grouped(rows.values_list(field, "pk").iterator()), _logged(*actions), of
        )
    # Any other release is a question's first, or goes back to where its last one fell back to.
    last: dict[int, Release] = {}
    for release in Release.objects.select_related("fallback").order_by("pk"):
        before, last[release.question_id] = last.get(release.question_id), release
        restored = before and before.fallback and before.fallback.version_id
        lawful = {"promotion": True, "baseline": not before, "rollback": release.version_id == restored}
        if not lawful.get(release.kind):
            yield _slipped_in(Release, release.pk)


def _gates() -> Iterator[str]:
    decided = dict(Attempt.objects.order_by("pk").values_list("gate", "agreement__gate"))
    for pk in Gate.objects.filter(state=Gate.State.OPEN).values_list("pk", flat=True):
        if decided.get(pk) != Gate.State.OPEN:
            yield f"The gate of batch {pk} is open, but its last check did not open it."


def _frozen() -> Iterator[str]:
    for model, hashed in hashes.AS_STORED.items():
        amended = seals.Amendments(hashes.amended_under(model))
        for frozen in model._base_manager.select_related("question").order_by("pk").iterator(20):
            if hashed(frozen) != amended.expected(frozen.pk, frozen.sha256):
                yield f"{frozen} of {frozen.question} no longer has the rows that were frozen."


def _files() -> Iterator[str]:
    erased = _logged(FILE_ERASED)
    versions = ModelVersion.objects.exclude(file="").select_related("question")
    owned: list[tuple[ModelVersion | ScoreFile, ModelVersion]]
    owned = [(version, version) for version in versions if version.pk not in erased]
    owned += [(scores, scores.version) for scores in ScoreFile.objects.all()]
    for row, version in owned:
        yield from _file(row, f"{str(version).lower()} of {version.question}")


def _recordings() -> Iterator[str]:
    for recording in Recording.objects.exclude(is_erased("item__")).order_by("pk").iterator():
        yield from _file(recording, f"item {recording.item_id}")
    # Only a person's correction, which has its event, follows a recording's first extraction.
    seen = set()
    for pk, of in Extraction.objects.filter(corrected_by=None).order_by("pk").values_list("pk", "recording"):
        if of in seen:
            yield _slipped_in(Extraction, pk)
        seen.add(of)


def _file(row: ModelVersion | ScoreFile | Recording, owner: str) -> Iterator[str]:
    name = f"The file of {owner}, {row.file},"
    try:
        with default_storage.open(row.file) as stored:
            if hashlib.file_digest(stored, "sha256").hexdigest() != row.sha256:
                yield f"{name} has been changed."
    except OSError, SuspiciousFileOperation:
        yield f"{name} is missing or cannot be read."
