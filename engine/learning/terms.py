"""The terms that a text is counted by. Stored models depend on these: a change needs a new model format."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

MASK = "<PERSON>"

_LETTERS = r"\w[\w\u0300-\u036f]*"
_TOKEN = re.compile(rf"{MASK}|{_LETTERS}(?:['’]{_LETTERS})*|[^\s\ud800-\udfff]")


def tokens(text: str) -> list[str]:
    """Case-folded words, single marks and emoji, and the mask, which stays apart from the word "person"."""
    return list(map(_folded, _TOKEN.findall(text)))


def token_spans(text: str) -> list[tuple[int, int]]:
    """Where each of `tokens(text)` starts and ends, in code points."""
    return [match.span() for match in _TOKEN.finditer(text)]


def word_terms(words: Sequence[str]) -> list[str]:
    """The tokens, then the pairs of neighbouring tokens."""
    return [*words, *(f"{first} {second}" for first, second in pairwise(words))]


def character_terms(token: str) -> list[str]:
    """Runs of two to five characters within a token, its edges marked by spaces. The mask has none."""
    padded = "" if token == MASK else f" {token} "
    return [padded[at : at + n] for n in (2, 3, 4, 5) for at in range(len(padded) - n + 1)]


def _folded(token: str) -> str:
    return token if token == MASK else unicodedata.normalize("NFKC", token).replace("’", "'").casefold()
