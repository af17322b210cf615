"""Decides when two spellings are one answer, rater or group value, and shows values in messages."""

import re
import unicodedata
from collections.abc import Iterable

from engine.errors import BadInput
from engine.formats.limits import MAX_NAME

# Data frames write 1 as 1.0 in any column that has a gap, and a spreadsheet may write 1.00E+00.
DECIMAL = re.compile(r"-?\d{1,9}(\.\d{1,6}|(\.\d{1,6})?e[+-]0\d)")
INVISIBLE = re.compile("[\u200b\u200e\u200f\u2060\ufeff]")
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def fold(value: str) -> str:
    """The form under which spellings are compared: without case, stray spaces, or a final "." or ".0"."""
    folded = " ".join(unicodedata.normalize("NFKC", INVISIBLE.sub("", value)).casefold().split())
    if folded.endswith(".") and folded[-2:-1].isalnum():
        folded = folded[:-1]
    if DECIMAL.fullmatch(folded) and float(folded).is_integer():
        return str(int(float(folded)))
    return folded


def wording(text: str) -> str:
    """The form under which texts are compared: spacing and the encoding of accents do not count."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def check(value: str, noun: str, where: str, limit: int = MAX_NAME) -> None:
    """Refuse a value that is too long, or that a database could not store."""
    if len(value) > limit:
        raise BadInput(f"{where}: the {noun} has {len(value):,} characters, and the limit is {limit:,}.")
    if not value.isprintable() and (found := UNSTORABLE.search(value)):
        what = "a NUL character" if found[0] == "\0" else "half of a character (a lone surrogate)"
        raise BadInput(f"{where}: the {noun} contains {what}. Remove it.")


def quoted(value: str) -> str:
    """`value` as it can safely appear in a message."""
    shown = "".join(character if character.isprintable() else " " for character in value[:60])
    return f'"{shown}{"…" if len(value) > 60 else ""}"'


def listed(values: Iterable[str]) -> str:
    every = list(values)
    more = f" and {len(every) - 8:,} more" if len(every) > 8 else ""
    return ", ".join(map(quoted, every[:8])) + more


class Spellings:
    """The values of one kind seen so far, each under its folded form."""

    def __init__(self, noun: str) -> None:
        self.noun = noun
        self._keys: dict[str, str] = {}
        self._uses: dict[str, int] = {}

    def key(self, value: str, where: str) -> str:
        if value not in self._keys:
            check(value, self.noun, where)
            self._keys[value], self._uses[value] = fold(value), 0
        self._uses[value] += 1
        return self._keys[value]

    def usual(self) -> dict[str, str]:
        """Each key's commonest spelling. Ties do not depend on the order of the rows."""
        ranked = sorted(self._keys, key=lambda value: (self._uses[value], -len(value), value))
        return {self._keys[value]: " ".join(value.split()) for value in ranked}
