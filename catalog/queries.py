from datetime import date
from typing import Any

from django.db.models import Max, QuerySet
from django.utils import timezone

from accounts.remembering import remembered
from catalog.models import Dataset, GoldScore, ModelVersion, Question, Release
from catalog.predict import preprocessing


def next_number(rows: QuerySet[Any]) -> int:
    """Call it with the question locked."""
    return (rows.aggregate(last=Max("number"))["last"] or 0) + 1


@remembered
def current_release(question: Question) -> Release | None:
    return question.releases.select_related("version__dataset", "sign_off").order_by("pk").last()


def live_version(question: Question) -> ModelVersion | None:
    release = current_release(question)
    return release.version if release else None


@remembered
def current_gold(question: Question) -> Dataset | None:
    return question.datasets.filter(kind=Dataset.Kind.GOLD, trial=False).order_by("pk").last()


def gated_datasets(question: Question) -> QuerySet[Dataset]:
    """Those that a model which is to be promoted may train on, newest first."""
    return question.datasets.filter(kind=Dataset.Kind.TRAINING, trial=False).order_by("-pk")


@remembered
def gold_for(version: ModelVersion) -> Dataset | None:
    """The gold set that `version` is judged on. A trial has its own, held out of its ungated labels."""
    return version.dataset.gold if version.dataset and version.trial else current_gold(version.question)


def current_score(version: ModelVersion) -> GoldScore | None:
    gold = gold_for(version)
    return version.scores.filter(gold=gold, preprocessing=preprocessing(version)).order_by("pk").last()


@remembered
def overdue_since(version: ModelVersion) -> date | None:
    """The review date of a model approved by exception, once it has come."""
    latest = version.sign_offs.order_by("pk").last()
    due = latest.review_on if latest else None
    return due if due and due <= timezone.localdate() else None
