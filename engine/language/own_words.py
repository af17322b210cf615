"""A project's own names to mask and words to keep."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from engine.errors import BadInput
from engine.language import lexicon
from engine.language.tokens import Token, tokenise

MAX_ENTRIES = 20_000
MAX_LENGTH = 80

Phrase = tuple[str, ...]
# By first word, then by length.
Phrases = dict[str, dict[int, set[Phrase]]]


@dataclass(frozen=True)
class OwnWords:
    """Each entry is a word or a phrase, matched whatever its case and accents. Make one with `of`."""

    names: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.names or self.keep)

    @classmethod
    def of(cls, names: Iterable[str] = (), keep: Iterable[str] = ()) -> OwnWords:
        """Tidied and sorted, so that the same lists give the same fingerprint. Raises BadInput."""
        own = cls(_tidy(names), _tidy(keep))
        kept = set(map(_phrase, own.keep))
        for name in own.names:
            phrase = _phrase(name)
            if phrase in kept:
                raise BadInput(
                    f'"{name}" is both a name to mask and a word to keep. Remove it from one list.'
                )
            if all(key in lexicon.EVIDENCE or key in lexicon.GRAMMAR_WORDS for key in phrase):
                raise BadInput(
                    f'"{name}" is an identity term, an insult or a word of grammar, which a model must see. '
                    "If it is someone's name, give the full name."
                )
        return own

    def to_json(self) -> dict[str, list[str]]:
        return {"names": list(self.names), "keep": list(self.keep)}


class Marker:
    """Marks a project's words in tokens."""

    def __init__(self, own: OwnWords) -> None:
        self.names, self.keep = _by_opening(own.names), _by_opening(own.keep)

    def mark(self, tokens: list[Token]) -> None:
        names = list(_matches(tokens, self.names))
        kept = list(_matches(tokens, self.keep))
        # The longer entry is the more particular: "Austin Reed" over "Austin", "Mercy Hospital" over "Mercy".
        for run, is_name in sorted(
            [*((run, True) for run in names), *((run, False) for run in kept)], key=lambda pair: len(pair[0])
        ):
            # Adding Will should not mask every "will".
            if (
                is_name
                and len(run) == 1
                and run[0].text.islower()
                and lexicon.facts(run[0].key).dictionary > 1
            ):
                continue
            for token in run:
                token.is_name, token.is_kept = is_name, not is_name


@lru_cache(maxsize=16)
def marker(own: OwnWords) -> Marker:
    return Marker(own)


def _tidy(entries: Iterable[str]) -> tuple[str, ...]:
    tidied = {" ".join(entry.split()) for entry in entries} - {""}
    if len(tidied) > MAX_ENTRIES:
        raise BadInput(f"A list may hold at most {MAX_ENTRIES:,} entries.")
    for entry in sorted(tidied):
        if len(entry) > MAX_LENGTH:
            raise BadInput(f'"{entry[:30]}…" is over {MAX_LENGTH} characters. Put one entry on each line.')
        if not any(map(str.isalpha, entry)):
            raise BadInput(f'"{entry}" has no letters, so it is neither a name nor a word.')
    return tuple(sorted(tidied))


def _phrase(entry: str) -> Phrase:
    return tuple(token.key or token.text for token in tokenise(entry))


def _by_opening(entries: Iterable[str]) -> Phrases:
    phrases: Phrases = {}
    for phrase in map(_phrase, entries):
        phrases.setdefault(phrase[0], defaultdict(set))[len(phrase)].add(phrase)
    return phrases


def _matches(tokens: list[Token], phrases: Phrases) -> Iterator[list[Token]]:
    if not phrases:
        return
    keys = tuple(token.text if token.text[0] == "<" else token.key or token.text for token in tokens)
    for start, key in enumerate(keys):
        if key in phrases:
            for length, wanted in phrases[key].items():
                if keys[start : start + length] in wanted:
                    yield tokens[start : start + length]
