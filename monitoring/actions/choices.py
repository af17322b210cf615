"""What an admin sets up: what is kept, when to retrain, and where notices go."""

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction

from accounts.errors import Refused
from accounts.events import record
from accounts.locks import locked
from accounts.models import Project, User
from accounts.permissions import Permission, require
from engine.errors import BadInput
from monitoring.models import Channel, KeptText, Policy

# Each choice's name in the log.
CHOICES = {
    "keep_days": "the days for which a text is kept",
    "sample_percent": "the percentage of served sentences that is sampled",
    "sample_batch": "the size of a batch of samples",
    "report_batch": "the reports that start a batch",
    "retrain_after": "the mismatches that start a retrain",
    "least_events": "the fewest answers for which a rate is shown",
}
MOST_CHANNELS = 20


@transaction.atomic
def set_policy(project: Project, *, actor: User, **choices: float) -> None:
    require(actor, Permission.ADMINISTER, project)
    policy = Policy.of(locked(project))
    for field, new in choices.items():
        name, old = CHOICES[field], getattr(policy, field)
        if new != old:
            setattr(policy, field, new)
            record(actor, "policy.changed", policy, f"Changed {name} from {old:g} to {new:g}.")
    if policy.sample_percent and policy.sample_batch < project.min_items:
        raise Refused(
            f"A batch of samples needs {project.min_items} texts or more, to be able to pass the gate."
        )
    policy.set_by = actor
    policy.save()
    if not policy.sample_percent:
        KeptText.objects.filter(question__project=project, kind=KeptText.Kind.SAMPLE, item=None).delete()


@transaction.atomic
def add_channel(project: Project, address: str, *, actor: User) -> Channel:
    """`address` is a URL, for a webhook, or an email address."""
    from engine.outside.calls import check_address

    require(actor, Permission.ADMINISTER, project)
    kind = Channel.Kind.WEBHOOK if "://" in address else Channel.Kind.EMAIL
    if kind == Channel.Kind.WEBHOOK:
        check_address(address, settings.MODEL_HOSTS)
    else:
        try:
            validate_email(address)
        except ValidationError:
            raise BadInput("Give an email address, or a webhook's address starting with https://.") from None
        if not settings.SMTP_HOST:
            raise Refused("This server sends no mail. Whoever runs it can set EVENHAND_SMTP_HOST.")
    channels = locked(project).channels
    if channels.filter(address=address).exists():
        raise Refused("Notices go there already.")
    if channels.count() >= MOST_CHANNELS:
        raise Refused(f"A project's notices can go to {MOST_CHANNELS} addresses. Remove one first.")
    channel = channels.create(kind=kind, address=address)
    # This event is also the first notice, which tests the address. It omits that: a URL may be secret.
    record(
        actor,
        "channel.added",
        channel,
        f"Added {'a webhook' if kind == 'webhook' else 'an email address'} for notices.",
    )
    return channel


@transaction.atomic
def remove_channel(channel: Channel, *, actor: User) -> None:
    require(actor, Permission.ADMINISTER, channel.project)
    record(actor, "channel.removed", channel, "Stopped sending notices to an address.")
    channel.delete()
