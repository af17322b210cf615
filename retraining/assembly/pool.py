"""A question's labelled items, in families. A freeze holds them all, so they are kept small."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Set
from dataclasses import dataclass, field
from functools import cache
from sys import intern
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast

from annotation.models import Batch
from annotation.queries.answers import Settled, revision, settled
from annotation.queries.groups import groups_of, groups_revision
from annotation.queries.history import provenance
from audits.models import Template
from audits.queries import learnt_elsewhere
from catalog.bulk import chunks
from catalog.models import Dataset, Item, Purpose, Question, Row
from catalog.words import current_list, words_in
from engine.formats.copies import Likeness
from engine.language.masking import model_input
from engine.language.rewriting import Rewrite, rewrite
from engine.learning.families import family_key, join_families
from engine.learning.near_duplicates import near_duplicates
from monitoring.queries.mismatches import mismatch_items

NO_BORDERS = frozenset[str]()


@dataclass(slots=True)
class Source:
    """What a freeze needs of an item."""

    pk: int
    key: str
    source_id: str
    text: str
    template: str
    family: str
    purpose: str
    groups: dict[str, str]

    @property
    def written(self) -> str:
        """The pronouns of a text that was rendered from a template are not its writer's."""
        return self.template or self.text


def read_items(items: QuerySet[Item]) -> list[Source]:
    columns = ("pk", "key", "source_id", "text", "template", "family", "purpose", Cast("groups", TextField()))
    # Most items have the same few groups.
    decode, rows = cache(json.loads), items.order_by("pk").values_list(*columns).iterator()
    return [
        Source(pk, key, source_id, text, template, family, intern(purpose), decode(groups))
        for pk, key, source_id, text, template, family, purpose, groups in rows
    ]


class NewRow(NamedTuple):
    """The fields of a `Row` that is yet to be saved."""

    item: int
    family: str
    split: str
    text: str
    answer: int
    weight: float
    values: dict[str, Any] | None
    groups: dict[str, str]


@dataclass(slots=True)
class Member:
    """An item with a settled answer, its masked form, and its rewrite as a template.

    A table row or a recording has `values` instead.
    """

    item: Source
    answer: int
    masked: str
    rewrite: Rewrite
    # Other families that hold a near-duplicate of it. They were not joined, or families would chain.
    borders: Set[str] = NO_BORDERS
    values: dict[str, Any] | None = None
    groups: dict[str, str] = field(default_factory=dict)

    def row(self, family: str, split: str, *, text: str | None = None, weight: float = 1) -> NewRow:
        text = self.item.text if text is None else text
        return NewRow(self.item.pk, family, split, text, self.answer, weight, self.values, self.groups)

    @property
    def template(self) -> str | None:
        return self.rewrite.template


@dataclass(slots=True)
class Family:
    """Its purpose is the strictest among its items, labelled or not: gold, then audit, then training."""

    name: str
    purpose: str
    trained: bool
    members: list[Member]

    def serving(self, purpose: str) -> list[Member]:
        return [member for member in self.members if member.item.purpose == purpose]

    @property
    def speaker(self) -> Member:
        """The one member that stands for the family: the first with its commonest answer."""
        members = self.serving(self.purpose)
        if len(members) == 1:
            return members[0]
        commonest = Counter(member.answer for member in members).most_common(1)[0][0]
        return next(member for member in members if member.answer == commonest)

    def reserve(self, purpose: str) -> None:
        self.purpose = purpose
        for member in self.members:
            member.item.purpose = purpose


@dataclass(frozen=True)
class Pool:
    question: Question
    trial: bool
    revision: str
    settled: Settled
    families: list[Family]
    word_list: str | None
    mismatches: set[int]
    groups_revision: str
    kind: str = Item.Kind.TEXT
    alike: Likeness = field(default_factory=Likeness)

    def having(self, purpose: str) -> list[Family]:
        return [family for family in self.families if family.purpose == purpose and family.serving(purpose)]

    def sources(self, members: Iterable[Member]) -> list[dict[str, Any]]:
        """The batches that these members' answers came from, for a frozen record."""
        counts = Counter(self.settled.gates[member.item.pk] for member in members)
        return [
            {**provenance(gate), "texts": counts[gate]} for gate in sorted(counts, key=lambda gate: gate.pk)
        ]


