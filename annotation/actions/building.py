"""Building a batch from texts that the project already has."""

import random
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import TextChoices

from accounts.errors import Refused
from accounts.events import record
from accounts.evidence import digest
from accounts.locks import locked
from accounts.models import User
from accounts.permissions import Permission, require
from annotation.actions import batches
from annotation.actions.gate import reopen
from annotation.actions.making_way import making_way
from annotation.models import Gate, Label
from annotation.queries import browsing
from annotation.queries.answers import settled
from annotation.queries.browsing import Search
from annotation.queries.groups import groups_of
from annotation.queries.standing import standing
from catalog.bulk import chunks
from catalog.features import values_of
from catalog.models import Item, ModelVersion, Purpose, Question
from catalog.predict import Case, predict_rows
from jobs.actions import enqueue
from jobs.models import Job
from jobs.run import Run

MOST_TEXTS = 100_000
# Past this many, a model ranks a random sample of the candidates.
MOST_SCORED = 20_000
MOST_RANKED = 2_000
LABELLED = "have labels already"
NOT_FOR_TRAINING = "are kept out of training"
BUSY = "are being labelled, or repeat a text that is"
DUPLICATE = "repeat another of the texts"


class Method(TextChoices):
    RANDOM = "random", "A random sample"
    UNCERTAIN = "uncertain", "The model's least certain texts, kept diverse"
    ERRORS = "errors", "Likely label errors"


@dataclass(frozen=True)
class Built:
    gate: Gate
    items: int
    skipped: Counter[str]

    @property
    def summary(self) -> str:
        left = (f"Left out: {count:,} of those that {why}." for why, count in self.skipped.items())
        return " ".join([f"Sent {self.items:,} texts to labelling.", *left])


def build_batch(
    question: Question,
    search: Search,
    *,
    method: str = Method.RANDOM,
    size: int,
    name: str,
    raters: int,
    also: Sequence[Question] = (),
    again: bool = False,
    version: ModelVersion | None = None,
    into: Gate | None = None,
    actor: User,
) -> Built | Job:
    """Send up to `size` of the texts that `search` finds to labelling; with `again`, labelled ones too.

    They start a batch, or join `into`. A method that needs the model `version` runs as a job.
    """
    require(actor, Permission.STEER, question.project)
    if into:
        if into.question_id != question.pk or into.batch.purpose != Purpose.TRAINING:
            raise Refused("Texts can only be added to one of this question's training batches.")
        if (again or method == Method.ERRORS) and not into.batch.on_show:
            raise Refused("That batch's raters may read earlier labels. Send labelled texts to a new batch.")
        also = [gate.question for gate in into.batch.gates.all()]
    questions = batches.asked_together(question, also)
    most = MOST_TEXTS if Method(method) == Method.RANDOM else MOST_RANKED
    if not 1 <= size <= most or raters < 1:
        raise Refused(f"A batch chosen this way takes from 1 to {most:,} texts, and at least one rater.")
    name = name or f"{Method(method).label}{f': {search.text}' if search.text else ''}"[:300]
    batch: dict[str, Any] = {
        "size": size,
        "name": name,
        "raters": raters,
        "again": again or method == Method.ERRORS,
        "into": into and into.pk,
    }
    if method == Method.RANDOM:
        found = _shuffled(question, search, actor)
        with making_way(min(size, len(found))):
            return _fill(questions, found, actor=actor, **batch)
    if version is None or version.question_id != question.pk:
        raise Refused("Choosing this way needs one of this question's models. Train one, or take a sample.")
    arguments = {
        "version": version.pk,
        "search": search._asdict(),
        "questions": [each.pk for each in questions],
        "method": method,
        **batch,
    }
    return enqueue(
        f"{__name__}.choose",
        arguments,
        project=question.project,
        title=f"Choose {size:,} texts with {str(version).lower()}",
        key=f"choose:{digest(arguments)}",
        topic=question.topic,
        actor=actor,
    )


