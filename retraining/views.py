from datetime import date
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.evidence import digest
from accounts.pages import Request, bind, form_page, load
from accounts.permissions import Permission
from audits.queries import awaits_scores, suite_for
from catalog.forms import TryForm
from catalog.models import Dataset, Item, ModelVersion, Question
from catalog.queries import current_release, latest_gated
from catalog.words import current_words, words_in
from engine.mitigation.methods import METHODS
from engine.recordings.results import LABELS
from jobs.models import ACTIVE, Job
from monitoring.views.rows import RowForm
from retraining.actions import evaluation, mitigating, releases, training
from retraining.forms import SignOffForm
from retraining.kinds import upload_url
from retraining.news import news_for
from retraining.standing import Standing

# Label, key, decimals, and what it means.
GOLD_MEASURES = [
    ("Misses per 100 texts", "misses_per_100", 1, "should be flagged, and are not"),
    ("Wrong flags per 100 texts", "wrong_flags_per_100", 1, "are flagged, and should not be"),
    ("Precision", "precision", 3, "share of flags that are right"),
    ("Recall", "recall", 3, "share of what should be flagged that is"),
    ("F1", "f1", 3, "precision and recall in one"),
    ("Macro-F1", "macro_f1", 3, "F1 averaged over the answers"),
    ("AUC", "auc", 3, "how well its scores rank texts"),
]
RATING_MEASURES = [
    ("Mean error", "mae", 3, "levels between its answer and the label"),
    ("Accuracy", "accuracy", 3, "share of answers that are exactly right"),
    ("Macro-F1", "macro_f1", 3, "F1 averaged over the answers"),
]


def measures_of(version: ModelVersion) -> list[tuple[str, str, int, str]]:
    ordered = version.question.kind == Question.Kind.ORDERED
    return GOLD_MEASURES if version.of_text else RATING_MEASURES[0 if ordered else 1 :]


def features_of(dataset: Dataset) -> list[tuple[dict[str, Any], list[float | None]]]:
    """Each feature, with its medians if it is a number. A table's keep the names that its columns had."""
    record, labels = dataset.record, LABELS if dataset.item_kind == Item.Kind.RECORDING else {}
    return [
        (each | {"name": labels.get(each["name"], each["name"])}, record["medians"].get(each["name"], []))
        for each in record.get("features", [])
    ]


def _training(dataset: Dataset) -> dict[str, Any]:
    comparisons, usual = dataset.comparisons.order_by("-pk"), mitigating.usual_choice(dataset)
    not_comparable = mitigating.why_not_comparable(dataset)
    standard, methods = (
        mitigating.standard_choice(dataset),
        set(dataset.versions.values_list("method", flat=True)),
    )
    return {
        "offer_standard": bool(methods or usual != standard)
        and (standard.method if standard else "") not in methods,
        "news": news_for(dataset),
        "features": features_of(dataset),
        "comparisons": comparisons,
        "not_comparable": not_comparable,
        "protectable": mitigating.protectable(dataset),
        "compare_first": not (dataset.of_text or not_comparable or comparisons),
        "usual": usual if usual != standard else None,
        "usual_title": usual and METHODS[usual.method].title,
    }


def dataset(request: Request, pk: int) -> HttpResponse:
    dataset = load(request, Dataset, pk, Permission.READ)
    context: dict[str, Any] = {
        "dataset": dataset,
        "question": dataset.question,
        "versions": dataset.versions.order_by("pk"),
    }
    if dataset.kind == Dataset.Kind.TRAINING:
        context |= _training(dataset)
        own = current_words(dataset.question.project_id)
        context["behind"] = dataset.of_text and words_in(dataset.word_list_id) != own
    return render(request, "retraining/dataset.html", context)


@require_POST
def train(request: Request, pk: int) -> HttpResponse:
    dataset = load(request, Dataset, pk, Permission.ADMINISTER)
    return redirect(training.train(dataset, standard="standard" in request.POST, actor=request.user))


def _evidence(version: ModelVersion) -> dict[str, Any]:
    standing = Standing(version)
    scores = [standing.score, *([standing.live_score] if standing.live else [])]
    measures = [
        {
            "label": label,
            "meaning": meaning,
            "decimals": decimals,
            "cells": [
                (score.metrics[key], score.metrics["undefined"].get(key, "")) if score else None
                for score in scores
            ],
        }
        for label, key, decimals, meaning in measures_of(version)
    ]
    return {
        "version": version,
        "question": version.question,
        "standing": standing,
        "upload_url": upload_url(version.question, version.item_kind),
        "measures": measures,
        "audits": [standing.audit, *([standing.live_audit] if standing.live else [])],
    }


def _failed(version: ModelVersion) -> Job | None:
    """Its latest audit or scoring, if that failed."""
    jobs = version.project.jobs.filter(topic=version.question.topic).order_by("pk")
    latest = (jobs.filter(key__startswith=f"{work}:{version.pk}:").last() for work in ("audit", "score"))
    return next((job for job in latest if job and job.state == Job.State.FAILED), None)


def model(request: Request, pk: int) -> HttpResponse:
    version = load(request, ModelVersion, pk, Permission.READ)
    context = {
        **_evidence(version),
        "release": current_release(version.question),
        "working": version.project.jobs.filter(state__in=ACTIVE, topic=version.question.topic).order_by("pk"),
        "sign_offs": version.sign_offs.select_related("manager").order_by("pk"),
        "failed": _failed(version),
        "has_suite": not version.of_text or suite_for(version) is not None,
        "exportable": latest_gated(version.question),
        "awaits_scores": awaits_scores(version),
        "imports": version.question.gates.filter(batch__in=version.trained_on).select_related("batch"),
        "try_form": TryForm(label_suffix=""),
        "row_form": None if version.of_text else RowForm(label_suffix="", version=version),
    }
    return render(request, "retraining/model.html", context)


def sign_off(request: Request, pk: int) -> HttpResponse:
    version = load(request, ModelVersion, pk, Permission.DECIDE)

    def decide(decision: str, seen: str, reason: str, review_on: date | None) -> ModelVersion:
        if decision == "approve":
            releases.approve(version, reason=reason, review_on=review_on, seen=seen, actor=request.user)
        else:
            releases.send_back(version, reason, actor=request.user)
        return version

    context = _evidence(version)
    context |= {
        "seen": digest(context["standing"].binding),
        "may_sign": context["standing"].may_sign(request.user),
    }
    return form_page(request, bind(request, SignOffForm), decide, "retraining/sign_off.html", **context)


@require_POST
def evaluate(request: Request, pk: int) -> HttpResponse:
    return redirect(
        evaluation.evaluate_again(load(request, ModelVersion, pk, Permission.STEER), actor=request.user)
    )


@require_POST
def promote(request: Request, pk: int) -> HttpResponse:
    version = load(request, ModelVersion, pk, Permission.ADMINISTER)
    releases.promote(version, actor=request.user)
    return redirect(version)


@require_POST
def roll_back(request: Request, pk: int) -> HttpResponse:
    version = load(request, ModelVersion, pk, Permission.ADMINISTER)
    release = releases.roll_back(version, actor=request.user)
    messages.success(request, f"Rolled back. {release.version or 'No model'} is live.")
    return redirect(version.question)
