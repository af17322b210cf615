"""Learning the vocabulary and its TF-IDF weights from the training texts."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from engine.learning.features import CHARACTERS, WORDS, TfIdf
from engine.learning.terms import character_terms, tokens, word_terms

# From this many texts on, terms found in a single text are dropped: they are most of the vocabulary.
_PRUNE_FROM = 2000
_MAX_TERMS = 200_000


def learn_terms(texts: Sequence[str]) -> tuple[list[TfIdf], sparse.csr_matrix]:
    """A block for each kind of term that `texts` hold, and their vectors with the blocks side by side."""
    words = list(map(tokens, texts))
    # Letter sequences are cut once for each distinct token, not once for each use of it.
    distinct, uses = _count(words, list)
    sequences, within = _count(distinct, character_terms)
    counted = {WORDS: _count(words, word_terms), CHARACTERS: (sequences, uses @ within)}

    blocks, matrices = [], [sparse.csr_matrix((len(texts), 0))]
    for kind, (terms, counts) in counted.items():
        holders = counts.getnnz(axis=0)
        commonest = np.sort(np.argsort(-holders, kind="stable")[:_MAX_TERMS])
        kept = commonest[holders[commonest] >= (2 if len(texts) >= _PRUNE_FROM else 1)]
        if len(kept):
            weigher = TfidfTransformer(sublinear_tf=True)
            matrices.append(weigher.fit_transform(counts[:, kept]))
            blocks.append(TfIdf(kind, [terms[column] for column in kept], weigher.idf_))
    return blocks, sparse.hstack(matrices, format="csr")


def _count(
    rows: Sequence[Any], terms_of: Callable[[Any], Sequence[str]]
) -> tuple[list[str], sparse.csr_matrix]:
    if not any(map(terms_of, rows)):
        return [], sparse.csr_matrix((len(rows), 0))
    counter = CountVectorizer(analyzer=terms_of)
    counts = counter.fit_transform(rows)
    return counter.get_feature_names_out().tolist(), counts
