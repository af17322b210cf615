"""What a model sees of a text: TF-IDF vectors from a stored vocabulary, and the encoder's vector."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat

import numpy as np

from engine.learning import encoder
from engine.learning.terms import character_terms, tokens, word_terms

WORDS, CHARACTERS = "words", "characters"


@dataclass(frozen=True, eq=False)
class Reading:
    """The work on a text that every model shares. `terms` lists each kind's terms, repeats included."""

    tokens: list[str]
    terms: dict[str, list[str]]
    encoding: encoder.Encoding | None

    def spread(self, kind: str, amounts: np.ndarray) -> np.ndarray:
        """Each token's total, given an amount for each term of a kind. A pair's is split between its two."""
        count = len(self.tokens)
        if kind == CHARACTERS:
            owners = np.repeat(np.arange(count), [len(character_terms(token)) for token in self.tokens])
            return np.bincount(owners, amounts, minlength=count)
        totals, halves = amounts[:count].copy(), amounts[count:] / 2
        totals[1:] += halves
        totals[:-1] += halves
        return totals


def read(texts: Sequence[str], *, encode: bool) -> Iterator[Reading]:
    """Each text's reading, a chunk at a time, since encodings are large."""
    for start in range(0, len(texts), 256):
        chunk = list(map(tokens, texts[start : start + 256]))
        encodings = encoder.encode(chunk) if encode else [None] * len(chunk)
        for words, encoding in zip(chunk, encodings, strict=True):
            characters = list(chain.from_iterable(map(character_terms, words)))
            yield Reading(words, {WORDS: word_terms(words), CHARACTERS: characters}, encoding)


class TfIdf:
    """One block of features: (1 + ln count) * idf for each known term of a kind, scaled to length 1."""

    def __init__(self, kind: str, terms: Sequence[str], idf: np.ndarray) -> None:
        self.kind = kind
        self.terms = list(terms)
        self.idf = idf

    @cached_property
    def _columns(self) -> dict[str, int]:
        """Made at the first text, since a model's card reads none."""
        return {term: column for column, term in enumerate(self.terms)}

    def __len__(self) -> int:
        return len(self.terms)

    def vector(self, reading: Reading) -> tuple[np.ndarray, np.ndarray]:
        """The columns that are not zero for a text, and their values."""
        return self._weigh(self._look_up(reading))[:2]

    def parts(self, reading: Reading, coefficients: np.ndarray, contrast: np.ndarray) -> np.ndarray:
        """Each token's part in vector @ coefficients @ contrast."""
        found = self._look_up(reading)
        columns, values, counts = self._weigh(found)
        amounts = np.zeros(len(found))
        each_use = (coefficients[columns] * contrast).sum(axis=1) * values / counts
        amounts[found >= 0] = each_use[np.searchsorted(columns, found[found >= 0])]
        return reading.spread(self.kind, amounts)

    def _look_up(self, reading: Reading) -> np.ndarray:
        return np.fromiter(map(self._columns.get, reading.terms[self.kind], repeat(-1)), dtype=np.intp)

    def _weigh(self, found: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        columns, counts = np.unique(found[found >= 0], return_counts=True)
        values = (1 + np.log(counts)) * self.idf[columns]
        return columns, values / (math.sqrt((values * values).sum()) or 1.0), counts
