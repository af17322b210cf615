"""A training dataset's rows: masked, balanced over groups, and split by family."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from audits.models import Template
from catalog.models import Purpose, Row
from engine.language import names, templates
from engine.language.masking import model_input
from engine.learning.balancing import group_weights
from engine.learning.splitting import draw
from retraining.assembly.holdout import HoldOut
from retraining.assembly.pool import Family, Member, Pool

VALIDATION_SHARE = 0.15
# Gender, race and share of a sentence's weight: a third for each gender, split evenly between the races.
GROUPS: list[tuple[str, str | None, float]] = [
    *((gender, race, 1 / 12) for gender in ("male", "female") for race in names.RACES),
    ("neutral", None, 1 / 3),
]
MOST_GROUPS_SHOWN = 60


@dataclass(frozen=True)
class Training:
    rows: list[Row]
    members: list[Member]
    record: dict[str, Any]


def training_rows(pool: Pool, held: HoldOut) -> Training:
    shown = held.parts[Template.Part.OPEN]
    repairing = [family for family in shown if family.serving(Purpose.TRAINING)]
    plain = pool.having(Purpose.TRAINING)
    answers = {family.name: family.speaker.answer for family in plain}
    wanted = {answer: int(count * VALIDATION_SHARE) for answer, count in Counter(answers.values()).items()}
    validation = draw(answers, wanted, salt="validation")

    chosen = [
        (family, member) for family in [*plain, *repairing] for member in family.serving(Purpose.TRAINING)
    ]
    members = [member for _, member in chosen]
    sizes = Counter(family.name for family, _ in chosen)
    # A family weighs one however often it is repeated. Supplied groups are then evened out, by answer.
    before = [1 / sizes[family.name] for family, _ in chosen]
    groups = [_supplied_group(member) for member in members]
    weights = group_weights([member.answer for member in members], groups, before)
    variants = _variants(chosen)
    rows = [
        Row(
            item_id=member.item.pk,
            family=family.name,
            split=Row.Split.VALIDATION if family.name in validation else Row.Split.TRAIN,
            text=text,
            answer=member.answer,
            weight=weight * share,
        )
        for (family, member), weight, shares in zip(chosen, weights, variants, strict=True)
        for text, share in shares.items()
    ]
    record = {
        "texts": len(members),
        "families": len(sizes),
        "answers": [
            sum(member.answer == answer for member in members) for answer in range(len(pool.question.answers))
        ],
        "validation": sum(family.name in validation for family, _ in chosen),
        "masked": sum(templates.PERSON in member.masked for member in members),
        "rewritten": sum(member.template is not None for member in members),
        "differing": sum(len(shares) > 1 for shares in variants),
        "groups": _balance(members, groups, weights),
        "left_out": {**pool.settled.left_out, **_held_back(pool, members)},
        "trained_templates": sorted(m.item.pk for family in repairing for m in family.serving(Purpose.AUDIT)),
    }
    return Training(rows, members, record)


def _supplied_group(member: Member) -> str | None:
    return (
        ", ".join(f"{name}: {value.casefold()}" for name, value in sorted(member.item.groups.items())) or None
    )


def _variants(chosen: Sequence[tuple[Family, Member]]) -> list[dict[str, float]]:
    """Each text rewritten for every group and masked, as the distinct inputs that remain and their shares.

    Most collapse into one. The rest are what the masker missed, and now weigh the same for every group.
    """
    rendered = []
    for _, member in chosen:
        if member.template:
            template, chance = templates.parse(member.template), random.Random(member.item.key)
            rendered += [
                template.render(chance.choice(names.first_names(g, race)), g) for g, race, _ in GROUPS
            ]
    masked = iter(model_input(rendered))
    variants = []
    for _, member in chosen:
        shares: dict[str, float] = defaultdict(float)
        for text, share in (
            [(next(masked), s) for *_, s in GROUPS] if member.template else [(member.masked, 1)]
        ):
            shares[text] += share
        variants.append(shares)
    return variants


def _balance(
    members: Sequence[Member], groups: Sequence[str | None], weights: Sequence[float]
) -> list[dict[str, Any]]:
    """For each answer and supplied group, its texts and their weight once balanced."""
    if not any(groups):
        return []
    cells: dict[tuple[int, str], list[float]] = defaultdict(list)
    for member, group, weight in zip(members, groups, weights, strict=True):
        cells[member.answer, group or "unknown"].append(weight)
    largest = sorted(cells, key=lambda cell: -len(cells[cell]))[:MOST_GROUPS_SHOWN]
    return [
        {
            "answer": answer,
            "group": group,
            "texts": len(cells[answer, group]),
            "weight": sum(cells[answer, group]),
        }
        for answer, group in sorted(largest)
    ]


def _held_back(pool: Pool, members: Sequence[Member]) -> Counter[str]:
    used = {member.item.pk for member in members}
    why = {
        Purpose.GOLD.value: "It is in the gold set, or is a variant of a text that is",
        Purpose.AUDIT.value: "It is an audit template, or a variant of a sealed one",
    }
    return Counter(
        why[family.purpose]
        for family in pool.families
        for member in family.members
        if member.item.pk not in used
    )
