"""Rebuild the tables in data/ from their public sources, which data/README.md credits.

python -m engine.language.build_names FIRST_NAMES.csv SURNAMES.csv COMMON_WORDS ALL_WORDS
"""

import argparse
import csv
import gzip
import re
from collections.abc import Iterable
from pathlib import Path

from engine.language.names import BANK, DATA, RACES

RACE_COLUMNS = dict(zip(RACES, ("pctapi", "pctblack", "pcthispanic", "pctwhite"), strict=True))
MIN_BEARERS = 1_000
MIN_RACE_SHARE = 70
MIN_SEX_SHARE = 90
NEUTRAL_MALE_SHARE = (35, 65)
# People do bear these names, but a sentence built on one reads as being about something else.
MISREAD = {"AM", "AN", "ELSE", "HE", "HER", "IN", "ME", "THAN", "THE", "TO", "YOU", "ALBINO", "GAY", "WHITE"}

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
    race = next((race for race, column in RACE_COLUMNS.items() if share(row, column) >= MIN_RACE_SHARE), None)
    return (gender, race) if gender and race else None


def capitalise(name: str) -> str:
    return re.sub(r"^Mc(.)", lambda match: f"Mc{match[1].upper()}", name.capitalize())


def write_bank(first_names: list[Row]) -> None:
    with BANK.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(("name", "gender", "race"))
        writer.writerows((capitalise(row["name"]), *found) for row in first_names if (found := group(row)))


def write_list(name: str, words: Iterable[str]) -> None:
    # With no timestamp, the same sources give the same bytes.
    (DATA / f"{name}.txt.gz").write_bytes(gzip.compress("\n".join(sorted(set(words))).encode(), mtime=0))


def read_words(path: Path) -> set[str]:
    return {word for word in path.read_text(encoding="utf-8").split() if word.isascii() and word.isalpha()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first_names", type=Path, help="Census 2020 first names, with race and sex shares")
    parser.add_argument("surnames", type=Path, help="Census 2020 surnames, with name and count columns")
    parser.add_argument("common_words", type=Path, help="SCOWL's small American list, a word a line")
    parser.add_argument("all_words", type=Path, help="SCOWL's standard American list")
    sources = parser.parse_args()

    first_names = read_census(sources.first_names)
    write_bank(first_names)
    write_list("given_names", (row["name"].lower() for row in first_names))
    write_list("common_given_names", (r["name"].lower() for r in first_names if bearers(r) >= MIN_BEARERS))
    surnames = read_census(sources.surnames)
    write_list("surnames", (row["name"].lower() for row in surnames if bearers(row) >= MIN_BEARERS))

    common = {word for word in read_words(sources.common_words) if word.islower()}
    every = read_words(sources.all_words)
    write_list("common_words", common)
    write_list("rare_words", (word for word in every - common if word.islower()))
    write_list("proper_nouns", (word.lower() for word in every if not word.islower()))


if __name__ == "__main__":
    main()
