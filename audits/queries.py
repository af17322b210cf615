from django.db.models import QuerySet

from audits.models import Audit, Finding, Suite
from catalog.models import ModelVersion, Question
from catalog.predict import preprocessing


def current_suite(question: Question) -> Suite | None:
    return question.suites.filter(trial_of=None).order_by("pk").last()


def suite_for(version: ModelVersion) -> Suite | None:
    if version.trial:
        return Suite.objects.get(trial_of=version.dataset)
    return current_suite(version.question)


def current_audit(version: ModelVersion) -> Audit | None:
    """The audit that counts: on today's suite and masker, with margins no looser than today's."""
    project = version.project
    audits = version.audits.filter(
        suite=suite_for(version),
        preprocessing=preprocessing(version),
        rate_margin__lte=project.rate_margin,
        error_margin__lte=project.error_margin,
    )
    return audits.order_by("pk").last()


def uses(suite: Suite) -> int:
    """How many audits have drawn a verdict from this sealed part."""
    return Audit.objects.filter(
        suite__question=suite.question_id, suite__sealed_sha256=suite.sealed_sha256
    ).count()


def findings(question: Question) -> QuerySet[Finding]:
    return (
        Finding.objects.filter(version__question=question).select_related("audit", "version").order_by("pk")
    )


def approved_by_exception(version: ModelVersion) -> bool:
    sign_off = version.sign_offs.order_by("pk").last()
    return sign_off is not None and sign_off.review_on is not None
