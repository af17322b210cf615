"""What the commands on tables with group columns share."""

from argparse import ArgumentParser
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.errors import BadInput
from engine.formats import fold, spelling
from engine.formats.cells import number
from engine.formats.grid import Grid, read_grid
from engine.groups import Grouping, band, group, levels, merge
from evenhand.management.files import listed, read


@dataclass(frozen=True, eq=False)
class Table:
    """`answers` has the label and then each further column of levels; `rest` the columns not yet used."""

    grid: Grid
    order: list[str]
    answers: list[np.ndarray]
    groupings: list[Grouping]
    rest: dict[str, list[str]]


def add_table_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("table", metavar="TABLE", help="a CSV, TSV or xlsx file; - is standard input")
    parser.add_argument("--label", metavar="COL", required=True, help="the column of true answers")
    parser.add_argument("--order", metavar="A,B,...", required=True, help="every level, lowest first")
    parser.add_argument(
        "--group", metavar="COL,...", required=True, help="group columns; several are crossed"
    )
    parser.add_argument(
        "--cut",
        metavar="COL=N,...",
        action="append",
        default=[],
        help="bin a numeric label or group, as in G3=10,15 or age=35; a cut starts the band above it",
    )
    parser.add_argument(
        "--merge",
        metavar="COL:NEW=A,...",
        action="append",
        default=[],
        help="join groups or levels, as in race:Non-White=Black,Asian",
    )


def read_table(options: dict[str, Any], *answers: str) -> Table:
    """The table that `options` describe. `answers` names columns of levels beside the label."""
    order, attributes = listed(options["order"], "--order"), listed(options["group"], "--group", fewest=1)
    wanted = [options["label"], *answers, *attributes]
    grid = read_grid(read(options["table"]), wanted)
    names = [grid.name(name) for name in wanted]
    if len(set(names)) < len(names):
        raise BadInput("One column is named for two purposes. Labels, predictions and groups must differ.")
    scaled, grouped = names[: len(answers) + 1], names[len(answers) + 1 :]
    values: dict[str, Sequence[str | None]] = {name: grid.columns[name] for name in names}

    def named(name: str, option: str) -> str:
        if (found := grid.name(name)) not in values:
            raise BadInput(f"{option} applies to the label and the groups, and {found} is neither.")
        return found

    for option in options["cut"]:
        name, _, text = option.rpartition("=")
        cuts = [cut for cut in map(number, text.split(",")) if cut is not None]
        if not name or len(cuts) <= text.count(","):
            raise BadInput("--cut needs a column and numbers, as in --cut G3=10,15.")
        name = named(name, "--cut")
        values[name] = band(
            values[name], cuts, order if name in scaled else (), column=name, where=grid.where
        )
    for option in options["merge"]:
        name, _, text = option.partition(":")
        new, _, text = text.partition("=")
        if not (new.strip() and text):
            raise BadInput("--merge needs a column, a new name and old ones: race:Non-White=Black,Asian.")
        name, old = named(name, "--merge"), listed(text, "--merge", fewest=1)
        present = {fold(value or "") for value in set(values[name])}
        if absent := [each for each in old if fold(each) not in present]:
            raise BadInput(f"--merge names {spelling.listed(absent)}, which {name} does not have.")
        values[name] = merge(values[name], dict.fromkeys(old, new.strip()))
    for name in scaled:
        given = {value for value in values[name] if value}
        if not given:
            raise BadInput(f"The column {spelling.quoted(name)} is empty.")
        if all(number(value) is not None for value in given) and all(number(each) is None for each in order):
            example = ",".join("N" * (len(order) - 1))
            raise BadInput(f"{name} holds no level of --order. To bin numbers, add --cut {name}={example}.")
    return Table(
        grid,
        order,
        [levels(values[name], order, name, grid.where) for name in scaled],
        [group(name, values[name]) for name in grouped],
        {name: column for name, column in grid.columns.items() if name not in names},
    )
