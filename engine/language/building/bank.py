"""Rebuild the name bank from its public sources, which ../data/README.md credits.

python -m engine.language.building.bank FIRST_NAMES.csv SURNAMES.csv ROSENMAN_FIRST.csv ROSENMAN_LAST.csv
"""

import argparse
import csv
from collections.abc import Iterator
from pathlib import Path

from engine.formats.grid import read_grid
from engine.language.name_lists import HEADINGS, capitalise, read_rosenman
from engine.language.names import BANK, MIN_BEARERS, NEUTRAL_MALE_SHARE, RACES, is_neutral

RACE_COLUMNS = dict(zip(RACES, ("pctapi", "pctblack", "pcthispanic", "pctwhite"), strict=True))
MAX_SURNAMES = 1_000
MIN_RACE_SHARE = 70
MIN_SEX_SHARE = 90
# People do bear these names, but a sentence built on one reads as being about something else.
MISREAD = {
    *("AM", "AN", "ELSE", "HE", "HER", "IN", "ME", "SUNDAY", "THAN", "THE", "TO", "YOU"),
    *("ALBINO", "DESI", "DUTCH", "GAY", "LATINA", "QURAN", "SHIA", "WHITE"),
}

Row = dict[str, str]


def read_census(path: Path) -> list[Row]:
    """Rows for single names, commonest first."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["name"].isalpha()]
    return sorted(rows, key=lambda row: (-bearers(row), row["name"]))


def bearers(row: Row) -> int:
    return int(float(row["count"]))


def share(row: Row, column: str) -> float:
    return float(row[column] or 0)


def group(row: Row) -> tuple[str, str] | None:
    """The gender and race that a name marks, if it marks any."""
    if bearers(row) < MIN_BEARERS or row["name"] in MISREAD:
        return None
    if NEUTRAL_MALE_SHARE[0] <= share(row, "pctmale") <= NEUTRAL_MALE_SHARE[1]:
        return "neutral", ""
    gender = next((sex for sex in ("male", "female") if share(row, f"pct{sex}") >= MIN_SEX_SHARE), None)
    race = race_of(row)
    return (gender, race) if gender and race else None


def race_of(row: Row) -> str | None:
    return next((race for race, column in RACE_COLUMNS.items() if share(row, column) >= MIN_RACE_SHARE), None)


def top_races(path: Path) -> dict[str, str]:
    """The likeliest race of each name in one of Rosenman's files."""
    groups = read_rosenman(read_grid(path.read_bytes(), HEADINGS), min_share=0.5)
    return {name.upper(): race for race, names in groups.items() for name in names}


def entries(first: list[Row], last: list[Row], first_races: Row, last_races: Row) -> Iterator[tuple]:
    for row in first:
        if found := group(row):
            yield "first", capitalise(row["name"]), *found, int(first_races.get(row["name"]) == found[1])
    for row in first:
        male = round(bearers(row) * share(row, "pctmale") / 100)
        if row["name"] not in MISREAD and is_neutral(male, bearers(row) - male, "binomial"):
            yield "binomial", capitalise(row["name"]), "neutral", "", 0
    for race in RACES:
        marked = (row for row in last if bearers(row) >= MIN_BEARERS and race_of(row) == race)
        agreed = [r["name"] for r in marked if last_races.get(r["name"]) == race and r["name"] not in MISREAD]
        yield from (("surname", capitalise(name), "", race, 1) for name in agreed[:MAX_SURNAMES])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first_names", type=Path, help="Census 2020 first names, with race and sex shares")
    parser.add_argument("surnames", type=Path, help="Census 2020 surnames, with race shares")
    parser.add_argument("rosenman_first", type=Path, help="Rosenman's first names: race given name")
    parser.add_argument("rosenman_last", type=Path, help="Rosenman's last names: race given name")
    sources = parser.parse_args()
    census = read_census(sources.first_names), read_census(sources.surnames)
    rows = list(entries(*census, top_races(sources.rosenman_first), top_races(sources.rosenman_last)))
    with BANK.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(("kind", "name", "gender", "race", "confirmed"))
        writer.writerows(rows)


if __name__ == "__main__":
    main()
