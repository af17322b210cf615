"""Table rows and recordings: a dataset and its gold set, of features as they are. Nothing is masked."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import median, median_low
from typing import Any

from accounts.errors import Refused
from accounts.evidence import digest
from annotation.queries.answers import revision, settled
from annotation.queries.groups import groups_of, groups_revision
from audits.queries import learnt_elsewhere
from catalog.bulk import chunks
from catalog.features import values_of
from catalog.models import Item, Purpose, Question, Row
from engine.errors import BadInput
from engine.formats.cells import cell, number
from engine.formats.copies import Likeness, by_column, likeness, sampled
from engine.formats.spelling import fold
from engine.groups.gaps import FEWEST_ROWS
from engine.language.rewriting import Rewrite
from engine.learning import MIN_PER_ANSWER
from engine.mitigation.features import Feature, describe, encode
from engine.mitigation.problem import TEST_SHARE
from retraining.assembly.counts import IN_GOLD
from retraining.assembly.holdout import TRAINED, HoldOut
from retraining.assembly.pool import (
    Family,
    Member,
    Pool,
    Source,
    held_out,
    read_items,
    strictest,
    trained_rows,
)
from retraining.assembly.rows import Training

# With this many gold rows in each of two groups that a model serves alike, an audit usually shows parity.
ENOUGH_IN_A_GROUP = 1000

UNMEASURED = "Its features have not been extracted yet"
LIKE_GOLD = "It has the same features as one that is set aside for gold or audits"


def gather(question: Question, kind: str, *, trial: bool) -> Pool:
    reached = revision(question, Purpose.TRAINING)
    answers, project = settled(question, ungated=trial), question.project
    grouped_by = groups_revision(project)
    items = [
        item
        for ids in chunks(sorted(answers.answers))
        for item in read_items(Item.objects.filter(pk__in=ids))
    ]
    values, groups = values_of(answers.answers), groups_of(project, answers.answers)
    # A column that is a group anywhere in the project is a feature nowhere.
    withheld = {fold(name) for name in project.groupings.values_list("name", flat=True)}
    measured = [item for item in items if item.pk in values]
    alike = _likeness(measured, values, groups, withheld)
    withheld.update(map(fold, alike.copies))
    members = defaultdict(list)
    for item in measured:
        kept = {name: value for name, value in values[item.pk].items() if fold(name) not in withheld}
        member = Member(item, answers.answers[item.pk], item.text, Rewrite(None))
        members[item.family].append(replace(member, values=kept, groups=groups[item.pk]))

    purposes = defaultdict(set)
    for family, purpose in project.items.filter(kind=kind).values_list("family", "purpose").iterator():
        purposes[family].add(purpose)
    trained_here = {*trained_rows(question).values_list("family", flat=True)}
    trained = trained_here.union(learnt_elsewhere(question).values_list("family", flat=True))
    families = [Family(name, strictest(purposes[name]), name in trained, of) for name, of in members.items()]
    staying = trained_here - held_out(question)
    for each in families:
        if each.name in staying:
            each.reserve(Purpose.TRAINING)
    left_out = answers.left_out + Counter({UNMEASURED: len(items) - len(values)})
    answers = replace(answers, left_out=left_out)
    return Pool(question, trial, reached, answers, families, None, set(), grouped_by, kind, alike)


def _likeness(
    items: Sequence[Source],
    values: Mapping[int, Mapping[str, object]],
    groups: Mapping[int, Mapping[str, str]],
    withheld: set[str],
) -> Likeness:
    """Groups can arrive after the rows. An imported one is compared as it was given, before any merge."""
    items = sampled(items)
    features = by_column([values[item.pk] for item in items])
    return likeness(
        {name: column for name, column in features.items() if fold(name) not in withheld},
        by_column([{**groups[item.pk], **item.groups} for item in items]),
    )


def hold_out(pool: Pool, *, reserve: bool) -> HoldOut:
    """The gold set. There is no suite: these models are audited on gold, by the groups that it records."""
    if reserve:
        _reserve_gold(pool)
    gold = [family for family in pool.having(Purpose.GOLD) if not family.trained]
    seen = sum(len(family.serving(Purpose.GOLD)) for family in pool.having(Purpose.GOLD) if family.trained)
    return HoldOut(gold, {}, +Counter({TRAINED: seen}), Counter())


def _members(families: Iterable[Family]) -> list[Member]:
    return [member for family in families for member in family.serving(family.purpose)]


def _reserve_gold(pool: Pool) -> None:
    """One share of every group and answer, so that gold is a fair sample: as much as the smallest needs."""
    gold = _members(family for family in pool.having(Purpose.GOLD) if not family.trained)
    everyone = [*gold, *_members(pool.having(Purpose.TRAINING))]
    fresh = [family for family in pool.having(Purpose.TRAINING) if not family.trained]
    if not fresh:
        return
    sizes = Counter(group for member in everyone for group in member.groups.items())
    smallest = min((n for n in sizes.values() if n * TEST_SHARE >= FEWEST_ROWS), default=len(everyone))
    lacking = len(everyone) * min(TEST_SHARE, ENOUGH_IN_A_GROUP / smallest) - len(gold)
    share = max(min(TEST_SHARE, lacking / len(_members(fresh))), _share_to_score(gold, _members(fresh)))

    def stratum(family: Family) -> tuple[Any, ...]:
        return family.speaker.answer, sorted(family.speaker.groups.items()), digest(["gold", family.name])

    due = 0.0
    for family in sorted(fresh, key=stratum):
        due += share * len(family.members)
        if due >= len(family.members) / 2:
            due -= len(family.members)
            family.reserve(Purpose.GOLD)


def _share_to_score(gold: list[Member], fresh: list[Member]) -> float:
    """What gives gold enough of two answers to score a model, if that leaves half to train on."""
    have, spare = (Counter(member.answer for member in members) for members in (gold, fresh))
    # The tenth keeps a share that is exactly enough from being rounded down.
    shares = sorted(
        0 if have[answer] >= MIN_PER_ANSWER else (MIN_PER_ANSWER + 0.1 - have[answer]) / spare[answer]
        for answer in have | spare
        if spare[answer] or have[answer] >= MIN_PER_ANSWER
    )
    return shares[1] if len(shares) > 1 and shares[1] <= 0.5 else 0


def training_rows(pool: Pool, held: HoldOut) -> Training:
    """Each row weighs one: two people with the same features are still two people."""
    families = pool.having(Purpose.TRAINING)
    rows = [member.row(family.name, Row.Split.TRAIN) for family in families for member in family.members]
    members, answers = _members(families), len(pool.question.answers)
    values = [row.values or {} for row in rows]
    names = list(dict.fromkeys(name for each in values for name in each))
    columns = {name: [each.get(name) for each in values] for name in names}
    features, warnings = describe(columns)
    waiting = pool.settled.left_out[UNMEASURED]
    if not features or len({row.answer for row in rows}) < 2:
        lacks = "a feature that varies" if rows and not features else "at least two different answers"
        more = f"{waiting:,} labelled recordings wait for their features." if waiting else "Label more."
        raise Refused(f"A model needs training {pool.kind}s with {lacks}. {more}")
    try:
        encode(features, columns, [f"Item {m.item.source_id or m.item.pk}" for m in members])
    except BadInput as fault:
        raise Refused(f"{fault} Take that item out, and upload it corrected.") from None

    in_gold = len(_members(held.gold))
    apart = sum(len(family.members) for family in pool.families) - len(rows) - in_gold
    numeric = {feature.name: columns[feature.name] for feature in features if feature.kind == "number"}
    record = {
        "texts": len(rows),
        "families": len(families),
        "answers": [sum(row.answer == answer for row in rows) for answer in range(answers)],
        "columns": names,
        "withheld": [
            *pool.question.project.groupings.order_by("pk").values_list("name", flat=True),
            *pool.alike.copies,
        ],
        "features": [_described(each, columns[each.name]) for each in features],
        "warnings": [*pool.alike.warnings, *warnings],
        "medians": _medians(numeric, [row.answer for row in rows], answers),
        "unmeasured": waiting,
        "left_out": pool.settled.left_out + Counter({IN_GOLD: in_gold, LIKE_GOLD: apart}),
    }
    return Training(rows, members, record)


def _described(feature: Feature, values: Sequence[object]) -> dict[str, Any]:
    given = [value for value in values if cell(value)]
    if feature.kind == "number":
        typical = f"{median_low(n for n in map(number, given) if n is not None and not math.isnan(n)):.6g}"
    else:
        typical = max(feature.categories, key=Counter(map(cell, given)).__getitem__)
    shown = {"name": feature.name, "kind": feature.kind, "categories": feature.categories}
    return shown | {"missing": len(values) - len(given), "typical": typical}


def _medians(
    columns: Mapping[str, Sequence[object]], answers: Sequence[int], levels: int
) -> dict[str, list[float | None]]:
    """Each numeric feature's median at each level; None where no row at that level has a value."""
    medians = {}
    for name, values in columns.items():
        by_level: list[list[float]] = [[] for _ in range(levels)]
        for answer, value in zip(answers, map(number, values), strict=True):
            if value is not None and not math.isnan(value):
                by_level[answer].append(value)
        medians[name] = [median(each) if each else None for each in by_level]
    return medians
