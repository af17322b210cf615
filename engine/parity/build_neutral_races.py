"""Rebuild neutral_races.csv: each neutral name's commonest race in the US Census 2020 table of first names.

python -m engine.parity.build_neutral_races FIRST_NAMES.csv
"""

import sys
from pathlib import Path

from engine.language.building.bank import RACE_COLUMNS, read_census, share
from engine.language.name_lists import capitalise
from engine.language.names import first_names
from engine.parity.axes import NEUTRAL_RACES


def main(census: Path) -> None:
    rows = {capitalise(row["name"]): row for row in read_census(census)}
    lines = ["name,race"]
    for name in first_names("neutral"):
        shares = {race: share(rows[name], column) for race, column in RACE_COLUMNS.items()}
        lines.append(f"{name},{max(shares, key=shares.__getitem__)}")
    NEUTRAL_RACES.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
