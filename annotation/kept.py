"""Answers that wait on disk while a long write, such as an import, holds SQLite's one write lock.

Each is a file, named by rater and turn. It holds numbers alone: no text, and no comment.
"""

import fcntl
import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings


def _folder() -> Path:
    return Path(settings.DATA_DIR) / "kept"


@contextmanager
def announced() -> Iterator[None]:
    """Tell every process that a long write is under way. The notice goes with this one, however it ends."""
    _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    with (_folder() / "lock").open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def is_announced() -> bool:
    try:
        with (_folder() / "lock").open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except BlockingIOError:
        return True
    return False


def keep(rater: int, turn: int, reply: dict[str, Any]) -> None:
    """Once this returns, the reply survives a power cut."""
    with tempfile.NamedTemporaryFile("w", dir=_folder()) as file:
        json.dump(reply, file)
        file.flush()
        os.fsync(file.fileno())
        os.link(file.name, _folder() / f"{rater}-{turn}.json")
    folder = os.open(_folder(), os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def waiting() -> dict[int, set[int]]:
    """The turns whose replies are kept, by rater."""
    found: dict[int, set[int]] = {}
    for name in os.listdir(_folder()) if _folder().exists() else ():  # noqa: PTH208
        if name.endswith(".json"):
            rater, turn = name.removesuffix(".json").split("-")
            found.setdefault(int(rater), set()).add(int(turn))
    return found


def read(rater: int, turn: int) -> dict[str, Any] | None:
    """None if it has just been saved and discarded."""
    try:
        return json.loads((_folder() / f"{rater}-{turn}.json").read_text())
    except FileNotFoundError:
        return None


def discard(rater: int, turns: Iterable[int]) -> None:
    for turn in turns:
        (_folder() / f"{rater}-{turn}.json").unlink(missing_ok=True)
