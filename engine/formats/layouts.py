"""Which column holds what, worked out from a whole header or from what its uploader says."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from engine.errors import BadInput
from engine.formats.columns import (
    FEATURES,
    NAMES,
    RANKS,
    ROLES,
    find,
    group_name,
    group_of,
    is_rater,
    plain,
    role_of,
)
from engine.formats.spelling import fold, listed, quoted


@dataclass(frozen=True)
class Layout:
    """Positions of columns. `raters` is filled, instead of `rater` and `label`, for a column per rater."""

    item: int | None = None
    text: int | None = None
    rater: int | None = None
    label: int | None = None
    raters: dict[int, str] = field(default_factory=dict)
    groups: dict[int, str] = field(default_factory=dict)
    # A table row's columns, each with its name and one of FEATURES.
    features: dict[int, tuple[str, str]] = field(default_factory=dict)

    @property
    def used(self) -> set[int]:
        single = self.item, self.text, self.rater, self.label
        return {column for column in single if column is not None} | {
            *self.raters,
            *self.groups,
            *self.features,
        }

    @property
    def numeric(self) -> set[int]:
        """The columns that may be of numbers: answers, groups, and features that are not categories."""
        categories = {column for column, (_, kind) in self.features.items() if kind != "number"}
        return self.used - {self.item, self.text, self.rater} - categories


def lay_out(header: Sequence[str], raters: Sequence[str], where: str) -> Layout:
    wide = _named(header, raters, where) if raters else _evident(header, where)
    skip = list(wide)
    groups = {c: group for c, name in enumerate(header) if c not in wide and (group := group_of(name))}
    for names in wide.values(), groups.values():
        _refuse_repeats(list(names), where)
    layout = Layout(find(header, "item", where, skip), find(header, "text", where, skip), groups=groups)
    if wide:
        return replace(layout, raters=wide)

    layout = replace(layout, rater=find(header, "rater", where), label=find(header, "label", where))
    found = f"The columns are {listed(filter(None, header))}."
    if layout.text is None and layout.label is None:
        raise BadInput(
            f'{where}: no column is named "text" or "label". {found} Rename them or, if each rater has '
            'a column, name those columns as the raters or head them "rater:NAME".'
        )
    if layout.text is None and layout.item is None:
        raise BadInput(f'{where}: no column says what was labelled. {found} Name one "item" or "text".')
    if layout.label is None and layout.rater is not None:
        if RANKS[plain(header[layout.rater])][1] < len(NAMES["rater"]) - 1:
            raise BadInput(f'{where}: there are raters but no answers. {found} Name one "label".')
        # Beside texts alone, a "user" or a "reviewer" is the author.
        return replace(layout, rater=None)
    return layout


def lay_out_as_told(header: Sequence[str], told: Mapping[str, str], where: str) -> Layout:
    """The layout in which each column named in `told` has that role. The others are not read."""
    if unknown := set(told.values()) - {*ROLES, ""}:
        raise BadInput(f"A column can hold {listed(ROLES)}, but not {listed(sorted(unknown))}.")
    given = {fold(name): role for name, role in told.items() if role}
    chosen = _named(header, [name for name, role in told.items() if role], where)
    _refuse_repeats(list(chosen.values()), where)
    by_role = {role: {c: name for c, name in chosen.items() if given[fold(name)] == role} for role in ROLES}
    for role in NAMES:
        if len(by_role[role]) > 1:
            raise BadInput(f"Only one of {listed(by_role[role].values())} can hold {ROLES[role].lower()}.")
    if by_role["raters"] and (by_role["rater"] or by_role["label"]):
        raise BadInput("Choose either a column for each rater, or one column of answers. Not both.")
    if by_role["rater"] and not by_role["label"]:
        raise BadInput("A column says who labelled. Choose the one that holds their answers.")
    kinds = {} if by_role["text"] else {c: given[fold(name)] for c, name in chosen.items()}
    features = {c: (chosen[c], kind) for c, kind in kinds.items() if kind in FEATURES}
    if not (by_role["text"] or by_role["item"] or by_role["raters"] or features):
        raise BadInput("Choose the column that holds the text or, for table rows, the features.")
    if features and by_role["rater"] and not by_role["item"]:
        raise BadInput("With a row for each label, choose the column that holds the id of what was labelled.")
    item, text, rater, label = (next(iter(by_role[role]), None) for role in NAMES)
    raters = {column: re.sub(r"(?i)^rater ?:\s*", "", name) for column, name in by_role["raters"].items()}
    groups = {column: group_name(name) for column, name in by_role["group"].items()}
    for names in raters.values(), groups.values():
        _refuse_repeats(list(names), where)
    return Layout(item, text, rater, label, raters, groups, features)


def roles(header: Sequence[str], layout: Layout | None = None) -> list[str]:
    """Each column's role in `layout` or, where there is none, the role that its name suggests."""
    if layout is None:
        return [role_of(name) or ("group" if group_of(name) else "") for name in header]
    taken: dict[int | None, str] = {getattr(layout, role): role for role in NAMES}
    for role, columns in (("raters", layout.raters), ("group", layout.groups)):
        taken.update((column, role) for column in columns)
    return [taken.get(column, "") for column in range(len(header))]


def _evident(header: Sequence[str], where: str) -> dict[int, str]:
    columns = {column: name for column, name in enumerate(header) if is_rater(name)}
    marked = any(":" in name for name in columns.values())
    if (len(columns) < 2 and not marked) or {"rater", "label"} <= set(map(role_of, header)):
        return {}
    if "rater" in map(plain, header):
        raise BadInput(
            f'{where}: there is a "rater" column, and also a column for each of {listed(columns.values())}. '
            'Name the column of answers "label", or remove "rater".'
        )
    return {column: name.split(":", 1)[-1].strip() for column, name in columns.items()}


def _named(header: Sequence[str], raters: Sequence[str], where: str) -> dict[int, str]:
    present, wanted = set(map(fold, header)) - {""}, set(map(fold, raters))
    if missing := [rater for rater in raters if fold(rater) not in present]:
        raise BadInput(
            f"{where}: there is no column for {listed(missing)}. "
            f"The columns are {listed(filter(None, header))}."
        )
    return {column: name for column, name in enumerate(header) if fold(name) in wanted}


def _refuse_repeats(names: list[str], where: str) -> None:
    seen = set()
    for name in names:
        if fold(name) in seen:
            raise BadInput(f"{where}: two columns are named {quoted(name)}. Rename or remove one.")
        seen.add(fold(name))
