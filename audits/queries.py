from django.db.models import QuerySet

from accounts.evidence import digest
from accounts.models import Project
from annotation.models import Batch
from audits.models import Audit, Finding, Suite
from catalog.models import Item, ModelVersion, Question
from catalog.predict import latest_scores, preprocessing
from catalog.queries import gold_for
from engine.parity.lists import GroupList


def current_suite(question: Question) -> Suite | None:
    return question.suites.filter(trial_of=None).order_by("pk").last()


def suite_for(version: ModelVersion) -> Suite | None:
    if version.trial:
        return Suite.objects.get(trial_of=version.dataset)
    return current_suite(version.question)


def current_audit(version: ModelVersion) -> Audit | None:
    """The audit that counts: on today's suite, dimensions and masker, with margins no looser."""
    project = version.project
    audits = version.audits.filter(
        suite=suite_for(version),
        preprocessing=preprocessing(version),
        lists_sha256=lists_hash(group_lists(project)),
        rate_margin__lte=project.rate_margin,
        error_margin__lte=project.error_margin,
    )
    return audits.order_by("pk").last()


def group_lists(project: Project) -> list[GroupList]:
    return [
        GroupList(row.name, row.kind, {group: list(map(tuple, entries)) for group, entries in row.groups})
        for row in project.dimensions.order_by("pk")
    ]


def lists_hash(lists: list[GroupList]) -> str:
    return digest([[each.name, each.kind, list(each.groups.items())] for each in lists]) if lists else ""


def evidence_wanted(version: ModelVersion) -> str:
    """A hash of all that decides which texts `version` is asked about."""
    suite, gold = suite_for(version), gold_for(version)
    return digest([suite and suite.sha256, gold and gold.sha256, lists_hash(group_lists(version.project))])


def awaits_scores(version: ModelVersion) -> bool:
    """Whether it is a file of predictions that lacks today's texts."""
    if version.kind != version.Kind.SCORES:
        return False
    uploaded = latest_scores(version)
    return uploaded is None or uploaded.covers != evidence_wanted(version)


def outside_batches(question: Question) -> set[int]:
    """The batches that trained any of this question's outside models."""
    return {batch for batches in question.versions.values_list("trained_on", flat=True) for batch in batches}


def learnt_elsewhere(question: Question) -> QuerySet[Item]:
    """The items that trained an outside model, with their duplicates. None may be gold or sealed."""
    members = Batch.items.through.objects.filter(batch__in=outside_batches(question))
    return question.project.items.filter(family__in=members.values("item__family"))


def uses(suite: Suite) -> int:
    """How many audits have drawn a verdict from this sealed part."""
    return Audit.objects.filter(
        suite__question=suite.question_id, suite__sealed_sha256=suite.sealed_sha256
    ).count()


def findings(question: Question) -> QuerySet[Finding]:
    return (
        Finding.objects.filter(version__question=question)
        .select_related("audit", "version", "assignee")
        .order_by("pk")
    )


def approved_by_exception(version: ModelVersion) -> bool:
    sign_off = version.sign_offs.order_by("pk").last()
    return sign_off is not None and sign_off.review_on is not None
