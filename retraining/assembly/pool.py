from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Q

from annotation.models import Batch
from annotation.queries.answers import Settled, revision, settled
from annotation.queries.history import provenance
from catalog.models import Dataset, Item, Purpose, Question, Row
from engine.language.masking import model_input
from engine.language.rewriting import to_templates
from engine.learning.families import family_key, join_families


@dataclass
class Member:
    """An item with a settled answer, its masked form, and its template if it names one person."""

    item: Item
    answer: int
    masked: str
    template: str | None


@dataclass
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

    def having(self, purpose: str) -> list[Family]:
        return [family for family in self.families if family.purpose == purpose and family.serving(purpose)]

    def sources(self, members: Iterable[Member]) -> list[dict[str, Any]]:
        """The batches that these members' answers came from, for a frozen record."""
        counts = Counter(self.settled.gates[member.item.pk] for member in members)
        return [
            {**provenance(gate), "texts": counts[gate]} for gate in sorted(counts, key=lambda gate: gate.pk)
        ]


def gather(question: Question, *, trial: bool) -> Pool:
    """Join items that are duplicates, or the same once masked, into families."""
    # Read first, so that a gate which opens during the work still counts as news afterwards.
    reached = revision(question, [Purpose.TRAINING])
    answers = settled(question, ungated=trial)
    asked = Batch.items.through.objects.filter(batch__gates__question=question).values("item")
    items = list(question.project.items.filter(Q(pk__in=asked) | ~Q(purpose=Purpose.TRAINING)).order_by("pk"))
    masked = model_input([item.template or item.text for item in items])
    names = join_families([(item.family, family_key(text)) for item, text in zip(items, masked, strict=True)])
    frozen = Row.objects.filter(
        dataset__question=question, dataset__kind=Dataset.Kind.TRAINING, dataset__trial=False
    )
    trained = set(frozen.values_list("item", flat=True).distinct())

    labelled = [item for item in items if item.pk in answers.answers]
    rewritten = to_templates([item.template or item.text for item in labelled])
    templates = {item.pk: template for item, template in zip(labelled, rewritten, strict=True)}
    grouped: dict[str, list[tuple[Item, str]]] = defaultdict(list)
    for name, item, text in zip(names, items, masked, strict=True):
        grouped[name].append((item, text))

    families = []
    for name, rows in grouped.items():
        purposes = {item.purpose for item, _ in rows}
        families.append(
            Family(
                name=name,
                purpose=next(p for p in (Purpose.GOLD, Purpose.AUDIT, Purpose.TRAINING) if p in purposes),
                trained=any(item.pk in trained for item, _ in rows),
                members=[
                    Member(item, answers.answers[item.pk], text, templates[item.pk])
                    for item, text in rows
                    if item.pk in templates
                ],
            )
        )
    return Pool(question, trial, reached, answers, families)
