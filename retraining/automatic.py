"""Retraining unasked, where an admin chose it. It ends at a trained model: promotion needs people."""

from contextlib import suppress

from django.db import transaction

from accounts.errors import Refused
from accounts.events import record
from accounts.locks import locked
from accounts.models import User
from accounts.permissions import Permission, people_who
from catalog.models import Question
from catalog.queries import gated_datasets
from jobs.models import ACTIVE, Job
from monitoring.models import Policy
from monitoring.queries.mismatches import ready_to_retrain
from retraining.actions import training
from retraining.actions.mitigating import training_of


def sweep() -> None:
    for policy in Policy.objects.filter(retrain_after__gt=0).select_related("project"):
        # It runs in the name of the admin who chose it, who therefore cannot sign the result off.
        admins = people_who(Permission.ADMINISTER, policy.project)
        actor = admins.filter(pk=policy.set_by_id or 0).first() or admins.earliest("pk")
        for question in policy.project.questions.order_by("pk"):
            with suppress(Refused):
                _train(question, actor)
            with suppress(Refused):
                _freeze(question, policy.retrain_after, actor)


def _freeze(question: Question, enough: int, actor: User) -> None:
    busy = question.project.jobs.filter(
        topic=question.topic, state__in=ACTIVE, handler__startswith="retraining."
    )
    if busy.exists() or ready_to_retrain(question)[0] < enough:
        return
    with transaction.atomic():
        ready, what = ready_to_retrain(locked(question))
        if ready >= enough:
            question.retrains.create(freeze=training.freeze(question, actor=actor))
            record(
                None,
                "retrain.started",
                question,
                f"Began to retrain {question}: {ready} {what} are ready.",
            )


def _train(question: Question, actor: User) -> None:
    frozen = question.retrains.filter(training=None, freeze__state=Job.State.DONE)
    if not frozen.exists():
        return
    with transaction.atomic():
        dataset = gated_datasets(locked(question)).first()
        if dataset and frozen.exists():
            # Someone may have pressed Train in the meantime.
            asked = question.project.jobs.filter(training_of(dataset)).last()
            frozen.update(training=asked or training.train(dataset, actor=actor))
