"""Tools, companies, places and the like, which look like people's names."""

import re
from functools import cache, lru_cache

from engine.language import lexicon
from engine.language.names import DATA

THINGS = DATA / "things.txt"
# From this grade of `Facts.person`, a rare first name is more often a person than a thing.
_MOSTLY_PERSON = 5


@cache
def by_kind() -> dict[str, list[str]]:
    _, *parts = re.split(r"(?m)^## (\w+)\n", THINGS.read_text(encoding="utf-8"))
    return {
        kind: re.split(r",\s+", entries.strip())
        for kind, entries in zip(parts[::2], parts[1::2], strict=True)
    }


def phrases() -> list[str]:
    return [entry for entries in by_kind().values() for entry in entries if _is_phrase(entry)]


@lru_cache(maxsize=100_000)
def kind(word: str) -> str:
    """The kind of thing that `word` can name, or "" if none is listed."""
    if "." in word:
        # "P.R." is more likely someone's initials than "PR" is.
        return "acronym" if word.replace(" ", "") + "." in by_kind()["acronym"] else ""
    key = lexicon.fold(word)
    known = lexicon.facts(key)
    if len(key) > 2 and not (known.given or known.surname):
        return _kinds().get(key) or _kinds().get(key.removesuffix("s"), "")
    found = _kinds().get(key, "")
    # "SAM" may be an acronym, but "Sam" is not.
    return "" if found == "acronym" and not word.isupper() else found


@lru_cache(maxsize=100_000)
def is_only_a_thing(word: str) -> bool:
    """Whether `word` is listed, and hardly anyone is named so."""
    known = lexicon.facts(lexicon.fold(word))
    if not kind(word) or known.given > 1 or len(word) == 1:
        return False
    return kind(word) == "acronym" or (
        known.surname < 2 and not (known.given and known.person >= _MOSTLY_PERSON)
    )


@cache
def _kinds() -> dict[str, str]:
    return {
        lexicon.fold(entry.removesuffix("'s")): name
        for name, entries in reversed(by_kind().items())
        for entry in entries
        if not _is_phrase(entry) and "." not in entry
    }


def _is_phrase(entry: str) -> bool:
    return " " in entry or "-" in entry
