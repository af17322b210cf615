"""The encoder's vectors for training texts, kept on disk so that a retrain encodes only what is new.

Only training writes here. A vector gives away much of its text, so it is erased with the text.
"""

import hashlib
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path

import numpy as np

from engine.learning import encoder
from engine.learning.terms import tokens

_CHUNK = 256
_WAIT_SECONDS = 60


def vectors(texts: Sequence[str], file: Path | None, progress: Callable[[int, int], None]) -> np.ndarray:
    """A row for each text, from `file` where it has one. With no file, nothing is stored.

    `progress` hears how many of the texts that need encoding are done. Cancelling keeps their vectors.
    """
    # Another runtime may round differently, and a model must be served the vectors that it learnt from.
    maker = f"{encoder.IDENTITY} {version('onnxruntime')}"
    found: dict[str, np.ndarray] = {}
    with _opened(file) as database:
        missing = []
        for text in dict.fromkeys(texts):
            query = "SELECT vector FROM vectors WHERE text = ? AND maker = ?"
            if row := database.execute(query, (_key(text), maker)).fetchone():
                found[text] = np.frombuffer(row[0], dtype=np.float32)
            else:
                missing.append(text)
        for start in range(0, len(missing), _CHUNK):
            progress(start, len(missing))
            chunk = missing[start : start + _CHUNK]
            for text, encoding in zip(chunk, encoder.encode(list(map(tokens, chunk))), strict=True):
                found[text] = encoding.vector
            if file:
                with database:
                    rows = [(_key(text), maker, found[text].tobytes()) for text in chunk]
                    database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
    return np.array([found[text] for text in texts], dtype=np.float32).reshape(-1, encoder.SIZE)


def erase(texts: Iterable[str], file: Path) -> int:
    """Overwrite the vectors of these model inputs, whichever encoder made them, and say how many went."""
    if not file.exists():
        return 0
    with _opened(file) as database, database:
        keys = [(_key(text),) for text in texts]
        return database.executemany("DELETE FROM vectors WHERE text = ?", keys).rowcount


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()


@contextmanager
def _opened(file: Path | None) -> Iterator[sqlite3.Connection]:
    if file:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(mode=0o600)
    # No write-ahead log: it would keep a copy of an erased vector.
    with closing(sqlite3.connect(file or ":memory:", timeout=_WAIT_SECONDS)) as database:
        database.execute("PRAGMA secure_delete = ON")
        database.execute(
            "CREATE TABLE IF NOT EXISTS vectors (text BLOB PRIMARY KEY, maker TEXT, vector BLOB)"
        )
        yield database