def choose(
    run: Run,
    *,
    version: int,
    search: dict[str, Any],
    questions: list[int],
    method: str,
    size: int,
    **batch: Any,
) -> None:
    from engine import selection

    model, actor = ModelVersion.objects.get(pk=version), run.job.created_by
    assert actor
    asked = [Question.objects.get(pk=pk) for pk in questions]
    found = _shuffled(asked[0], Search(**search), actor)
    answers = settled(asked[0], ungated=True).answers if method == Method.ERRORS else {}
    if method == Method.ERRORS:
        found = [item for item in found if item in answers]
    items, _ = _eligible(asked, found, MOST_SCORED, again=batch["again"])
    values = {} if model.of_text else values_of(items)
    if not model.of_text and not (items := [item for item in items if item in values]):
        raise Refused(f"{model} reads features, and none of these has any yet. Take a random sample.")
    groups = groups_of(model.project, items) if model.adjusts_for else {}
    texts = {
        pk: text
        for ids in chunks(items)
        for pk, text in Item.objects.filter(pk__in=ids).values_list("pk", "text")
    }
    scores: list[list[float]] = []
    for chunk in chunks(items, 1_000):
        run.report(0.9 * len(scores) / len(items), f"Scored {len(scores):,} of {len(items):,} texts.")
        cases = [Case(texts[item], values.get(item), groups.get(item)) for item in chunk]
        scores += predict_rows(model, cases).scores
    if method == Method.ERRORS:
        order = selection.likely_errors(scores, [answers[item] for item in items], size, model.threshold)
    else:
        order = selection.least_certain([texts[item] for item in items], scores, size, model.threshold)
    with run.finishing():
        built = _fill(asked, [items[place] for place in order], size=size, actor=actor, **batch)
        run.leads_to(built.gate.get_absolute_url())


def _shuffled(question: Question, search: Search, actor: User) -> list[int]:
    found = [item for run in browsing.every_match(browsing.View(question, actor), search) for item in run]
    random.shuffle(found)
    return found


@transaction.atomic
def _fill(
    questions: Sequence[Question],
    found: list[int],
    *,
    size: int,
    name: str,
    raters: int,
    again: bool,
    into: int | None,
    actor: User,
) -> Built:
    locked(questions[0].project)
    items, skipped = _eligible(questions, found, size, again=again)
    if into:
        for each in batches.growing(Gate.objects.get(pk=into)):
            reopen(each)
        gate = Gate.objects.get(pk=into)
        items = sorted(set(items).difference(gate.batch.items.values_list("pk", flat=True)))
    else:
        gate = batches.start_batch(
            questions[0],
            also=questions[1:],
            name=name,
            purpose=Purpose.TRAINING,
            raters=raters,
            # Readers of evidence may have seen the earlier labels, and so cannot label these blind.
            on_show=again and any(_labelled(questions, chunk) for chunk in chunks(items)),
            actor=actor,
        )
    batches.queue_items(gate.batch, items)
    built = Built(gate, len(items), skipped)
    record(actor, "batch.built", gate, f"Built {gate}. {built.summary}")
    return built


def _eligible(
    questions: Sequence[Question], found: Iterable[int], size: int, *, again: bool
) -> tuple[list[int], Counter[str]]:
    """The first `size` items that every question may be asked of, and why others were passed over."""
    chosen: dict[str, int] = {}
    skipped: Counter[str] = Counter()
    for chunk in chunks(found):
        rows = Item.objects.filter(pk__in=chunk).values_list("pk", "family", "purpose")
        items = {pk: (family, purpose) for pk, family, purpose in rows}
        with transaction.atomic():
            known = [standing(each, (family for family, _ in items.values())) for each in questions]
        labelled = set() if again else _labelled(questions, chunk)
        for item in chunk:
            family, purpose = items[item]
            if any(family in each.busy for each in known):
                skipped[BUSY] += 1
            elif any(family in each.failed for each in known):
                skipped[batches.IN_A_SHUT_BATCH] += 1
            elif purpose != Purpose.TRAINING:
                skipped[NOT_FOR_TRAINING] += 1
            elif item in labelled:
                skipped[LABELLED] += 1
            elif chosen.setdefault(family, item) != item:
                skipped[DUPLICATE] += 1
            if len(chosen) == size:
                return list(chosen.values()), skipped
    if not chosen:
        reasons = "".join(f" {count:,} {why}." for why, count in skipped.items())
        raise Refused(
            f"No text can be sent.{reasons or ' None was found.'} Widen the search, or upload more."
        )
    return list(chosen.values()), skipped


def _labelled(questions: Sequence[Question], items: Collection[int]) -> set[int]:
    gates = set(
        Gate.objects.filter(question__in=questions)
        .exclude(state=Gate.State.WITHDRAWN)
        .values_list("pk", flat=True)
    )
    return {
        item
        for item, gate in Label.objects.filter(item__in=items).values_list("item", "gate")
        if gate in gates
    }
