"""The table that may come with recordings: groups, consent and ratings, by file name."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO

from engine.errors import BadInput
from engine.formats import MAX_BYTES, Sheet, fold
from engine.formats.builder import Builder
from engine.formats.columns import group_of, plain, role_of
from engine.formats.grid import Grid, read_grid
from engine.formats.layouts import lay_out
from engine.formats.spelling import listed
from engine.formats.table import origin_column, read_table

# Each from the best name to the least.
FILE_COLUMNS = ("file", "file name", "filename", "recording", "video", "audio", "clip", "path", "item", "id")
CONSENT_COLUMNS = ("consent", "consent basis", "basis")
# Beside those that any table's reader knows.
SPEAKER_GROUPS = ("age", "accent")
LONGEST_CONSENT = 300
# A column named "consent" is often ticks, and a recording that says "no" must not be taken.
_WITHHELD = re.compile(
    r"(no|n|0|false|none)\.?"
    r"|(consent:? (was |is |has been )?)?"
    r"(not (yet )?(given|obtained)|withdrawn|withheld|declined|refused|revoked)\b.*"
    r"|(no|not|without|did not|does not|withdrew|refused) consent.*"
)
OTHER_COLUMNS = {
    "ask": "Ask me",
    "groups": "Read them as groups",
    "ignore": "Leave them out",
}


@dataclass(frozen=True)
class Attributes:
    """An item's id in `sheet` is its file's `name_key`. So are the keys of `consents`."""

    sheet: Sheet
    consents: dict[str, str]


def name_key(name: str) -> str:
    """Without its folder, case or Unicode form, which differ between a listing and an upload."""
    return fold(re.split(r"[/\\]", name)[-1])


def stem_key(name: str) -> str:
    return PurePosixPath(name_key(name)).stem


def is_withheld(consent: str) -> bool:
    return bool(_WITHHELD.fullmatch(fold(consent)))


def read_upload(file: IO[bytes] | None, question: str, other_columns: str) -> Attributes | None:
    try:
        return None if file is None else read_attributes(file.read(MAX_BYTES + 1), question, other_columns)
    except BadInput as problem:
        raise BadInput(f"The table cannot be read. {problem}") from None


def read_attributes(data: bytes, question: str, other_columns: str) -> Attributes:
    """A column that bears the name of the `question` holds its ratings."""
    grid = read_grid(data, [*FILE_COLUMNS, *CONSENT_COLUMNS])
    files, consent = _column(grid, FILE_COLUMNS), _column(grid, CONSENT_COLUMNS)
    if files is None:
        raise BadInput(
            f'No column is named "file". The columns are {listed(grid.columns)}. '
            "Rename the one that holds the files’ names."
        )
    keys = [name_key(name) for name in grid.columns[files]]
    if "" in keys:
        raise BadInput(
            f"{grid.where[keys.index('')]}: the file’s name is empty. Fill it in, or remove the row."
        )
    others = [name for name in grid.columns if name not in (files, consent)]
    header = ["item", "text", *(_known_as(name, question) for name in others)]
    layout = lay_out(header, (), "Its header")
    unread = [at for at in range(len(header)) if at not in layout.used | {origin_column(header)}]
    if unread and other_columns == "ask":
        raise BadInput(
            f"These columns were not recognised: {listed(others[at - 2] for at in unread)}. "
            'Say what to do with other columns, or head each "group:NAME", "rater:NAME" or "label".'
        )
    for at in unread:
        header[at] = f"group:{others[at - 2]}" if other_columns == "groups" else ""
    builder = Builder()
    rows = zip(
        grid.where, zip(keys, keys, *(grid.columns[name] for name in others), strict=True), strict=True
    )
    read_table(builder, header, lay_out(header, (), "Its header"), rows)
    sheet = builder.finish()
    sheet.warnings.extend(grid.warnings)
    return Attributes(sheet, _consents(keys, grid.columns[consent], grid.where) if consent else {})


def _column(grid: Grid, names: tuple[str, ...]) -> str | None:
    return next((each for name in names for each in grid.columns if plain(each) == plain(name)), None)


def _known_as(name: str, question: str) -> str:
    if fold(name) in SPEAKER_GROUPS and not group_of(name):
        return f"group:{name}"
    if fold(name) == fold(question):
        return "label"
    # The file's name stands for both.
    return "" if role_of(name) in ("item", "text") else name


def _consents(keys: list[str], given: list[str], where: list[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for key, consent, place in zip(keys, given, where, strict=True):
        if len(consent) > LONGEST_CONSENT:
            raise BadInput(f"{place}: a consent basis may have at most {LONGEST_CONSENT} characters.")
        if consent and fold(found.setdefault(key, consent)) != fold(consent):
            raise BadInput(f"{place}: this file has another consent basis in an earlier row. Keep one.")
    return found
