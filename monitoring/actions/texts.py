"""Kept texts: gathering them into batches for linguists, and erasing them when their time is up."""

import math
import random
from collections import Counter
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.errors import Refused
from accounts.events import record
from accounts.locks import locked
from accounts.models import Project, User
from accounts.permissions import Permission, people_who, require
from annotation.actions.batches import queue_items, start_batch
from annotation.actions.blanking import blank_items
from annotation.actions.making_way import long_write, making_way
from annotation.models import Gate, Label
from annotation.queries import counts
from audits.actions.mismatches import HEADROOM, similar_items, top_up
from catalog.items import item_key, store_items
from catalog.models import Item, Purpose, Question
from engine.language import names
from engine.language.templates import PERSON
from monitoring.models import KeptText, Policy

RATERS = 2
LARGEST_BATCH = 500


def waiting(question: Question, kind: str) -> QuerySet[KeptText]:
    return question.kept_texts.filter(kind=kind, gate=None, admitted=False)


def gather_ready(question: Question) -> None:
    """Start each kind's next batch once it has enough texts, and the one before it has been labelled."""
    policy = Policy.of(question.project)
    for kind, size in (
        (KeptText.Kind.REPORT, policy.report_batch),
        (KeptText.Kind.SAMPLE, policy.sample_batch),
    ):
        busy = question.kept_texts.filter(kind=kind, gate__state=Gate.State.LABELLING)
        if waiting(question, kind)[size - 1 :].exists() and not busy.exists():
            read = counts.asked(question) if kind == KeptText.Kind.REPORT else 0
            with making_way(read), transaction.atomic():
                locked(question.project)
                if not busy.exists():
                    _gather(question, kind, size if kind == KeptText.Kind.SAMPLE else LARGEST_BATCH, None)


@long_write(counts.asked)
def gather_reports(question: Question, *, actor: User) -> Gate:
    """Send the reported texts to labelling now, however few they are."""
    require(actor, Permission.STEER, question.project)
    locked(question.project)
    if gate := _gather(question, KeptText.Kind.REPORT, LARGEST_BATCH, actor):
        return gate
    raise Refused("No reported text is waiting. Users report them through the API's feedback call.")


def _gather(question: Question, kind: str, most: int, actor: User | None) -> Gate | None:
    project, reported = question.project, kind == KeptText.Kind.REPORT
    pks = list(waiting(question, kind).order_by("pk").values_list("pk", flat=True))
    chosen = pks[:most] if reported else random.sample(pks, min(most, len(pks)))
    # Locked, so that a report which is taken back meanwhile leaves no item that would never expire.
    kept = list(KeptText.objects.filter(pk__in=chosen).order_by("pk").select_for_update())
    if not kept:
        return None
    purpose = Purpose.TRAINING if reported else Purpose.GOLD
    items = store_items(project, {text.pk: _draft(text, purpose) for text in kept})
    extra = []
    if reported:
        size = max(len(items), math.ceil(project.min_items * HEADROOM))
        similar = similar_items(question, (text.text for text in kept), ungated=False)
        extra = top_up(similar, Counter(bool(text.should_flag) for text in kept), size)
    name = f"{'Reported' if reported else 'Sampled'} texts, {timezone.now():%d %B %Y}"
    owner = actor or people_who(Permission.ADMINISTER, project).earliest("pk")
    gate = start_batch(question, name=name, purpose=purpose, raters=RATERS, actor=owner)
    queue_items(gate.batch, {*items.values(), *extra})
    for text in kept:
        text.text, text.item_id, text.gate = "", items[text.pk], gate
    KeptText.objects.bulk_update(kept, ["text", "item", "gate"], batch_size=200)
    more = f", with {len(extra)} similar texts" if extra else ""
    record(
        actor, "texts.gathered", gate, f"Sent {len(kept)} {name.split()[0].lower()} texts to labelling{more}."
    )
    return gate


def _draft(kept: KeptText, purpose: str) -> Item:
    """A placeholder would tell raters where a text came from, so each gets a name at random."""
    chance = random.Random(kept.family)
    first, *rest = kept.text.split(PERSON)
    text = first + "".join(names.any_person(chance)[0] + piece for piece in rest)
    return Item(key=item_key(f"kept:{kept.pk}", ""), text=text, family=kept.family, purpose=purpose)


def admit(project: Project) -> None:
    """Note which texts have passed the gate, in their own batch or in a later round of it."""
    passed = Gate.objects.filter(state=Gate.State.OPEN, batch__project=project)
    batched = KeptText.objects.filter(question__project=project, admitted=False).exclude(item=None)
    for question in set(batched.values_list("question", flat=True)):
        labelled = Label.objects.filter(gate__in=passed.filter(question=question))
        ready = batched.filter(question=question, item__in=labelled.values("item"))
        if ready.exists():
            ready.update(admitted=True)


def expire(project: Project) -> None:
    """Erase what has not passed the gate in time, even out of the middle of a batch."""
    days = Policy.of(project).keep_days
    old = KeptText.objects.filter(
        question__project=project, admitted=False, created_at__lt=timezone.now() - timedelta(days=days)
    )
    while old.exists():
        with transaction.atomic():
            locked(project)
            some = dict(old.values_list("pk", "item")[:LARGEST_BATCH])
            blank_items([item for item in some.values() if item])
            KeptText.objects.filter(pk__in=some).delete()
            if batched := sum(map(bool, some.values())):
                summary = f"Erased {batched} served texts that had not passed the gate in {days} days."
                record(None, "texts.expired", project, summary)
