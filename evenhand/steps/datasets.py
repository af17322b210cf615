"""From gated labels to a trained model: freezing, comparing methods and training."""

from collections.abc import Iterator

from django.db.models import Q, QuerySet
from django.urls import reverse

from accounts.permissions import Permission
from accounts.prepared import prepared, prepared_first
from accounts.remembering import remembered
from annotation.queries import answers
from catalog.models import Comparison, Dataset, ModelVersion, Purpose, Question
from catalog.queries import latest_gated
from engine.mitigation.methods import METHODS
from evenhand.steps.step import Stage, Step
from jobs.models import Job
from jobs.queries import active_jobs
from retraining.actions.mitigating import training_of, why_not_comparable
from retraining.kinds import rates_a_group
from retraining.news import extracting, news_for


@prepared_first
def _latest(question: Question) -> QuerySet[Dataset]:
    return Dataset.objects.filter(question=question, kind=Dataset.Kind.TRAINING).order_by("-pk")


@remembered
@prepared
def _methods_trained(dataset: Dataset) -> QuerySet[ModelVersion, str]:
    return ModelVersion.objects.filter(dataset=dataset).values_list("method", flat=True)


@prepared_first
def _last_comparison(dataset: Dataset) -> QuerySet[Comparison]:
    return Comparison.objects.filter(dataset=dataset).order_by("-pk")


def towards_a_model(question: Question) -> Iterator[Step]:
    if rates_a_group(question):
        return
    if merged := question.successor:
        text = f"Its levels were merged, and the work goes on in {merged}."
        yield Step(Stage.DATASET, text, "Go there", merged.get_absolute_url())
        return
    latest, reached = _latest(question), answers.revision(question, Purpose.TRAINING)
    gated = latest_gated(question) if latest and latest.trial else latest
    # The standard classifier of text is audited by swaps, so once it is trained it does not wait on groups.
    by_swaps = gated and gated.of_text and "" in _methods_trained(gated)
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
    elif latest and not _methods_trained(latest):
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
    if compared := _last_comparison(dataset):
        found = METHODS[best].title.lower() if (best := compared.result["recommended"]) else "no method"
        text = f"{compared} of {name} recommends {found}."
        return Step(Stage.TRAIN, text, "Choose what to train", compared.get_absolute_url(), admin)
    text = f"{dataset} is frozen{', as a trial' if dataset.trial else ''}."
    if not dataset.of_text and not why_not_comparable(dataset):
        return Step(Stage.TRAIN, text, "Compare methods", dataset.get_absolute_url(), admin)
    return Step(Stage.TRAIN, text, "Train a model", reverse("train", args=[dataset.pk]), admin, post=True)


def _running(question: Question, which: Q) -> Job | None:
    active = [job.pk for job in active_jobs(question.project) if job.topic == question.topic]
    return Job.objects.filter(which, pk__in=active).last() if active else None
