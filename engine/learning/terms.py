"""The terms that a text is counted by. Stored models depend on these: a change needs a new model format."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

MASK = "<PERSON>"
# Words that hold a sentence together and say little by themselves.
FUNCTION_WORDS = frozenset(
    """
    a about after all also am an and any are as at be because been being but by can could did do does for
    from had has have here how i i'd i'll i'm i've if in into is it it's its me my of off on one or our out
    over so some someone than that that's the then there these this those to up us was we were what when
    where which while who whose will with would you you'd you'll you're you've your yours
    """.split()  # noqa: SIM905
)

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


@lru_cache(maxsize=5_000)
def character_terms(token: str) -> tuple[str, ...]:
    """Runs of two to five characters within a token, its edges marked by spaces. The mask has none."""
    padded = "" if token == MASK else f" {token} "
    return tuple(padded[at : at + n] for n in (2, 3, 4, 5) for at in range(len(padded) - n + 1))


def _folded(token: str) -> str:
    return token if token == MASK else unicodedata.normalize("NFKC", token).replace("’", "'").casefold()
