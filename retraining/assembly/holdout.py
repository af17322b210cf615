"""Which families score a model and which audit it. Neither may be one that a model has trained on."""

import math
from collections import Counter
from dataclasses import dataclass

from accounts.evidence import digest
from audits.models import Template
from audits.queries import current_suite
from catalog.models import Purpose
from engine.language.templates import PERSON
from engine.learning.comparison import MIN_PER_ANSWER
from engine.learning.splitting import draw
from engine.parity.criteria import ENOUGH_PER_CLASS
from retraining.assembly.pool import Family, Member, Pool

GOLD_SHARE = 0.2
MOST_GOLD_PER_ANSWER = 1000
# A gold set with fewer texts than this to flag, or to pass, is topped up at the next freeze.
AMPLE_GOLD = 30
# For each class: enough sealed templates for parity, and half as many again to show and to repair with.
TEMPLATES_PER_CLASS = ENOUGH_PER_CLASS * 3 // 2
FEWEST_OPEN = 10
MOST_TEMPLATE_SHARE = 0.4
FEWEST_WORDS = 3

TRAINED = "A model has already trained on it, or on a variant"


@dataclass(frozen=True)
class HoldOut:
    gold: list[Family]
    parts: dict[str, list[Family]]
    gold_left_out: Counter[str]
    suite_left_out: Counter[str]


def hold_out(pool: Pool, *, reserve: bool) -> HoldOut:
    """The gold set and the suite. With `reserve`, training families make up what either lacks."""
    if reserve:
        _reserve_gold(pool)
        _propose_templates(pool)
    gold = _gold(pool)
    parts, left_out = _parts(pool)
    return HoldOut(gold, parts, +Counter({TRAINED: len(pool.having(Purpose.GOLD)) - len(gold)}), left_out)


def _gold(pool: Pool) -> list[Family]:
    return [family for family in pool.having(Purpose.GOLD) if not family.trained]


def _fresh(pool: Pool) -> list[Family]:
    """The families that may be held out. Mismatches were gathered to be trained on."""
    return [
        family
        for family in pool.having(Purpose.TRAINING)
        if not family.trained and not any(member.item.pk in pool.mismatches for member in family.members)
    ]


def _side(pool: Pool, families: list[Family], flag: bool) -> list[Family]:
    return [family for family in families if (family.speaker.answer in pool.question.flagged) == flag]


def _named(family: Family) -> bool:
    return PERSON in (family.speaker.template or "")


def _names_first(families: list[Family], salt: str) -> list[Family]:
    """A reproducible shuffle. Templates with a name lead, since only they can test race."""
    return sorted(families, key=lambda family: (not _named(family), digest([salt, family.name])))


def _reserve_gold(pool: Pool) -> None:
    if all(len(_side(pool, _gold(pool), flag)) >= AMPLE_GOLD for flag in (True, False)):
        return
    fresh = {family.name: family for family in _fresh(pool)}
    answers = {name: family.speaker.answer for name, family in fresh.items()}
    wanted = {
        answer: min(MOST_GOLD_PER_ANSWER, max(round(count * GOLD_SHARE), min(MIN_PER_ANSWER, count // 2)))
        for answer, count in Counter(answers.values()).items()
    }
    for name in draw(answers, wanted, salt="gold"):
        fresh[name].reserve(Purpose.GOLD)


def _can_be_proposed(member: Member) -> bool:
    """Nobody reads a sealed template, so it has to be right unread."""
    return len((member.template or "").split()) >= FEWEST_WORDS and not member.rewrite.doubts


def _propose_templates(pool: Pool) -> None:
    parts, _ = _parts(pool)
    for flag in (True, False):
        sealed, shown = (
            _side(pool, parts[part], flag) for part in (Template.Part.SEALED, Template.Part.OPEN)
        )
        lacking = ENOUGH_PER_CLASS - sum(map(_named, sealed))
        if lacking <= 0:
            continue
        wanted = lacking + max(0, TEMPLATES_PER_CLASS - ENOUGH_PER_CLASS - len(shown))
        fresh = _side(pool, _fresh(pool), flag)
        usable = [family for family in fresh if _can_be_proposed(family.speaker)]
        for family in _names_first(usable, "suite")[: min(wanted, int(len(fresh) * MOST_TEMPLATE_SHARE))]:
            family.reserve(Purpose.AUDIT)


def _parts(pool: Pool) -> tuple[dict[str, list[Family]], Counter[str]]:
    """A template keeps its part for good. Of a class, two in three are sealed, or what parity needs."""
    suite = current_suite(pool.question)
    before = dict(suite.templates.values_list("item", "part")) if suite else {}
    parts: dict[str, list[Family]] = {part: [] for part in Template.Part}
    new, left_out = [], Counter[str]()
    for family in pool.having(Purpose.AUDIT):
        earlier = {before.get(member.item.pk) for member in family.members}
        if family.speaker.template is None:
            left_out[family.speaker.rewrite.obstacle] += 1
        elif Template.Part.OPEN in earlier:
            parts[Template.Part.OPEN].append(family)
        elif family.trained:
            left_out[TRAINED] += 1
        elif Template.Part.SEALED in earlier:
            parts[Template.Part.SEALED].append(family)
        elif family.speaker.rewrite.doubts:
            # Where a linguist can see it, and it decides no verdict.
            parts[Template.Part.OPEN].append(family)
        else:
            new.append(family)

    for flag in (True, False):
        sealed, shown = (
            _side(pool, parts[part], flag) for part in (Template.Part.SEALED, Template.Part.OPEN)
        )
        arriving = _names_first(_side(pool, new, flag), "part")
        total = len(sealed) + len(shown) + len(arriving)
        share = max(0, math.ceil(total * 2 / 3) - len(sealed))
        lacking = ENOUGH_PER_CLASS - sum(map(_named, sealed))
        if sum(map(_named, arriving)) >= lacking + max(0, FEWEST_OPEN - len(shown)):
            share = max(share, lacking)
        parts[Template.Part.SEALED] += arriving[:share]
        parts[Template.Part.OPEN] += arriving[share:]
    return parts, left_out
