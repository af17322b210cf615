"""Labelled rows and their groups, checked and ready to learn from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.errors import BadInput
from engine.formats.copies import Columns, likeness
from engine.formats.spelling import fold, listed, quoted
from engine.groups.distribution import skew
from engine.groups.gaps import FEWEST_ROWS
from engine.groups.grouping import Grouping, cross
from engine.mitigation.features import Feature, describe, encode
from engine.mitigation.projection import Projection, principal

TEST_SHARE = 0.3
SMALL_GROUP = 30


@dataclass(frozen=True, eq=False)
class Problem:
    """`grouping` is what methods protect: the `attributes`, crossed. `labels` are places in `order`.

    Rows of no group train and count overall, as one more group that is never judged.
    """

    features: list[Feature]
    matrix: np.ndarray
    labels: np.ndarray
    order: list[str]
    grouping: Grouping
    attributes: list[Grouping]
    warnings: list[str]
    families: np.ndarray | None = None
    projection: Projection | None = None

    def splits(self, count: int, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Training and test rows: 30% of each group is held out, and the seed rises by one each time.

        A family is drawn whole, among those of its smallest group.
        """
        codes = self.grouping.codes
        rarest = np.argsort(np.bincount(codes + 1)[codes + 1], kind="stable")
        families = np.arange(len(codes)) if self.families is None else self.families
        leaders = np.sort(rarest[np.unique(families[rarest], return_index=True)[1]])
        for number in range(count):
            random, drawn = np.random.default_rng(seed + number), []
            for code in np.unique(codes):
                rows = leaders[codes[leaders] == code]
                drawn.append(random.choice(rows, round(TEST_SHARE * len(rows)), replace=False))
            held = np.isin(families, families[np.concatenate(drawn)])
            if any(len(np.unique(codes[side])) < len(np.unique(codes)) for side in (held, ~held)):
                raise BadInput(
                    "So many rows are alike that a group cannot be on both sides of a split. "
                    "Add features that tell rows apart, or merge groups."
                )
            yield np.flatnonzero(~held), np.flatnonzero(held)


def from_table(
    columns: Columns,
    labels: np.ndarray,
    order: Sequence[str],
    groupings: Sequence[Grouping],
    where: Sequence[str] = (),
    *,
    families: Sequence[str] = (),
) -> Problem:
    """`columns` must not hold the label. One that is named like a grouping, or copies it, is no feature.

    Rows that share one of `families` stay on one side of every split. With no `groupings` there is nobody to
    protect: such a problem can be trained on, but not compared.
    """
    protected = {fold(each.attribute) for each in groupings}
    columns = {name: values for name, values in columns.items() if fold(name) not in protected}
    alike = likeness(columns, {each.attribute: each.values for each in groupings})
    features, warnings = describe({name: v for name, v in columns.items() if name not in alike.copies})
    warnings += alike.warnings
    if not features:
        raise BadInput(" ".join(["No column is left to predict from.", *warnings]))
    return _checked(features, encode(features, columns, where), labels, order, groupings, warnings, families)


def from_vectors(
    vectors: np.ndarray,
    labels: np.ndarray,
    order: Sequence[str],
    groupings: Sequence[Grouping],
    *,
    families: Sequence[str] = (),
) -> Problem:
    """`vectors` has a row for each text, from the encoder. Methods learn from their principal components."""
    projection = principal(vectors)
    features = [Feature("text", "text", len(projection.axes))]
    problem = _checked(features, projection.apply(vectors), labels, order, groupings, [], families)
    return replace(problem, projection=projection)


def _checked(
    features: list[Feature],
    matrix: np.ndarray,
    labels: np.ndarray,
    order: Sequence[str],
    groupings: Sequence[Grouping],
    warnings: list[str],
    families: Sequence[str],
) -> Problem:
    keep = labels >= 0
    if len(np.unique(labels[keep])) < 2:
        raise BadInput("The labels use fewer than two levels, so there is nothing to learn.")
    if not keep.all():
        warnings.append(f"Rows left out for having no label: {(~keep).sum():,}.")
    if not groupings:
        nobody = Grouping("", [], np.full(keep.sum(), -1))
        return Problem(features, matrix[keep], labels[keep], list(order), nobody, [], warnings)
    crossed = cross(groupings)
    grouping, small = _large_enough(crossed, keep)
    if len(grouping.names) < 2:
        raise BadInput(
            f"{quoted(crossed.attribute)} needs two groups with {FEWEST_ROWS} or more labelled rows each. "
            "Add rows, merge groups, or cut numbers into bands."
        )
    if small:
        warnings.append(f"Counted as unknown, with under {FEWEST_ROWS} rows: {listed(small)}. Merge them.")
    if 0 < (unknown := int((grouping.codes[keep] < 0).sum())) < FEWEST_ROWS:
        # As a group of their own, so few rows would take a whole group's weight.
        keep &= grouping.codes >= 0
        warnings.append(f"Rows left out for having no group: {unknown}.")
    elif unknown:
        warnings.append(f"{unknown:,} rows have no group. They train and count overall, but are not judged.")
    sizes = np.bincount(grouping.codes[keep] + 1)[1:]
    if noisy := [name for name, size in zip(grouping.names, sizes, strict=True) if size < SMALL_GROUP]:
        warnings.append(f"Figures are noisy for groups with under {SMALL_GROUP} rows: {listed(noisy)}.")
    if warning := skew(labels[keep], order).warning:
        warnings.append(warning)
    alone = [_large_enough(each, keep)[0] for each in groupings] if len(groupings) > 1 else []
    grouping, *alone = (replace(each, codes=each.codes[keep]) for each in (grouping, *alone))
    kin = np.unique(families, return_inverse=True)[1][keep] if len(families) else None
    return Problem(features, matrix[keep], labels[keep], list(order), grouping, alone, warnings, kin)


def _large_enough(grouping: Grouping, keep: np.ndarray) -> tuple[Grouping, list[str]]:
    """The grouping with its small groups made unknown, and their names."""
    large = np.bincount(grouping.codes[keep] + 1, minlength=len(grouping.names) + 1)[1:] >= FEWEST_ROWS
    codes = np.append(np.where(large, large.cumsum() - 1, -1), -1)[grouping.codes]
    names = np.array(grouping.names, dtype=object)
    return Grouping(grouping.attribute, names[large].tolist(), codes), names[~large].tolist()
