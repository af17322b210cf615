"""Storing datasets and suites. Call these with the question locked."""

import json
from collections import Counter
from typing import Any

from accounts.events import record
from accounts.evidence import digest
from accounts.models import User
from audits.models import Suite, Template
from audits.queries import current_suite
from catalog.bulk import insert
from catalog.models import Dataset, Item, Purpose, Row
from catalog.queries import current_gold, next_number
from engine.language.templates import PERSON
from retraining.assembly import counts
from retraining.assembly.holdout import HoldOut
from retraining.assembly.pool import NewRow, Pool
from retraining.hashes import rows_hash


def save_dataset(
    pool: Pool, kind: str, rows: list[NewRow], described: dict[str, Any], *, actor: User | None, **fields: Any
) -> Dataset:
    dataset = Dataset.objects.create(
        question=pool.question,
        kind=kind,
        number=next_number(pool.question.datasets.filter(kind=kind)),
        item_kind=pool.kind,
        trial=pool.trial,
        sha256=rows_hash(rows),
        revision=pool.revision,
        created_by=actor,
        record={
            **described,
            "groupings": counts.by_grouping(pool.question, rows),
            "groups_revision": pool.groups_revision,
        },
        **fields,
    )
    stored = (
        (*plain, None if values is None else json.dumps(values), json.dumps(groups))
        for *plain, values, groups in rows
    )
    insert(Row, NewRow._fields, stored, dataset=dataset.pk)
    trial = " as a trial, on ungated labels" if pool.trial else ""
    record(actor, "dataset.frozen", dataset, f"Froze {str(dataset).lower()} of {pool.question}{trial}.")
    return dataset


def save_gold(pool: Pool, held: HoldOut) -> Dataset:
    """The gold set: a new one only if it has changed, or is a trial's."""
    # A text's copies say nothing new. Rows with the same features are different people.
    chosen = [
        (family.name, member)
        for family in held.gold
        for member in ([family.speaker] if pool.kind == Item.Kind.TEXT else family.serving(Purpose.GOLD))
    ]
    rows = [member.row(name, Row.Split.GOLD) for name, member in chosen]
    current = current_gold(pool.question)
    if current and not pool.trial and current.sha256 == rows_hash(rows):
        return current
    answers = Counter(row.answer for row in rows)
    described = {
        "texts": len(rows),
        "answers": [answers[answer] for answer in range(len(pool.question.answers))],
        "left_out": held.gold_left_out,
        "sources": pool.sources(member for _, member in chosen),
    }
    return save_dataset(pool, Dataset.Kind.GOLD, rows, described, actor=None)


def _content(held: HoldOut) -> list[tuple[str, str, int]]:
    return sorted(
        (part, family.speaker.template or "", family.speaker.answer)
        for part, families in held.parts.items()
        for family in families
    )


def _unchanged_suite(pool: Pool, held: HoldOut) -> Suite | None:
    current = current_suite(pool.question)
    return current if current and not pool.trial and current.sha256 == digest(_content(held)) else None


def suite_number(pool: Pool, held: HoldOut) -> int:
    """The number that `save_suite` will give. A project's freezes take turns, so no other takes it."""
    current = _unchanged_suite(pool, held)
    return current.number if current else next_number(pool.question.suites.all())


def save_suite(pool: Pool, held: HoldOut, *, trial_of: Dataset | None = None) -> Suite:
    """The suite: a new one only if it has changed, or is a trial's."""
    question = pool.question
    placed = [
        (part, family.name, family.speaker) for part, families in held.parts.items() for family in families
    ]
    rows = [
        Template(
            item_id=member.item.pk, family=name, part=part, text=member.template or "", answer=member.answer
        )
        for part, name, member in placed
    ]
    content = _content(held)
    if current := _unchanged_suite(pool, held):
        return current

    def count(part: str, flag: bool, slot: str = "") -> int:
        return sum(
            row.part == part and (row.answer in question.flagged) == flag and slot in row.text for row in rows
        )

    suite = Suite.objects.create(
        question=question,
        number=next_number(question.suites.all()),
        trial_of=trial_of,
        sha256=digest(content),
        sealed_sha256=digest([row for row in content if row[0] == Template.Part.SEALED]),
        record={
            # Each pair counts those to flag, then those to pass.
            **{part.value: [count(part, True), count(part, False)] for part in Template.Part},
            "named": [count(Template.Part.SEALED, flag, PERSON) for flag in (True, False)],
            "proposed": sum(
                pool.settled.gates[m.item.pk].batch.purpose == Purpose.TRAINING for *_, m in placed
            ),
            # By item. A doubt quotes its text, so only open templates have theirs kept.
            "doubts": {
                str(member.item.pk): member.rewrite.doubts
                for part, _, member in placed
                if member.rewrite.doubts and part == Template.Part.OPEN
            },
            "left_out": held.suite_left_out,
            "sources": pool.sources(member for *_, member in placed),
        },
    )
    for row in rows:
        row.suite = suite
    Template.objects.bulk_create(rows)
    record(
        None,
        "suite.frozen",
        suite,
        f"Froze {str(suite).lower()} of {question}, with {len(rows):,} templates.",
    )
    return suite
