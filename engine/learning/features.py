"""TF-IDF vectors from a stored vocabulary, with numpy alone."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from engine.learning.terms import TERMS


class TfIdf:
    """One block of features: (1 + ln count) * idf for each known term of a kind, scaled to length 1."""

    def __init__(self, kind: str, terms: Sequence[str], idf: np.ndarray) -> None:
        self.kind = kind
        self.terms = list(terms)
        self.idf = idf
        self._terms_of = TERMS[kind]
        self._columns = {term: column for column, term in enumerate(terms)}

    def __len__(self) -> int:
        return len(self.terms)

    def vector(self, text: str) -> tuple[np.ndarray, np.ndarray]:
        """The columns that are not zero for `text`, and their values."""
        counts = Counter(map(self._columns.get, self._terms_of(text)))
        counts.pop(None, None)
        columns = np.array(list(counts), dtype=np.intp)
        values = (1 + np.log(list(counts.values()))) * self.idf[columns]
        return columns, values / (math.sqrt((values * values).sum()) or 1.0)
