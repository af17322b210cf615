"""What a dataset's page shows: the groups before and after balancing, and what was held back."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from annotation.queries.groups import groupings
from catalog.models import Purpose, Question
from engine.language import names
from engine.language.pronouns import pronouns_in
from engine.language.templates import PERSON
from retraining.assembly.holdout import HoldOut
from retraining.assembly.pool import Member, NewRow, Pool

# Gender, race and share of a sentence's weight: a third for each gender, split evenly between the races.
GROUPS: list[tuple[str, str | None, float]] = [
    *((gender, race, 1 / 12) for gender in ("male", "female") for race in names.RACES),
    ("neutral", None, 1 / 3),
]
MOST_GROUPS_SHOWN = 40
UNKNOWN = "unknown"
# Resampling takes whole texts, so it can come no closer than this.
EVEN_WITHIN = 1.0

IN_GOLD = "It is in the gold set"
LIKE_GOLD = "It is a duplicate, near-duplicate or variant of a gold text"
IN_SUITE = "It is an audit template"
LIKE_SUITE = "It is a duplicate, near-duplicate or variant of an audit template"
UNUSED = "It, or a variant, is set aside for gold or audits, but is in neither"
BORDERS = "It is close to a text that is set aside for gold or audits"
THINNED = "Resampling left it out, because its group is one of the larger"

_PRONOUN_OF = dict(zip(names.GENDERS, ("He", "She", "They"), strict=True))


def groups_of(member: Member) -> dict[str, str]:
    given = {column: value.casefold() for column, value in member.item.groups.items()}
    return {column: value for column, value in given.items() if value not in ("", UNKNOWN)}


def supplied(members: Sequence[Member], weights: Sequence[float], answers: int) -> dict[str, Any]:
    """For each group of each supplied column, by answer, its texts before and its weight after."""
    groups = [groups_of(member) for member in members]
    columns = {column for given in groups for column in given}
    cells: dict[tuple[str, str], list[list[float]]] = defaultdict(lambda: [[0, 0.0] for _ in range(answers)])
    for member, given, weight in zip(members, groups, weights, strict=True):
        for column in columns:
            cell = cells[column, given.get(column, UNKNOWN)][member.answer]
            cell[0] += 1
            cell[1] += weight
    after: dict[tuple[str, int], list[float]] = defaultdict(list)
    for (column, value), by_answer in cells.items():
        for answer, (_, weight) in enumerate(by_answer if value != UNKNOWN else []):
            after[column, answer].append(weight)
    largest = sorted(cells, key=lambda key: (-sum(texts for texts, _ in cells[key]), key))[:MOST_GROUPS_SHOWN]
    largest.sort(key=lambda key: (key[0], key[1] == UNKNOWN, key[1]))
    return {
        "rows": [{"group": ": ".join(key), "by_answer": cells[key]} for key in largest],
        "more": len(cells) - len(largest),
        "uneven": any(
            max(totals) - min(totals) > EVEN_WITHIN or 0 == min(totals) < max(totals)
            for totals in after.values()
        ),
    }


def by_grouping(question: Question, rows: Sequence[NewRow]) -> list[dict[str, Any]]:
    """Each grouping that these rows record: its source, and the items in each of its largest groups."""
    items = {row.item: row for row in rows}.values()
    found = []
    for grouping in groupings(question.project):
        cells = Counter((row.groups.get(grouping.name), row.answer) for row in items)
        sizes = Counter(row.groups.get(grouping.name) for row in items)
        unknown = sizes.pop(None, 0)
        answers = range(len(question.answers))
        shown = [
            {"group": name, "size": size, "by_answer": [cells[name, answer] for answer in answers]}
            for name, size in sorted(sizes.most_common(MOST_GROUPS_SHOWN))
        ]
        if shown:
            found.append(
                {
                    "name": grouping.name,
                    "source": grouping.get_source_display(),
                    "crossing": grouping.crossing,
                }
                | {"groups": shown, "more": len(sizes) - len(shown), "unknown": unknown}
            )
    return found


def pronouns(members: Sequence[Member], answers: int) -> list[dict[str, Any]]:
    found = Counter((pronouns_in(m.item.written), m.answer) for m in members)
    return [
        {"group": group.capitalize(), "by_answer": [found[group, answer] for answer in range(answers)]}
        for group in ("he", "she", UNKNOWN)
    ]


def generated(members: Sequence[Member], weights: Sequence[float], answers: int) -> list[dict[str, Any]]:
    raced = {race: f"{race} names" for race in names.RACES}
    totals = {group: [0.0] * answers for group in (*_PRONOUN_OF.values(), "Not rewritten", *raced.values())}
    for member, weight in zip(members, weights, strict=True):
        if member.template is None:
            totals["Not rewritten"][member.answer] += weight
            continue
        for gender, race, share in GROUPS:
            totals[_PRONOUN_OF[gender]][member.answer] += weight * share
            if race and PERSON in member.template:
                totals[raced[race]][member.answer] += weight * share
    return [{"group": group, "by_answer": by_answer} for group, by_answer in totals.items() if any(by_answer)]


def held_back(pool: Pool, held: HoldOut, offered: Sequence[Member], used: Sequence[Member]) -> Counter[str]:
    """Why each labelled text that does not train is left out."""
    training, thinned = ({member.item.pk for member in members} for members in (used, offered))
    reasons = {family.name: (family.speaker, IN_GOLD, LIKE_GOLD) for family in held.gold}
    for families in held.parts.values():
        reasons |= {family.name: (family.speaker, IN_SUITE, LIKE_SUITE) for family in families}
    left_out = Counter[str]()
    for family in pool.families:
        otherwise = BORDERS if family.purpose == Purpose.TRAINING else UNUSED
        speaker, itself, alike = reasons.get(family.name, (None, "", otherwise))
        for member in family.members:
            if member.item.pk not in training:
                left_out[
                    THINNED if member.item.pk in thinned else itself if member is speaker else alike
                ] += 1
    return Counter(dict(sorted(left_out.items())))
