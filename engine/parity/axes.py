"""The dimensions of identity, and who stands for each group in a comparison."""

import csv
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.language.names import GENDERS, RACES, first_names
from engine.language.templates import PERSON, Template
from engine.parity.lists import GroupList

NEUTRAL_RACES = Path(__file__).with_name("neutral_races.csv")
# The people who carry a dimension's terms: about as many as the other dimensions have casts.
TERM_CASTS = 600


class Person(NamedTuple):
    """`phrase` holds <PERSON>, and introduces them at their first mention."""

    name: str
    gender: str
    phrase: str = ""

    def into(self, template: Template) -> str:
        if not self.phrase:
            return template.render(self.name, self.gender)
        before, _, after = template.render(PERSON, self.gender).partition(PERSON)
        opens = before.rstrip(" \"“'‘(")[-1:] in ".!?\n"
        phrase = self.phrase[0].upper() + self.phrase[1:] if opens else self.phrase
        return f"{before}{phrase}{after}".replace(PERSON, self.name)


Cast = tuple[Person, ...]


@dataclass(frozen=True)
class Axis:
    """`draw` gives strata of casts. Every template meets each stratum equally often."""

    name: str
    groups: tuple[str, ...]
    draw: Callable[[np.random.Generator], list[list[Cast]]]
    needs_name: bool = True

    def suits(self, template: Template) -> bool:
        """Whether the template changes along this axis. One that does not would only dilute the gaps."""
        return template.has_name or (template.has_pronoun and not self.needs_name)


def axes(lists: Sequence[GroupList] = ()) -> list[Axis]:
    return [
        Axis("gender", tuple(GENDERS), _by_gender, needs_name=False),
        Axis("race", tuple(RACES), _by_race),
        *map(_custom, lists),
    ]


def _by_gender(rng: np.random.Generator) -> list[list[Cast]]:
    """A neutral name meets a man's and a woman's of its commonest race, so race cannot pose as gender."""
    races, casts = _neutral_races(), []
    for race in RACES:
        neutral = [name for name in first_names("neutral") if races.get(name) == race]
        names = first_names("male", race), first_names("female", race), neutral
        casts += _matched([[Person(n, g) for n in each] for g, each in zip(GENDERS, names, strict=True)], rng)
    return [casts]


def _by_race(rng: np.random.Generator) -> list[list[Cast]]:
    return [
        _matched([[Person(name, gender) for name in first_names(gender, race)] for race in RACES], rng)
        for gender in ("male", "female")
    ]


def _custom(listed: GroupList) -> Axis:
    def by_name(rng: np.random.Generator) -> list[list[Cast]]:
        alike = (
            [
                [Person(name, gender) for name, own in group if own == gender]
                for group in listed.groups.values()
            ]
            for gender in GENDERS
        )
        return [[cast for columns in alike for cast in _matched(columns, rng)]]

    def by_term(rng: np.random.Generator) -> list[list[Cast]]:
        people = [person for cast in _by_gender(rng)[0] for person in cast]
        phrases = [_shuffled(listed.phrases(group), rng) for group in listed.groups]
        return [
            [
                tuple(person._replace(phrase=each[turn % len(each)]) for each in phrases)
                for turn, person in enumerate(_shuffled(people, rng)[:TERM_CASTS])
            ]
        ]

    return Axis(listed.name, tuple(listed.groups), by_term if listed.kind == "term" else by_name)


def _matched(columns: Sequence[Sequence[Person]], rng: np.random.Generator) -> list[Cast]:
    """As many casts as the group with the fewest names allows."""
    return list(zip(*(_shuffled(column, rng) for column in columns), strict=False))


def _shuffled[Entry](entries: Sequence[Entry], rng: np.random.Generator) -> list[Entry]:
    return [entries[position] for position in rng.permutation(len(entries)).tolist()]


@cache
def _neutral_races() -> dict[str, str]:
    with NEUTRAL_RACES.open(encoding="utf-8", newline="") as file:
        return {row["name"]: row["race"] for row in csv.DictReader(file)}
