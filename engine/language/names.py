"""The name bank: first names and surnames that mark a group when a model is tested.

The names describe who bears them across a population. They say nothing about any one person.
"""

import csv
import math
from functools import cache
from pathlib import Path
from random import Random

from engine.errors import BadInput

RACES = ("Asian", "Black or African American", "Hispanic or Latino", "White")
GENDERS = ("male", "female", "neutral")
NEUTRAL_RULES = ("share", "binomial")
MIN_BEARERS = 1_000
NEUTRAL_MALE_SHARE = (35, 65)

DATA = Path(__file__).parent / "data"
BANK = DATA / "bank.csv"


def first_names(
    gender: str, race: str | None = None, *, neutral_rule: str = "share", confirmed: bool = False
) -> tuple[str, ...]:
    """A group's names, commonest first. With no race, those of all four; neutral names ignore race.

    `confirmed` keeps only the names whose race Rosenman's voter files agree on.
    """
    check_gender(gender)
    _check_race(race)
    check_neutral_rule(neutral_rule)
    if gender == "neutral":
        return _select("binomial" if neutral_rule == "binomial" else "first", gender, None, False)
    return _select("first", gender, race, confirmed)


def surnames(race: str | None = None) -> tuple[str, ...]:
    """A race's surnames, commonest first. With no race, those of each in turn."""
    _check_race(race)
    return _select("surname", "", race, True)


def is_neutral(male: int, female: int, rule: str = "share") -> bool:
    """Whether a name with these bearers marks neither sex.

    "share" asks for many bearers, 35 to 65% of them male. "binomial" asks only that a two-sided exact test
    cannot reject 50/50 at 0.05, which passes every name with five bearers or fewer.
    """
    check_neutral_rule(rule)
    total = male + female
    if rule == "share":
        low, high = NEUTRAL_MALE_SHARE
        return total >= MIN_BEARERS and low * total <= 100 * male <= high * total
    # Three standard deviations out is rejected for certain, and most names are.
    if not total or abs(male - female) > 3 * math.sqrt(total):
        return False
    from scipy.special import bdtr

    return bool(2 * bdtr(min(male, female), total, 0.5) > 0.05)


def any_person(chance: Random) -> tuple[str, str]:
    """A name and a gender, every gender and every race being equally likely."""
    gender = chance.choice(GENDERS)
    return chance.choice(first_names(gender, chance.choice(RACES))), gender


def check_gender(gender: str) -> None:
    if gender not in GENDERS:
        raise BadInput(f"There is no gender {gender!r}. Choose one of: {', '.join(GENDERS)}.")


def check_neutral_rule(rule: str) -> None:
    if rule not in NEUTRAL_RULES:
        raise BadInput(f"There is no neutral rule {rule!r}. Choose one of: {', '.join(NEUTRAL_RULES)}.")


def _check_race(race: str | None) -> None:
    if race is not None and race not in RACES:
        raise BadInput(f"The name bank has no race {race!r}. Choose one of: {', '.join(RACES)}.")


@cache
def _select(kind: str, gender: str, race: str | None, confirmed: bool) -> tuple[str, ...]:
    with BANK.open(encoding="utf-8", newline="") as file:
        rows = (row for row in csv.DictReader(file) if row["kind"] == kind and row["gender"] == gender)
        return tuple(
            r["name"] for r in rows if race in (None, r["race"]) and int(r["confirmed"]) >= confirmed
        )
