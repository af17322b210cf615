"""Retraining unasked, where an admin chose it. It ends at a trained model: promotion needs people."""

from contextlib import suppress

from django.db import transaction

from accounts.errors import Refused
from accounts.events import record
from accounts.locks import locked
from accounts.models import User
from accounts.permissions import Permission, people_who
from annotation.models import Batch, Gate
from catalog.models import Purpose, Question, Row
from catalog.queries import gated_datasets
from jobs.models import ACTIVE, Job
from monitoring.models import Policy
from monitoring.queries.mismatches import ready_mismatches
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


def _ready(question: Question) -> tuple[int, str]:
    """Texts wait for mismatches. Rows and recordings have none, so any that are newly gated count."""
    latest = gated_datasets(question).first()
    if latest is None or latest.of_text:
        return ready_mismatches(question), "mismatches"
    # A freeze that was tried since the last gate opened would only end the same way.
    gated = question.gates.filter(state=Gate.State.OPEN, batch__purpose=Purpose.TRAINING)
    tried = question.retrains.filter(freeze__created_at__gt=latest.created_at).order_by("pk").last()
    new = gated.filter(attempts__created_at__gt=(tried.freeze if tried else latest).created_at)
    frozen = Row.objects.filter(dataset__in=[latest, latest.gold]).values("item")
    items = Batch.items.through.objects.filter(batch__in=new.values("batch")).exclude(item__in=frozen)
    return items.values("item").distinct().count(), f"new {latest.item_kind}s"


def _freeze(question: Question, enough: int, actor: User) -> None:
    busy = question.project.jobs.filter(
        topic=question.topic, state__in=ACTIVE, handler__startswith="retraining."
    )
    if busy.exists() or _ready(question)[0] < enough:
        return
    with transaction.atomic():
        ready, what = _ready(locked(question))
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
