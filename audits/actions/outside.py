"""Models that run elsewhere: registering one, exchanging texts for scores, and data to retrain it on."""

import csv
import io
import json
from collections.abc import Collection

from django.db import transaction

from accounts.errors import Refused
from accounts.events import record
from accounts.evidence import digest
from accounts.models import User
from accounts.permissions import Permission, require
from annotation.actions.admitting import kind_asked
from annotation.models import Batch
from audits.actions.auditing import design, ensure_audited
from audits.models import Mismatch
from audits.queries import evidence_wanted, suite_for
from catalog import predict, registering
from catalog.models import Dataset, Item, ModelVersion, Question, ScoreFile
from catalog.queries import gated_datasets, gold_for
from engine.formats import as_text
from engine.outside import score_files
from engine.outside.calls import check_secret


@transaction.atomic
def register(
    question: Question,
    *,
    description: str,
    url: str = "",
    secret: str = "",
    threshold: float = 0.5,
    masks: bool = False,
    dataset: Dataset | None = None,
    imports: Collection[Batch] = (),
    in_production: bool = False,
    actor: User,
) -> ModelVersion:
    """Register an endpoint or, with no `url`, a model whose scores will be uploaded.

    One trained on an exported `dataset` alone can be promoted. Otherwise `imports` are those that trained it.
    """
    require(actor, Permission.ADMINISTER, question.project)
    if kind_asked(question) not in (None, Item.Kind.TEXT):
        raise Refused(
            f"An outside model is sent texts, and {question} has none. "
            "Upload that model's answers under Audit a table of predictions."
        )
    if not 0 <= threshold <= 1:
        raise Refused("The threshold must be from 0 to 1.")
    if dataset and dataset not in gated_datasets(question):
        raise Refused("Choose one of this question's gated training datasets.")
    if dataset and (imports or in_production):
        raise Refused("A model trained on a gated dataset has no other imports, and goes live by sign-off.")
    if any(batch.project_id != question.project_id for batch in imports):
        raise Refused("Choose imports of this project.")
    if masks and not url:
        raise Refused("Evenhand can mask names only for an endpoint.")
    if in_production:
        registering.check_never_live(question)
    connection = registering.connect(url, secret) if url else None
    version = registering.register(
        question,
        in_production=in_production,
        actor=actor,
        kind=ModelVersion.Kind.ENDPOINT if connection else ModelVersion.Kind.SCORES,
        connection=connection,
        dataset=dataset,
        trained_on=sorted(batch.pk for batch in imports),
        description=description,
        masks=masks,
        threshold=threshold if len(question.answers) == 2 else None,
        sha256=digest([question.pk, question.versions.count(), str(connection), description]),
    )
    ensure_audited(version)
    return version


@transaction.atomic
def change_secret(version: ModelVersion, secret: str, *, actor: User) -> None:
    require(actor, Permission.ADMINISTER, version.project)
    if version.connection is None:
        raise Refused(f"{version} is not an endpoint, so it has no token.")
    check_secret(secret := secret.strip())
    version.connection.token = secret
    version.connection.save()
    record(actor, "model.token_changed", version, f"Changed the token of {str(version).lower()}.")


def _texts(version: ModelVersion, actor: User) -> list[str]:
    from engine.parity.audit import plan_audit

    require(actor, Permission.ADMINISTER, version.project)
    if version.kind != version.Kind.SCORES:
        raise Refused(f"Evenhand asks {str(version).lower()} itself, so it needs no file of scores.")
    suite, gold = suite_for(version), gold_for(version)
    if suite is None:
        raise Refused("There is no suite to audit with. Add templates, and have them pass the gate.")
    return [
        *plan_audit(**design(version, suite)).texts,
        *(gold.rows.values_list("text", flat=True) if gold else ()),
    ]


def export_variants(version: ModelVersion, *, actor: User) -> bytes:
    """The audit's and gold's texts, mixed and without answers. Sealed text leaves, so it is logged."""
    texts = _texts(version, actor)
    record(
        actor,
        "variants.exported",
        version,
        f"Downloaded {len(texts):,} texts for {str(version).lower()} to score.",
    )
    return score_files.write_variants(texts, version.question.answers)


def upload_scores(version: ModelVersion, data: bytes, *, actor: User) -> ScoreFile:
    covers = evidence_wanted(version)
    scores = score_files.read_scores(data, _texts(version, actor), version.question.answers)
    stored = predict.store_file(json.dumps(scores, sort_keys=True).encode(), "json")
    with transaction.atomic():
        uploaded = ScoreFile.objects.create(version=version, covers=covers, **stored)
        record(
            actor, "scores.uploaded", version, f"Uploaded {len(scores):,} scores of {str(version).lower()}."
        )
        ensure_audited(version)
    return uploaded


def export_training(dataset: Dataset, *, actor: User) -> bytes:
    """A gated dataset as CSV, with its mismatches marked. `text` is masked and balanced."""
    require(actor, Permission.ADMINISTER, dataset.project)
    if dataset not in gated_datasets(dataset.question):
        raise Refused("Only a gated training dataset can be exported to train on.")
    if not dataset.of_text:
        raise Refused(
            "Only a dataset of texts can be exported to train on. Export the question's labels, which come "
            "with their features."
        )
    question, file = dataset.question, io.StringIO()
    mismatches = set(
        Mismatch.objects.filter(finding__version__question=question).values_list("item", flat=True)
    )
    rows = dataset.rows.order_by("pk").values_list(
        "text", "answer", "split", "weight", "family", "item", "item__text"
    )
    writer = csv.writer(file)
    writer.writerow(["text", "label", "split", "weight", "family", "mismatch", "original"])
    writer.writerows(
        [
            as_text(text),
            as_text(question.answers[answer]),
            split,
            weight,
            family,
            int(item in mismatches),
            as_text(written),
        ]
        for text, answer, split, weight, family, item, written in rows.iterator()
    )
    record(actor, "dataset.exported", dataset, f"Exported {str(dataset).lower()} of {question} to train on.")
    return file.getvalue().encode("utf-8-sig")
