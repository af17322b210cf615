"""What a model sees of a text: TF-IDF vectors from a stored vocabulary, and the encoder's vector."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from engine.learning import encoder
from engine.learning.terms import character_terms, tokens, word_terms

WORDS, CHARACTERS = "words", "characters"


@dataclass(frozen=True, eq=False)
class Reading:
    """The work on a text that every model shares. `terms` has the counts for each kind of term."""

    tokens: list[str]
    terms: dict[str, Counter[str]]
    encoding: encoder.Encoding | None

    def occurrences(self, kind: str) -> Iterator[tuple[str, tuple[int, ...]]]:
        """Each term of a kind, as often as it occurs, with the indexes of the tokens that it comes from."""
        places = range(len(self.tokens))
        if kind == CHARACTERS:
            return ((term, (at,)) for at in places for term in character_terms(self.tokens[at]))
        owners = [*((at,) for at in places), *((at - 1, at) for at in places[1:])]
        return zip(word_terms(self.tokens), owners, strict=True)


def read(texts: Sequence[str], *, encode: bool) -> Iterator[Reading]:
    """Each text's reading, a chunk at a time, since encodings are large."""
    for start in range(0, len(texts), 256):
        chunk = list(map(tokens, texts[start : start + 256]))
        encodings = encoder.encode(chunk) if encode else [None] * len(chunk)
        for words, encoding in zip(chunk, encodings, strict=True):
            characters = Counter(chain.from_iterable(map(character_terms, words)))
            yield Reading(words, {WORDS: Counter(word_terms(words)), CHARACTERS: characters}, encoding)


class TfIdf:
    """One block of features: (1 + ln count) * idf for each known term of a kind, scaled to length 1."""

    def __init__(self, kind: str, terms: Sequence[str], idf: np.ndarray) -> None:
        self.kind = kind
        self.terms = list(terms)
        self.idf = idf
        self._columns = {term: column for column, term in enumerate(terms)}

    def __len__(self) -> int:
        return len(self.terms)

    def vector(self, reading: Reading) -> tuple[np.ndarray, np.ndarray]:
        """The columns that are not zero for a text, and their values."""
        counts = reading.terms[self.kind]
        known = [term for term in counts if term in self._columns]
        columns = np.array([self._columns[term] for term in known], dtype=np.intp)
        values = (1 + np.log([counts[term] for term in known])) * self.idf[columns]
        return columns, values / (math.sqrt((values * values).sum()) or 1.0)
