"""Sign-off, promotion and rollback."""

from datetime import date
from typing import TYPE_CHECKING

from django.db import transaction
from django.utils import timezone

from accounts.errors import Refused, given
from accounts.events import record
from accounts.evidence import digest
from accounts.locks import locked
from accounts.models import User
from accounts.permissions import Permission, require
from audits.actions.findings import reconcile
from catalog import predict, registering
from catalog.models import ModelVersion, Question, Release, SignOff
from catalog.queries import current_release
from retraining.standing import Standing

if TYPE_CHECKING:
    from engine.learning.classifier import Classifier


def _standing(version: ModelVersion) -> Standing:
    """Judged under the question's lock, on rows read after it was taken."""
    locked(version.question)
    return Standing(ModelVersion.objects.get(pk=version.pk))


@transaction.atomic
def approve(
    version: ModelVersion, *, reason: str = "", review_on: date | None = None, seen: str = "", actor: User
) -> SignOff:
    """Approve a model for promotion. `seen` is the hash of the evidence that the manager was shown."""
    require(actor, Permission.DECIDE, version.project)
    standing = _standing(version)
    if standing.objections:
        raise Refused(f"This model cannot be approved. {' '.join(standing.objections)}")
    if not standing.may_sign(actor):
        raise Refused("You launched this run, so another manager must sign it off.")
    if seen and seen != digest(standing.binding):
        raise Refused("The evidence changed while you were reading. Look at it again before you approve.")
    if not standing.exception:
        review_on = None
    elif not reason.strip() or review_on is None or review_on <= timezone.localdate():
        raise Refused("Approving a model without parity takes a reason, and a date after today to review it.")
    sign_off = SignOff.objects.create(
        version=version,
        manager=actor,
        approved=True,
        reason=reason.strip(),
        review_on=review_on,
        own_run=actor.pk == version.launched_by_id,
        binding=standing.binding,
    )
    summary = f"Approved {str(version).lower()} of {version.question}."
    if sign_off.own_run:
        summary += " It is their own run, and they are the project's only manager."
    if review_on:
        summary += f" By exception, as {standing.exception}; to review on {review_on}: {sign_off.reason}"
    record(actor, "model.approved", version, summary)
    reconcile(version.question)
    return sign_off


@transaction.atomic
def send_back(version: ModelVersion, reason: str, *, actor: User) -> SignOff:
    require(actor, Permission.DECIDE, version.project)
    standing = _standing(version)
    if standing.is_live:
        raise Refused("This model is live. An admin can roll it back.")
    sign_off = SignOff.objects.create(
        version=version, manager=actor, approved=False, reason=given(reason), binding=standing.binding
    )
    record(actor, "model.sent_back", version, f"Sent {str(version).lower()} back: {sign_off.reason}")
    reconcile(version.question)
    return sign_off


@transaction.atomic
def promote(version: ModelVersion, *, actor: User) -> Release:
    """Make `version` the live model for its question."""
    require(actor, Permission.ADMINISTER, version.project)
    standing = _standing(version)
    if standing.blockers:
        raise Refused(f"This model cannot be promoted. {' '.join(standing.blockers)}")
    predict.check_intact(version)
    release = Release.objects.create(
        question=version.question,
        version=version,
        kind=Release.Kind.PROMOTION,
        sign_off=standing.approval,
        fallback=current_release(version.question),
        released_by=actor,
    )
    record(actor, "model.promoted", version, f"Promoted {str(version).lower()} of {version.question}.")
    reconcile(version.question)
    return release


@transaction.atomic
def roll_back(version: ModelVersion, *, actor: User) -> Release:
    """Replace the live `version` with what was live before it, if anything was."""
    require(actor, Permission.ADMINISTER, version.project)
    question = locked(version.question)
    current = current_release(question)
    # Naming the model makes a double click one rollback, not two.
    if current is None or current.version != version:
        raise Refused(f"{version} is not live, so there is nothing to roll back.")
    earlier = current.fallback
    restored = earlier.version if earlier else None
    if restored:
        predict.check_intact(restored)
    release = Release.objects.create(
        question=question,
        version=restored,
        kind=Release.Kind.ROLLBACK,
        sign_off=earlier.sign_off if earlier else None,
        fallback=earlier.fallback if earlier else None,
        released_by=actor,
    )
    record(
        actor,
        "model.rolled_back",
        version,
        f"Rolled {str(version).lower()} back. {restored or 'No model'} is live.",
    )
    reconcile(question)
    return release


@transaction.atomic
def register_baseline(
    question: Question, classifier: Classifier, description: str, *, actor: User
) -> ModelVersion:
    """Record the unmasked model that was in production before Evenhand, to compare later ones with."""
    require(actor, Permission.ADMINISTER, question.project)
    registering.check_never_live(question)
    return registering.register(
        question,
        in_production=True,
        actor=actor,
        description=description,
        masks=False,
        **predict.store(classifier),
    )
