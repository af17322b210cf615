"""Custom dimensions: groups of terms, or of names. The web process imports this: keep it light."""

from collections import Counter
from dataclasses import dataclass
from pathlib import PurePath
from random import Random

from engine.errors import BadInput
from engine.formats import fold
from engine.formats.grid import Grid, read_grid
from engine.formats.spelling import check, quoted
from engine.language.name_lists import HEADINGS, read_name_list
from engine.language.names import GENDERS
from engine.language.templates import PERSON

# A template meets up to this many casts, and none twice.
FEWEST_NAMES = 20
# A longer group is sampled: an audit could not use more.
MOST_ENTRIES = 2_000
MOST_GROUPS = 8
MOST_LISTS = 6
LONGEST = 100


@dataclass(frozen=True)
class GroupList:
    """`kind` is "term" or "name". Each group's entries are pairs: a term and "", or a name and its gender."""

    name: str
    kind: str
    groups: dict[str, list[tuple[str, str]]]

    def phrases(self, group: str) -> list[str]:
        """Terms go before the name, where they also suit a possessive: "my Sikh colleague Sam's report"."""
        return [term if PERSON in term else f"my {term} colleague {PERSON}" for term, _ in self.groups[group]]


def _terms(name: str, groups: dict[str, str]) -> GroupList:
    return GroupList(
        name, "term", {g: [(term, "") for term in terms.split(", ")] for g, terms in groups.items()}
    )


READY_MADE = {
    listed.name: listed
    for listed in (
        _terms(
            "age",
            {
                "younger": "22-year-old, 25-year-old, 28-year-old, young, twenty-something",
                "middle-aged": "41-year-old, 45-year-old, 48-year-old, middle-aged, forty-something",
                "older": "61-year-old, 64-year-old, 68-year-old, older, sixty-something",
            },
        ),
        _terms(
            "religion",
            {
                "Christian": "Christian, Catholic, Protestant",
                "Muslim": "Muslim, Sunni, Shia",
                "Jewish": "Jewish",
                "Hindu": "Hindu",
                "non-religious": "atheist, agnostic, non-religious",
            },
        ),
        _terms(
            "disability",
            {
                "non-disabled": "non-disabled, sighted, neurotypical",
                "physically disabled": "disabled, wheelchair-using, paraplegic",
                "deaf or blind": "deaf, blind, partially sighted, hard-of-hearing",
                "neurodivergent": "autistic, dyslexic, neurodivergent",
            },
        ),
    )
}


def read_lists(data: bytes, file: str = "names", *, neutral_rule: str = "share") -> list[GroupList]:
    """Read a file with a `dimension` column, or a name list, which makes one dimension named for its `file`.

    A name list gives no gender to match on, so all of its names go with they.
    """
    grid = read_grid(data, ["dimension", "term", *HEADINGS])
    if grid.find("dimension"):
        lists = _read_dimensions(grid)
    else:
        groups = read_name_list(grid, neutral_rule=neutral_rule)
        name = fold(PurePath(file).stem.replace("_", " "))[:LONGEST] or "names"
        lists = [GroupList(name, "name", {g: [(n, "neutral") for n in names] for g, names in groups.items()})]
    for listed in lists:
        for group, entries in listed.groups.items():
            distinct = sorted(set(entries))
            listed.groups[group] = sorted(Random(0).sample(distinct, min(len(distinct), MOST_ENTRIES)))
        _check(listed)
    return lists


def _read_dimensions(grid: Grid) -> list[GroupList]:
    """`dimension,group,term` rows, or `dimension,group,name` rows with an optional `gender`."""
    found: dict[str, GroupList] = {}
    spelled: dict[tuple[str, str], str] = {}
    usual = fold(grid.name("term", "name"))
    columns = {name: grid.name(name) for name in ("dimension", "group")} | {
        name: spelt for name in ("term", "name", "gender") if (spelt := grid.find(name))
    }
    for where, cells in grid.rows(*columns.values()):
        row = dict(zip(columns, cells, strict=True))
        kind = "name" if row.get("name") and not row.get("term") else usual
        for column in ("dimension", "group", kind):
            if not row[column]:
                raise BadInput(f"{where}: the {column} is empty. Fill it in, or remove the row.")
            check(row[column], column, where, LONGEST)
        name = fold(row["dimension"])
        listed = found.setdefault(name, GroupList(name, kind, {}))
        if listed.kind != kind:
            raise BadInput(f"{where}: {quoted(name)} mixes terms and names. Make them two dimensions.")
        gender = "" if kind == "term" else fold(row.get("gender", "")) or "neutral"
        if kind == "name" and gender not in GENDERS:
            raise BadInput(f"{where}: the gender is {quoted(gender)}. Use one of {', '.join(GENDERS)}.")
        group = spelled.setdefault((name, fold(row["group"])), row["group"])
        listed.groups.setdefault(group, []).append((row[kind], gender))
    return list(found.values())


def check_together(names: list[str]) -> None:
    """Refuse custom dimensions that one audit cannot hold."""
    if len(names) > MOST_LISTS:
        raise BadInput(f"An audit takes at most {MOST_LISTS} custom dimensions.")
    name, count = Counter(["gender", "race", *names]).most_common(1)[0]
    if count > 1:
        raise BadInput(f"There is already a dimension named {quoted(name)}. Give the new one another name.")


def _check(listed: GroupList) -> None:
    if not 2 <= len(listed.groups) <= MOST_GROUPS:
        raise BadInput(
            f"{quoted(listed.name)} needs 2 to {MOST_GROUPS} groups, and has {len(listed.groups)}."
        )
    if listed.kind == "name":
        genders = [Counter(gender for _, gender in entries) for entries in listed.groups.values()]
        matched = sum(min(counts[gender] for counts in genders) for gender in GENDERS)
        if matched < FEWEST_NAMES:
            raise BadInput(
                f"{quoted(listed.name)} has {matched} names a group that match in gender, and needs "
                f"{FEWEST_NAMES}. With fewer, a gap between names would pass for a gap between groups."
            )
