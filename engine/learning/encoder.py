"""The sentence encoder: an int8 MiniLM, run by onnxruntime on one text at a time.

Int8 activations are scaled over the whole input, so a batch would change each text's result. Threads
therefore share out texts, and never one text's arithmetic.
"""

import hashlib
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import chain
from typing import Any

import numpy as np

from engine.learning import encoder_files
from engine.learning.terms import MASK

# Raise this with any change to what `encode` returns: stored models and cached vectors are bound to it.
_VERSION = 1
IDENTITY = hashlib.sha256(f"{_VERSION} {sorted(encoder_files.SHA256.items())}".encode()).hexdigest()
WIDTH = 384
# The mean, the largest and the smallest value of each dimension over a text's pieces.
POOLS = 3
SIZE = WIDTH * POOLS

# The encoder was trained on 128 pieces, two of which mark the ends.
_WINDOW = 126
_START, _END = 101, 102
_THREADS_FROM = 4
_MAX_THREADS = 8


@dataclass(frozen=True, eq=False)
class Encoding:
    """`states` has a row for each word piece; `owners` has its token's index, or -1 for an end mark."""

    tokens: int
    states: np.ndarray
    owners: np.ndarray
    vector: np.ndarray

    @cached_property
    def losses(self) -> np.ndarray:
        """For each token, what the vector loses when its pieces are left out of the pooling."""
        rows = [self.vector - _pool(self.states[self.owners != token]) for token in range(self.tokens)]
        return np.reshape(rows, (self.tokens, SIZE))


def encode(texts: Sequence[Sequence[str]]) -> Iterator[Encoding]:
    """Encode texts, each given as its tokens. A long one is read in equal windows that are pooled as one.

    The threads go on encoding while the caller scores what is ready.
    """
    if not texts:
        return
    _load()
    threads = min(os.cpu_count() or 1, _MAX_THREADS)
    if len(texts) < _THREADS_FROM or threads == 1:
        yield from map(_encode, texts)
        return
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(_encode, texts)


def _encode(tokens: Sequence[str]) -> Encoding:
    session, _ = _load()
    pieces = list(map(_pieces, tokens))
    ids = np.fromiter(chain.from_iterable(pieces), dtype=np.int64)
    owners = np.repeat(np.arange(len(pieces)), np.fromiter(map(len, pieces), dtype=np.intp))
    windows = max(1, -(-len(ids) // _WINDOW))
    outputs, marked = [], []
    for window in range(windows):
        part = slice(len(ids) * window // windows, len(ids) * (window + 1) // windows)
        row = np.concatenate(([_START], ids[part], [_END]))[None]
        feed = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        outputs.append(session.run(None, feed)[0][0])
        marked.append(np.concatenate(([-1], owners[part], [-1])))
    states = np.concatenate(outputs)
    return Encoding(len(tokens), states, np.concatenate(marked), _pool(states))


def _pool(states: np.ndarray) -> np.ndarray:
    mean = states.mean(axis=0)
    return np.concatenate((mean / np.sqrt((mean * mean).sum()), states.max(axis=0), states.min(axis=0)))


@lru_cache(maxsize=50_000)
def _pieces(token: str) -> tuple[int, ...]:
    _, tokenizer = _load()
    word = "person" if token == MASK else token
    return tuple(tokenizer.encode(word, add_special_tokens=False).ids)


@cache
def _load() -> tuple[Any, Any]:
    # onnxruntime reads this as it is imported, and otherwise reports its use to its makers.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    from tokenizers import Tokenizer

    folder = encoder_files.fetch()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(
        folder / encoder_files.NETWORK, options, providers=["CPUExecutionProvider"]
    )
    tokenizer = Tokenizer.from_file(str(folder / encoder_files.TOKENIZER))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return session, tokenizer
