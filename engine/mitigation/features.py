"""Table rows and encoded text as numbers, the same way in training and in serving."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from engine.errors import BadInput
from engine.formats.cells import IDENTIFIER, cell, mostly_numbers, numbers
from engine.formats.copies import Columns
from engine.formats.spelling import fold, listed

# A rarer value teaches nothing, and could identify a person in the saved model.
FEWEST_USES = 5
MAX_CATEGORIES = 50
MAX_VALUES = 100_000_000


@dataclass(frozen=True)
class Feature:
    """A column. It takes `width` places in the matrix: for a category, one for each of `categories`."""

    name: str
    kind: Literal["number", "category", "text"]
    width: int = 1
    categories: list[str] = field(default_factory=list)


def describe(columns: Columns) -> tuple[list[Feature], list[str]]:
    """The features among `columns`, and warnings about those left out. No label is looked at."""
    features, identifiers, useless = [], [], []
    for name, values in columns.items():
        uses: Counter[str] = Counter()
        for value, count in Counter(_texts(values)).items():
            uses[cell(value)] += count
        ranked = sorted(uses, key=lambda value: (-uses[value], value))
        common = sorted([value for value in ranked if value and uses[value] >= FEWEST_USES][:MAX_CATEGORIES])
        if IDENTIFIER.fullmatch(fold(name)):
            identifiers.append(name)
        elif len(uses) > 1 and mostly_numbers(uses):
            features.append(Feature(name, "number"))
        elif len(uses) > 1 and common and uses.keys() - {"", "none"}:
            features.append(Feature(name, "category", len(common), common))
        else:
            useless.append(name)
    warnings = [
        f"Not used as features, {why}: {listed(names)}."
        for why, names in (
            ("being identifiers", identifiers),
            ("as values are missing, never vary or seldom repeat", useless),
        )
        if names
    ]
    return features, warnings


def encode(features: Sequence[Feature], columns: Columns, where: Sequence[str] = ()) -> np.ndarray:
    """Rows by places. A missing value is NaN; a category that was rare or unseen is all zeros."""
    rows = len(columns[features[0].name])
    if rows * sum(feature.width for feature in features) > MAX_VALUES:
        raise BadInput(f"The table makes more than {MAX_VALUES:,} values. Use fewer rows or columns.")
    parts = []
    for feature in features:
        values = columns[feature.name]
        if feature.kind == "number":
            parts.append(np.array(numbers(values, feature.name, where), dtype=np.float32)[:, None])
            continue
        code = {category: at for at, category in enumerate(feature.categories)} | {"": math.nan}
        texts = _texts(values)
        found = {text: code.get(cell(text), -1) for text in set(texts)}
        codes = np.array([found[text] for text in texts])[:, None]
        parts.append(np.where(np.isnan(codes), np.nan, codes == np.arange(feature.width)).astype(np.float32))
    return np.hstack(parts)


def _texts(values: Sequence[object]) -> list[str]:
    return ["" if value is None else str(value) for value in values]
