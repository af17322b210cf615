from django.db.models import Exists, OuterRef

from accounts.errors import Refused
from accounts.models import User
from accounts.permissions import Permission, require
from annotation.models import Batch, Gate, Label
from catalog.models import Dataset, Item, Purpose, Question
from jobs.actions import enqueue
from jobs.models import Job
from retraining.actions import mitigating
from retraining.kinds import only_kind, rates_a_group
from retraining.news import extracting

BALANCES = ("weights", "resampling")


def last_balance(question: Question) -> str:
    """How its latest dataset evened out supplied groups."""
    latest = question.datasets.filter(kind=Dataset.Kind.TRAINING).order_by("pk").last()
    return latest.record.get("balance", BALANCES[0]) if latest else BALANCES[0]


def has_groups(question: Question) -> bool:
    if not question.project.groupings.exists():
        return False
    texts = Item.objects.filter(pk=OuterRef("item"), kind=Item.Kind.TEXT, purpose=Purpose.TRAINING)
    # Given a join, SQLite would read all of the project's items for each batch.
    asked = Batch.items.through.objects.filter(batch__in=question.gates.values("batch"))
    return asked.filter(Exists(texts.exclude(groups={}))).exists()


def assembly_lane(question: Question) -> str:
    """A project's freezes take turns: one must not train on a family while another reserves it."""
    return f"assembly:{question.project_id}"


def freeze(question: Question, *, trial: bool = False, balance: str | None = None, actor: User) -> Job:
    """Freeze the gated labels as a dataset; or all labels, as a trial that can never be promoted.

    `balance` is one of BALANCES. Without it, the question's last choice stands.
    """
    require(actor, Permission.ADMINISTER, question.project)
    if rates_a_group(question):
        raise Refused(
            f"{question} rates a perceived group. Evenhand trains no model to tell a person's group."
        )
    if balance not in (None, *BALANCES):
        raise Refused(f"Groups are balanced by {' or by '.join(BALANCES)}.")
    gates = question.gates.filter(batch__purpose=Purpose.TRAINING)
    if trial and not Label.objects.filter(gate__in=gates).exists():
        raise Refused("There are no labels yet. Upload some, or label some.")
    if not trial and not gates.filter(state=Gate.State.OPEN).exists():
        raise Refused(
            "No batch of training items has passed the gate. Until one does, you can freeze a trial."
        )
    only_kind(question, trial=trial)
    if extracting(question):
        # The first freeze draws the gold set, and would draw it from the few that happen to be done.
        raise Refused(
            "Features are still being extracted from its recordings. Freeze once that job has ended, or "
            "cancel it under Jobs to go on with those that are done."
        )
    job = enqueue(
        "retraining.handlers.freeze",
        {"question_id": question.pk, "trial": trial, "balance": balance or last_balance(question)},
        project=question.project,
        title=f"Freeze a {'trial ' if trial else ''}dataset for {question}",
        key=f"freeze:{question.pk}:{trial}",
        lane=assembly_lane(question),
        topic=question.topic,
        actor=actor,
    )
    if balance not in (None, running := job.arguments["balance"]):
        raise Refused(
            f"A freeze that balances by {running} is under way. Let it end, or cancel it under Jobs."
        )
    return job


def train(dataset: Dataset, *, standard: bool = False, actor: User) -> Job:
    """Train by `mitigating.usual_choice`; or, if `standard`, with no mitigation method."""
    require(actor, Permission.ADMINISTER, dataset.project)
    mitigating.check_trainable(dataset)
    choice = mitigating.standard_choice(dataset) if standard else mitigating.usual_choice(dataset)
    if choice:
        return mitigating.start_training(dataset, choice, actor=actor)
    return enqueue(
        "retraining.handlers.train",
        {"dataset_id": dataset.pk},
        project=dataset.project,
        title=f"Train a model for {dataset.question} on {str(dataset).lower()}",
        key=f"train:{dataset.pk}",
        topic=dataset.question.topic,
        actor=actor,
    )


def references_key(question: Question, cause: str) -> str:
    return f"references:{question.pk}:{cause}"


def refresh_references(question: Question, cause: str) -> None:
    """Freeze its gold set and suite again, unasked. `cause` tells this change to them from any other."""
    enqueue(
        "retraining.handlers.refresh_references",
        {"question_id": question.pk},
        project=question.project,
        title=f"Update the gold set and suite of {question}",
        key=references_key(question, cause),
        lane=assembly_lane(question),
        topic=question.topic,
        actor=None,
    )
