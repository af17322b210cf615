from datetime import date
from typing import Any

from django.db.models import Max, QuerySet
from django.utils import timezone

from accounts.models import Project
from accounts.prepared import prepared, prepared_first
from accounts.remembering import remembered
from catalog.models import Dataset, GoldScore, Item, ModelVersion, Question, Release, SignOff
from catalog.predict import preprocessing


def next_number(rows: QuerySet[Any]) -> int:
    """Call it with the question locked."""
    return (rows.aggregate(last=Max("number"))["last"] or 0) + 1


@prepared_first
def _last_release(question: Question) -> QuerySet[Release]:
    return (
        Release.objects.filter(question=question)
        .select_related("version__dataset", "sign_off")
        .order_by("-pk")
    )


@remembered
def current_release(question: Question) -> Release | None:
    release = _last_release(question)
    if release and release.version:
        release.version.question = question
    return release


def live_version(question: Question) -> ModelVersion | None:
    release = current_release(question)
    return release.version if release else None


@remembered
@prepared_first
def current_gold(question: Question) -> QuerySet[Dataset]:
    return Dataset.objects.filter(question=question, kind=Dataset.Kind.GOLD, trial=False).order_by("-pk")


def gated_datasets(question: Question) -> QuerySet[Dataset]:
    """Those that a model which is to be promoted may train on, newest first."""
    return Dataset.objects.filter(question=question, kind=Dataset.Kind.TRAINING, trial=False).order_by("-pk")


@remembered
@prepared_first
def latest_gated(question: Question) -> QuerySet[Dataset]:
    return gated_datasets(question)


@prepared_first
def _any_item(project: Project) -> QuerySet[Item, str]:
    # With no order, PostgreSQL may read through other projects' items in the hope of meeting one soon.
    return Item.objects.filter(project=project).order_by("key").values_list("key", flat=True)


@remembered
def has_items(project: Project) -> bool:
    return _any_item(project) is not None


@remembered
@prepared
def questions_of(project: Project) -> QuerySet[Question]:
    return Question.objects.filter(project=project).order_by("pk")


@remembered
@prepared_first
def newest_version(question: Question) -> QuerySet[ModelVersion]:
    return ModelVersion.objects.filter(question=question).select_related("dataset").order_by("-pk")


@remembered
def gold_for(version: ModelVersion) -> Dataset | None:
    """The gold set that `version` is judged on. A trial has its own, held out of its ungated labels."""
    return version.dataset.gold if version.dataset and version.trial else current_gold(version.question)


@prepared_first
def _last_score(version: ModelVersion, gold: Dataset, made_under: str) -> QuerySet[GoldScore]:
    return GoldScore.objects.filter(version=version, gold=gold, preprocessing=made_under).order_by("-pk")


def current_score(version: ModelVersion) -> GoldScore | None:
    gold = gold_for(version)
    return _last_score(version, gold, preprocessing(version)) if gold else None


@remembered
@prepared_first
def last_sign_off(version: ModelVersion) -> QuerySet[SignOff]:
    return SignOff.objects.filter(version=version).select_related("manager").order_by("-pk")


def overdue_since(version: ModelVersion) -> date | None:
    """The review date of a model approved by exception, once it has come."""
    latest = last_sign_off(version)
    due = latest.review_on if latest else None
    return due if due and due <= timezone.localdate() else None
