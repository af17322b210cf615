"""Read Gender by Name, Rosenman's files and a user's own list as named groups of names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from engine.errors import BadInput
from engine.formats import MAX_NAME
from engine.formats.grid import Grid
from engine.language.names import MIN_BEARERS, RACES, check_neutral_rule, is_neutral

Groups = dict[str, tuple[str, ...]]
# Each column that a layout needs, with the headings that it goes by.
Layout = Sequence[Sequence[str]]

GENDER_BY_NAME: Layout = (("name",), ("gender", "sex"), ("count",))
ROSENMAN: Layout = (
    ("name",),
    ("asi", "asian"),
    ("bla", "black"),
    ("his", "hispanic"),
    ("whi", "white"),
    ("oth", "other"),
)
OWN_LIST: Layout = (("name", "names"), ("group", "groups"))
HEADINGS = sorted(
    {name for layout in (GENDER_BY_NAME, ROSENMAN, OWN_LIST) for names in layout for name in names}
)

MIN_SEX_SHARE = 0.9
MAX_GROUPS = 100
_SEXES = {"m": "male", "male": "male", "f": "female", "female": "female"}
_NAME = re.compile(r"[^\W\d_][^\d<>|{}@=\x00-\x1f]*")


def read_name_list(grid: Grid, *, neutral_rule: str = "share") -> Groups:
    """The groups in a table of any of the three layouts, told apart by its header. Raises BadInput."""
    if _has(grid, OWN_LIST):
        return read_own_list(grid)
    if _has(grid, ROSENMAN):
        return read_rosenman(grid)
    if _has(grid, GENDER_BY_NAME):
        return read_gender_by_name(grid, neutral_rule=neutral_rule)
    raise BadInput(
        'The file has no header that is known. Use "name,group" for a list of your own, '
        '"Name,Gender,Count" for Gender by Name, or "name,whi,bla,his,asi,oth" for Rosenman\'s files.'
    )


def read_gender_by_name(grid: Grid, *, neutral_rule: str = "share") -> Groups:
    """Male, female and neutral names, commonest first.

    The file's Probability is a row's share of all counts, not the chance of its gender, so it is not read.
    """
    check_neutral_rule(neutral_rule)
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for where, (name, sex, count) in _rows(grid, GENDER_BY_NAME):
        if sex.lower() not in _SEXES:
            raise BadInput(f'{where}: the gender is "{sex[:40]}". It must be M or F.')
        if not re.fullmatch(r"[0-9]{1,9}|[0-9]{1,3}(?:[, ][0-9]{3}){1,2}", count):
            raise BadInput(f'{where}: the count is "{count[:40]}". It must be a whole number, such as 1500.')
        # The published file has a few rows that are not names, such as "#NAME?".
        if _NAME.fullmatch(name):
            counts[capitalise(name)][_SEXES[sex.lower()]] += int(re.sub("[, ]", "", count))
    groups: dict[str, list[str]] = {"male": [], "female": [], "neutral": []}
    for name, bearers in sorted(counts.items(), key=lambda pair: -pair[1].total()):
        sex, most = bearers.most_common(1)[0]
        if is_neutral(bearers["male"], bearers["female"], neutral_rule):
            groups["neutral"].append(name)
        elif bearers.total() >= MIN_BEARERS and most >= MIN_SEX_SHARE * bearers.total():
            groups[sex].append(name)
    return _filled(groups, f"No name has {MIN_BEARERS:,} bearers or more and marks a gender.")


def read_rosenman(grid: Grid, *, min_share: float = 0.7) -> Groups:
    """Each race's names: those of which it has `min_share` of the bearers or more."""
    groups: dict[str, list[str]] = {race: [] for race in RACES}
    for where, (name, *cells) in _rows(grid, ROSENMAN):
        shares = [_share(where, cell) for cell in cells]
        if abs(sum(shares) - 1) > 0.03:
            raise BadInput(
                f"{where}: the five shares add up to {sum(shares):.3g}, not 1. Use a file of race given "
                "name, such as first_nameRaceProbs.csv, not one of name given race."
            )
        share, race = max(zip(shares, RACES, strict=False))
        if share >= min_share and len(name) > 1 and _NAME.fullmatch(name) and name != "ALL OTHER NAMES":
            groups[race].append(capitalise(name))
    return _filled(groups, f"No name has {min_share:.0%} of its bearers in one race.")


def read_own_list(grid: Grid) -> Groups:
    """Rows of name and group, in the file's order. A name marks one group."""
    groups: defaultdict[str, list[str]] = defaultdict(list)
    spellings: dict[str, str] = {}
    seen: dict[str, tuple[str, str]] = {}
    for where, (name, group) in _rows(grid, OWN_LIST):
        if not name or not group:
            raise BadInput(
                f"{where}: the {'group' if name else 'name'} is empty. Fill it in or remove the row."
            )
        if not _NAME.fullmatch(name):
            raise BadInput(
                f'{where}: "{name}" is not a name. Start with a letter, and use no digits or <>|{{}}@=.'
            )
        group = spellings.setdefault(group.casefold(), group)
        if len(spellings) > MAX_GROUPS:
            raise BadInput(f"{where}: a list may have at most {MAX_GROUPS} groups. Are the columns swapped?")
        first_where, first_group = seen.setdefault(name.casefold(), (where, group))
        if first_group != group:
            raise BadInput(
                f'{where}: "{name}" is in "{group}", but {first_where.lower()} has it in "{first_group}". '
                "A name can mark only one group."
            )
        if first_where == where:
            groups[group].append(capitalise(name))
    return {group: tuple(names) for group, names in groups.items()}


def capitalise(name: str) -> str:
    """As people write it. A name in mixed case is already so."""
    if not (name.isupper() or name.islower()):
        return name
    return re.sub(r"^Mc(.)", lambda match: f"Mc{match[1].upper()}", name.title())


def _share(where: str, cell: str) -> float:
    try:
        share = float(cell.replace(",", "."))
    except ValueError:
        share = -1
    if not 0 <= share <= 1:
        raise BadInput(f'{where}: "{cell[:40]}" is not a share. It must be a number from 0 to 1.')
    return share


def _filled(groups: Mapping[str, list[str]], otherwise: str) -> Groups:
    filled = {group: tuple(dict.fromkeys(names)) for group, names in groups.items() if names}
    if not filled:
        raise BadInput(otherwise)
    return filled


def _has(grid: Grid, layout: Layout) -> bool:
    return all(grid.find(*names) for names in layout)


def _rows(grid: Grid, layout: Layout) -> Iterator[tuple[str, list[str]]]:
    for where, cells in grid.rows(*(grid.name(*names) for names in layout)):
        if max(map(len, cells)) > MAX_NAME:
            raise BadInput(f"{where}: a cell is over the limit of {MAX_NAME} characters.")
        yield where, [" ".join(cell.split()) for cell in cells]
