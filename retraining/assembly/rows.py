"""A training dataset's rows: masked, balanced over groups, and split by family."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from audits.models import Template
from catalog.bulk import chunks
from catalog.models import Purpose, Row
from catalog.words import words_in
from engine.language import names, templates
from engine.language.masking import model_input
from engine.language.own_words import OwnWords
from engine.learning.balancing import column_weights, copies
from engine.learning.splitting import draw
from retraining.assembly import counts
from retraining.assembly.counts import GROUPS
from retraining.assembly.holdout import HoldOut
from retraining.assembly.pool import Family, Member, NewRow, Pool
from retraining.assembly.saving import suite_number

VALIDATION_SHARE = 0.15
AT_ONCE = 1_000


@dataclass(frozen=True)
class Training:
    rows: list[NewRow]
    members: list[Member]
    record: dict[str, Any]


def training_rows(pool: Pool, held: HoldOut, *, balance: str = "weights") -> Training:
    """`balance` is how supplied groups are evened out: by "weights" or by "resampling"."""
    shown = held.parts[Template.Part.OPEN]
    repairing = [family for family in shown if family.serving(Purpose.TRAINING)]
    plain = pool.having(Purpose.TRAINING)
    answers = {family.name: family.speaker.answer for family in plain}
    wanted = {answer: int(count * VALIDATION_SHARE) for answer, count in Counter(answers.values()).items()}
    validation = draw(answers, wanted, salt="validation")

    guarded = {f.name for f in pool.families if f.purpose != Purpose.TRAINING} - {f.name for f in shown}
    offered = [
        (family, member)
        for family in [*plain, *repairing]
        for member in family.serving(Purpose.TRAINING)
        if not member.borders & guarded
    ]
    weights, repeats = _balanced(offered, balance)
    kept = [place for place, count in enumerate(repeats) if count]
    chosen = [offered[place] for place in kept]
    members = [member for _, member in chosen]
    own = words_in(pool.word_list)
    variants = (shares for some in chunks(members, AT_ONCE) for shares in _variants(some, own))
    rows, differing = list[NewRow](), 0
    for place, (family, member), shares in zip(kept, chosen, variants, strict=True):
        split = Row.Split.VALIDATION if family.name in validation else Row.Split.TRAIN
        differing += len(shares) > 1
        for text, share in shares.items():
            rows += repeats[place] * [
                member.row(family.name, split, text=text, weight=weights[place] * share)
            ]
    before = [member for _, member in offered]
    after = [weight * count for weight, count in zip(weights, repeats, strict=True)]
    width = len(pool.question.answers)
    record = {
        "texts": len(members),
        "families": len({family.name for family, _ in chosen}),
        "answers": [sum(member.answer == answer for member in members) for answer in range(width)],
        "validation": sum(family.name in validation for family, _ in chosen),
        "masked": sum(templates.PERSON in member.masked for member in members),
        "rewritten": sum(member.template is not None for member in members),
        "not_rewritten": Counter(member.rewrite.obstacle for member in members if member.template is None),
        "differing": differing,
        "balance": balance,
        "groups": counts.supplied(before, after, width),
        "pronouns": counts.pronouns(before, width),
        "generated": counts.generated(before, after, width),
        "left_out": {**pool.settled.left_out, **counts.held_back(pool, held, before, members)},
        "suite": {"number": suite_number(pool, held), "templates": sum(map(len, held.parts.values()))},
        "trained_templates": sorted(m.item.pk for family in repairing for m in family.serving(Purpose.AUDIT)),
    }
    return Training(rows, members, record)


def _balanced(offered: Sequence[tuple[Family, Member]], balance: str) -> tuple[list[float], list[int]]:
    """Each text's weight, and how often it is taken."""
    sizes = Counter(family.name for family, _ in offered)
    # A family weighs one however often it is repeated. Supplied groups are then evened out, by answer.
    plain = [1 / sizes[family.name] for family, _ in offered]
    groups = [counts.groups_of(member) for _, member in offered]
    weights = column_weights([member.answer for _, member in offered], groups, plain)
    if balance == "weights":
        return weights, [1] * len(offered)
    cells = [(m.answer, *sorted(given.items())) for (_, m), given in zip(offered, groups, strict=True)]
    names = [family.name for family, _ in offered]
    # A family that has texts in several groups is drawn in each, and weighs one in each.
    drawn = Counter(zip(cells, names, strict=True))
    repeats = copies(cells, names, weights)
    return (
        [1 / drawn[c, n] if given else p for c, n, given, p in zip(cells, names, groups, plain, strict=True)],
        [count if given else 1 for count, given in zip(repeats, groups, strict=True)],
    )


def _variants(members: Sequence[Member], own: OwnWords) -> list[dict[str, float]]:
    """Each text rewritten for every group and masked, as the distinct inputs that remain and their shares.

    Most collapse into one. The rest are what the masker missed, and now weigh the same for every group.
    """
    rendered = []
    for member in members:
        if member.template:
            template, chance = templates.parse(member.template), random.Random(member.item.key)
            rendered += [
                template.render(chance.choice(names.first_names(g, race)), g) for g, race, _ in GROUPS
            ]
    masked = iter(model_input(rendered, own=own))
    variants = []
    for member in members:
        shares: dict[str, float] = defaultdict(float)
        for text, share in (
            [(next(masked), s) for *_, s in GROUPS] if member.template else [(member.masked, 1)]
        ):
            # Equal strings are held once.
            shares[member.masked if text == member.masked else text] += share
        variants.append(shares)
    return variants
