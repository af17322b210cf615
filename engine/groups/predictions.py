"""A table of any model's predictions: guessing what its columns hold, and reducing it to counts."""

import math
import random
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import median_high

import numpy as np

from engine.errors import BadInput
from engine.formats.cells import cell, number
from engine.formats.grid import Grid
from engine.formats.spelling import fold, listed, quoted
from engine.groups.grouping import MAX_GROUPS, MAX_LEVELS, Grouping, band, group, levels

MOST_ATTRIBUTES = 6
LONGEST_NAME = 100
# A numeric group with more values than this is offered in bands.
FEW_VALUES = 10
# Guesses rest on this many rows, so that the page comes back at once.
SAMPLE = 2_000
TRUTH = [
    "truth",
    "true",
    "actual",
    "gold",
    "label",
    "labels",
    "target",
    "outcome",
    "observed",
    "human",
    "rating",
    "y",
]
PREDICTION = ["prediction", "predictions", "predicted", "pred", "yhat", "hat", "model", "output", "decision"]
GROUP = [
    "group",
    "sex",
    "gender",
    "race",
    "ethnicity",
    "age",
    "accent",
    "language",
    "dialect",
    "disability",
    "religion",
    "nationality",
]
SCALES = (
    ["very low", "low", "medium", "mid", "moderate", "high", "very high"],
    ["no", "yes"],
    ["n", "y"],
    ["false", "true"],
    ["fail", "pass"],
    ["reject", "rejected", "accept", "accepted"],
    ["negative", "neutral", "positive"],
    ["poor", "fair", "good", "very good", "excellent"],
)


@dataclass(frozen=True)
class Guess:
    """`candidates` has each column that could hold groups. A numeric one has cuts, if only an empty list."""

    truth: str
    prediction: str
    groups: list[str]
    candidates: dict[str, list[float] | None]


@dataclass(frozen=True)
class Counts:
    """How many rows have each combination of label, prediction and groups. Nothing else of a row is here.

    A cell is the label's and prediction's places in `levels`, a place in each of `names`, then its rows.
    A place of -1 is missing.
    """

    levels: list[str]
    attributes: list[str]
    names: list[list[str]]
    cells: list[list[int]]

    def rows(self) -> tuple[np.ndarray, np.ndarray, list[Grouping]]:
        cells = np.array(self.cells, dtype=np.intp)
        truth, predicted, *codes = np.repeat(cells[:, :-1], cells[:, -1], axis=0).T
        return truth, predicted, list(map(Grouping, self.attributes, self.names, codes, strict=True))


def guess(grid: Grid) -> Guess:
    """By the columns' names, or else by which two hold the same few values."""
    sampled = random.Random(0).sample(range(len(grid.where)), min(len(grid.where), SAMPLE))
    columns = {name: _plain([rows[at] for at in sampled]) for name, rows in grid.columns.items()}
    held = {name: {cell(value) for value in set(rows)} - {""} for name, rows in columns.items()}
    few = [name for name, values in held.items() if 0 < len(values) <= MAX_LEVELS]
    prediction = _named(few, PREDICTION)
    truth = _named([name for name in few if name != prediction], TRUTH)
    groups = [name for name in held if name not in (truth, prediction) and set(_words(name)) & set(GROUP)]
    for first, second in combinations([name for name in few if name not in groups], 2):
        if held[first] == held[second] and {truth, prediction} <= {"", first, second}:
            truth = truth or (second if prediction == first else first)
            prediction = prediction or (first if truth == second else second)
    candidates: dict[str, list[float] | None] = {}
    for name, values in held.items():
        if len(values) > 2 and all(number(value) is not None for value in values):
            known = [n for n in map(number, columns[name]) if n is not None and not math.isnan(n)]
            candidates[name] = [median_high(known)] if len(values) > FEW_VALUES else []
        elif 0 < len(values) <= MAX_GROUPS:
            candidates[name] = None
    groups = [name for name in groups if name in candidates]
    spare = [name for name, cuts in candidates.items() if cuts is None and name not in (truth, prediction)]
    return Guess(truth, prediction, groups or (spare if len(spare) == 1 else []), candidates)


def guess_order(grid: Grid, *columns: str) -> list[str]:
    """Those columns' values, lowest first, if they are numbers or a familiar scale. Otherwise empty."""
    found = _values(grid, columns)
    if all(number(key) is not None for key in found):
        ordered = sorted(found, key=lambda key: number(key) or 0)
    else:
        scale = next((scale for scale in SCALES if found.keys() <= set(scale)), [])
        ordered = [key for key in scale if key in found]
    return [found[key] for key in ordered] if len(ordered) <= MAX_LEVELS else []


def count(
    grid: Grid, truth: str, prediction: str, groups: Mapping[str, Sequence[float]], order: Sequence[str] = ()
) -> Counts:
    """`groups` has each group column's cuts, if its numbers are to be banded."""
    columns = [grid.name(name) for name in (truth, prediction, *groups)]
    if len(set(columns)) < len(columns):
        raise BadInput("One column is named for two purposes. Labels, predictions and groups must differ.")
    if not 1 <= len(groups) <= MOST_ATTRIBUTES:
        raise BadInput(f"Choose from 1 to {MOST_ATTRIBUTES} columns of groups.")
    if long := [name for name in columns if len(name) > LONGEST_NAME]:
        raise BadInput(f"Give the column {quoted(long[0])} a name of at most {LONGEST_NAME} characters.")
    for name in columns[:2]:
        if (distinct := len(_values(grid, [name]))) > MAX_LEVELS:
            raise BadInput(
                f"{quoted(name)} has {distinct:,} different values, and a scale has at most {MAX_LEVELS}. "
                "If they are scores, add a column with the answer that each one leads to."
            )
    order = _plain(order) or guess_order(grid, *columns[:2])
    if not order:
        found = listed(_values(grid, columns[:2]).values())
        raise BadInput(f"Give the levels in order, lowest first. The file has {found}.")
    answers = [levels(_plain(grid.columns[name]), order, name, grid.where) for name in columns[:2]]
    if not (np.minimum(*answers) >= 0).any():
        raise BadInput("No row has both a label and a prediction.")
    groupings = []
    for name, cuts in sorted(zip(columns[2:], groups.values(), strict=True)):
        values = grid.columns[name]
        groupings.append(group(name, band(values, cuts, column=name, where=grid.where) if cuts else values))
    table = np.column_stack([*answers, *(each.codes for each in groupings)])
    return Counts(
        list(order),
        [each.attribute for each in groupings],
        [each.names for each in groupings],
        np.column_stack(np.unique(table, axis=0, return_counts=True)).tolist(),
    )


def _plain(values: Sequence[str]) -> list[str]:
    """Numbers in one spelling. A column with a gap is often saved as 1.0 beside another's 1."""
    parsed = {value: number(value) for value in set(values)}
    spelt = {value: value if n is None or math.isnan(n) else f"{n:.12g}" for value, n in parsed.items()}
    return [spelt[value] for value in values]


def _values(grid: Grid, columns: Collection[str]) -> dict[str, str]:
    given = (value for name in columns for value in _plain(list(dict.fromkeys(grid.columns[name]))))
    return {key: value for value in reversed(list(given)) if (key := cell(value))}


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def _named(columns: Sequence[str], words: Sequence[str]) -> str:
    return next((name for word in words for name in columns if word in _words(name)), "")
