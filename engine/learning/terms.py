"""The terms that a text is counted by. Stored models depend on these: a change needs a new model format."""

import re
import unicodedata
from collections.abc import Callable
from itertools import pairwise

MASK = "<PERSON>"

_TOKEN = re.compile(r"\w+(?:'\w+)*|\S")


def tokens(text: str) -> list[str]:
    """Case-folded words, single marks and emoji, and the mask, which stays apart from the word "person"."""
    found: list[str] = []
    for piece in unicodedata.normalize("NFKC", text).replace("’", "'").split(MASK):
        found += [MASK, *_TOKEN.findall(piece.casefold())]
    return found[1:]


def word_terms(text: str) -> list[str]:
    """Tokens, and pairs of neighbouring tokens."""
    words = tokens(text)
    return words + [f"{first} {second}" for first, second in pairwise(words)]


def character_terms(text: str) -> list[str]:
    """Runs of two to five characters within a token, its edges marked by spaces. The mask has none."""
    padded = [f" {token} " for token in tokens(text) if token != MASK]
    return [word[at : at + n] for word in padded for n in (2, 3, 4, 5) for at in range(len(word) - n + 1)]


TERMS: dict[str, Callable[[str], list[str]]] = {"words": word_terms, "characters": character_terms}