def strictest(purposes: set[str]) -> str:
    return next(each for each in (Purpose.GOLD, Purpose.AUDIT, Purpose.TRAINING) if each in purposes)


def trained_rows(question: Question) -> QuerySet[Row]:
    """The frozen rows that a model which could be promoted may have trained on."""
    return Row.objects.filter(
        dataset__question=question, dataset__kind=Dataset.Kind.TRAINING, dataset__trial=False
    )


def held_out(question: Question) -> set[str]:
    """The items' families that this question, and not only another, has set aside for gold or audits.

    A purpose belongs to the whole project. But what another question sets aside need not leave this one's
    training: a family that has trained can never score or audit this question's models anyway.
    """
    meant = question.gates.exclude(batch__purpose=Purpose.TRAINING).values("batch")
    kept = (
        Batch.items.through.objects.filter(batch__in=meant),
        Row.objects.filter(dataset__question=question, dataset__kind=Dataset.Kind.GOLD, dataset__trial=False),
        Template.objects.filter(suite__question=question, suite__trial_of=None),
    )
    return {family for rows in kept for family in rows.values_list("item__family", flat=True).distinct()}


def gather(question: Question, *, trial: bool) -> Pool:
    """Join items that are duplicates or near-duplicates, as written or once masked, into families."""
    # Read first, so that a gate which opens during the work still counts as news afterwards.
    reached = revision(question, Purpose.TRAINING)
    answers, grouped_by = settled(question, ungated=trial), groups_revision(question.project)
    asked = Batch.items.through.objects.filter(batch__gates__question=question).values("item")
    texts = question.project.items.filter(kind=Item.Kind.TEXT)
    items = read_items(texts.filter(Q(pk__in=asked) | ~Q(purpose=Purpose.TRAINING)))
    own = words_in(word_list := current_list(question.project_id))
    masked = [text for some in chunks(item.written for item in items) for text in model_input(some, own=own)]
    near = near_duplicates(masked)
    keys = [family_key(text) for text in masked]
    names = join_families(
        [(item.family, key, keys[first]) for item, key, first in zip(items, keys, near.firsts, strict=True)]
    )
    trained_here = set(trained_rows(question).values_list("item", flat=True).distinct())
    trained = trained_here.union(learnt_elsewhere(question).values_list("pk", flat=True))
    borders: dict[str, set[str]] = defaultdict(set)
    trained_keys = {key for item, key in zip(items, keys, strict=True) if item.pk in trained}
    exposed = {name for item, name in zip(items, names, strict=True) if item.pk in trained}
    for pair in near.apart:
        for one, other in (pair, pair[::-1]):
            if names[one] != names[other]:
                borders[keys[one]].add(names[other])
                if keys[one] in trained_keys:
                    exposed.add(names[other])

    labelled = [item for item in items if item.pk in answers.answers]
    rewritten = (
        each for some in chunks(item.written for item in labelled) for each in rewrite(some, own=own)
    )
    rewrites = {item.pk: each for item, each in zip(labelled, rewritten, strict=True)}
    grouped: dict[str, list[tuple[Source, str, str]]] = defaultdict(list)
    for name, item, text, key in zip(names, items, masked, keys, strict=True):
        grouped[name].append((item, text, key))

    families, groups, held = [], groups_of(question.project, rewrites), held_out(question)
    for name, rows in grouped.items():
        families.append(
            Family(
                name=name,
                purpose=strictest({item.purpose for item, *_ in rows}),
                trained=name in exposed,
                members=[
                    Member(
                        item,
                        answers.answers[item.pk],
                        text,
                        rewrites[item.pk],
                        borders.get(key, NO_BORDERS),
                        groups=groups[item.pk],
                    )
                    for item, text, key in rows
                    if item.pk in rewrites
                ],
            )
        )
        if any(item.pk in trained_here for item, *_ in rows) and held.isdisjoint(i.family for i, *_ in rows):
            families[-1].reserve(Purpose.TRAINING)
    return Pool(question, trial, reached, answers, families, word_list, mismatch_items(question), grouped_by)
