"""Recording a model that was trained elsewhere, for the actions that have checked their own permission."""

from typing import Any

from django.conf import settings

from accounts.errors import Refused
from accounts.events import record
from accounts.locks import locked
from accounts.models import User
from catalog.models import Connection, ModelVersion, Question, Release
from catalog.queries import current_release, next_number
from catalog.words import current_list
from engine.outside.calls import check_address, check_secret


def connect(url: str, secret: str) -> Connection:
    if check_address(url := url.strip(), settings.MODEL_HOSTS).userinfo:
        raise Refused("Leave the user and password out of the address, and give a token instead.")
    check_secret(secret := secret.strip())
    connection = Connection(url=url)
    connection.token = secret
    connection.save()
    return connection


def check_never_live(question: Question) -> None:
    if current_release(locked(question)):
        raise Refused("This question has had a live model, so another can only go live by promotion.")


def register(question: Question, *, in_production: bool, actor: User, **fields: Any) -> ModelVersion:
    """One that is `in_production` becomes live, unapproved. Call `check_never_live` first."""
    number = next_number(locked(question).versions.all())
    if fields.get("masks"):
        dataset = fields.get("dataset")
        fields["word_list_id"] = dataset.word_list_id if dataset else current_list(question.project_id)
    version = ModelVersion.objects.create(question=question, number=number, launched_by=actor, **fields)
    if in_production:
        Release.objects.create(
            question=question, version=version, kind=Release.Kind.BASELINE, released_by=actor
        )
    how = "in production, unapproved" if in_production else "trained elsewhere"
    record(actor, "model.registered", version, f"Registered {str(version).lower()} as {how}.")
    return version
