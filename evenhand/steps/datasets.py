"""From gated labels to a trained model: freezing, comparing methods and training."""

from collections.abc import Iterator

from django.db.models import Q
from django.urls import reverse

from accounts.permissions import Permission
from annotation.queries import answers
from catalog.models import Dataset, Purpose, Question
from engine.mitigation.methods import METHODS
from evenhand.steps.step import Stage, Step
from jobs.models import ACTIVE, Job
from retraining.actions.mitigating import training_of, why_not_comparable
from retraining.kinds import rates_a_group
from retraining.news import extracting, news_for


def towards_a_model(question: Question) -> Iterator[Step]:
    if rates_a_group(question):
        return
    if merged := question.successor:
        text = f"Its levels were merged, and the work goes on in {merged}."
        yield Step(Stage.DATASET, text, "Go there", merged.get_absolute_url())
        return
    datasets = question.datasets.filter(kind=Dataset.Kind.TRAINING).order_by("pk")
    gated, reached = datasets.filter(trial=False).last(), answers.revision(question, [Purpose.TRAINING])
    # The standard classifier of text is audited by swaps, so once it is trained it does not wait on groups.
    by_swaps = gated and gated.of_text and gated.versions.filter(method="").exists()
    text = "" if gated is None or by_swaps else news_for(gated)
    if reached and (gated is None or gated.revision != reached):
        text = f"{'New labels' if gated else 'Labels'} have passed the gate."
    if text and (job := extracting(question)):
        text = "Features are being extracted from its recordings. A dataset can be frozen after that."
        yield Step(Stage.DATASET, text, "Watch", job.get_absolute_url())
    elif text:
        if not _running(question, Q(key=f"freeze:{question.pk}:False")):
            url = reverse("freeze", args=[question.pk])
            yield Step(Stage.DATASET, text, "Freeze a dataset", url, Permission.ADMINISTER, post=True)
    elif (latest := datasets.last()) and not latest.versions.exists():
        yield _untrained(latest)
    if running := _running(question, Q(key=f"freeze:{question.pk}:False")):
        yield Step(Stage.DATASET, "A dataset is being frozen.", "Watch", running.get_absolute_url())


def _untrained(dataset: Dataset) -> Step:
    question, name, admin = dataset.question, str(dataset).lower(), Permission.ADMINISTER
    if running := _running(question, training_of(dataset)):
        return Step(Stage.TRAIN, f"A model is training on {name}.", "Watch", running.get_absolute_url())
    if running := _running(question, Q(key__startswith=f"compare:{dataset.pk}:")):
        return Step(
            Stage.TRAIN, f"Methods are being compared on {name}.", "Watch", running.get_absolute_url()
        )
    if compared := dataset.comparisons.order_by("pk").last():
        found = METHODS[best].title.lower() if (best := compared.result["recommended"]) else "no method"
        text = f"{compared} of {name} recommends {found}."
        return Step(Stage.TRAIN, text, "Choose what to train", compared.get_absolute_url(), admin)
    text = f"{dataset} is frozen{', as a trial' if dataset.trial else ''}."
    if not dataset.of_text and not why_not_comparable(dataset):
        return Step(Stage.TRAIN, text, "Compare methods", dataset.get_absolute_url(), admin)
    return Step(Stage.TRAIN, text, "Train a model", reverse("train", args=[dataset.pk]), admin, post=True)


def _running(question: Question, which: Q) -> Job | None:
    return question.project.jobs.filter(which, state__in=ACTIVE).order_by("pk").last()
