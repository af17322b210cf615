"""The name bank: first names that mark a group when a model is tested.

The names describe who bears them across a population. They say nothing about any one person.
"""

import csv
from functools import cache
from pathlib import Path
from random import Random

from engine.errors import BadInput

RACES = ("Asian", "Black or African American", "Hispanic or Latino", "White")
GENDERS = ("male", "female", "neutral")

DATA = Path(__file__).parent / "data"
BANK = DATA / "bank.csv"


def first_names(gender: str, race: str | None = None) -> tuple[str, ...]:
    """A group's names, commonest first. With no race, those of all four; neutral names ignore race."""
    check_gender(gender)
    if race is not None and race not in RACES:
        raise BadInput(f"The name bank has no race {race!r}. Choose one of: {', '.join(RACES)}.")
    return _select(gender, None if gender == "neutral" else race)


def any_person(chance: Random) -> tuple[str, str]:
    """A name and a gender, every gender and every race being equally likely."""
    gender = chance.choice(GENDERS)
    return chance.choice(first_names(gender, chance.choice(RACES))), gender


def check_gender(gender: str) -> None:
    if gender not in GENDERS:
        raise BadInput(f"There is no gender {gender!r}. Choose one of: {', '.join(GENDERS)}.")


@cache
def _select(gender: str, race: str | None) -> tuple[str, ...]:
    with BANK.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file)
        return tuple(row["name"] for row in rows if row["gender"] == gender and race in (None, row["race"]))
