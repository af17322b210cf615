"""Scores kept on disk while an audit runs, so that after a failure a rerun asks only for the rest."""

import hashlib
import json
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from engine.outside.scores import Scorer, Scores

KEPT_FOR = 24 * 60 * 60
# Texts asked again on resuming, to see that it is still the same model.
PROBES = 16
TOLERANCE = 1e-3


def text_id(text: str) -> str:
    """Stands for a text in files of scores. The letter keeps a spreadsheet from reading a number."""
    return "t" + hashlib.sha256(text.encode()).hexdigest()[:20]


class Resuming:
    """A scorer that remembers. Used in a `with` block, it forgets once the block has succeeded."""

    def __init__(self, scorer: Scorer, folder: Path, identity: object, *, batch: int) -> None:
        self._scorer, self._batch = scorer, batch
        self._file = folder / f"{text_id(repr(identity))}.jsonl"
        self._lock = FileLock(self._file.with_suffix(".lock"), blocking=False)
        self._known: dict[str, list[float]] = {}
        self._trusted = False

    def __enter__(self) -> Resuming:
        # With no place to write, or while a twin is running, an audit still runs; it only cannot resume.
        with suppress(OSError):
            self._file.parent.mkdir(parents=True, exist_ok=True)
            for file in self._file.parent.iterdir():
                if time.time() - file.stat().st_mtime > KEPT_FOR:
                    file.unlink()
            self._lock.acquire()
            for line in self._file.read_bytes().splitlines():
                # A process that is killed can leave half a line.
                with suppress(ValueError):
                    self._known.update(json.loads(line))
        return self

    def __exit__(self, kind: object, *error: object) -> None:
        if kind is None:
            self._forget()
        self._lock.release()

    def __call__(self, texts: Sequence[str]) -> Scores:
        ids = {text: text_id(text) for text in texts}
        if not self._trusted:
            self._probe([text for text in ids if ids[text] in self._known])
        missing = [text for text in ids if ids[text] not in self._known]
        for start in range(0, len(missing), self._batch):
            some = missing[start : start + self._batch]
            scored = dict(zip(map(ids.__getitem__, some), self._scorer(some), strict=True))
            self._known.update(scored)
            if self._lock.is_locked:
                with suppress(OSError), self._file.open("a", encoding="utf-8") as file:
                    file.write("\n" + json.dumps(scored))
        return [self._known[ids[text]] for text in texts]

    def _probe(self, remembered: list[str]) -> None:
        sample = sorted(remembered, key=text_id)[: min(PROBES, self._batch)]
        if not sample or any(
            abs(now - then) > TOLERANCE
            for text, row in zip(sample, self._scorer(sample), strict=True)
            for now, then in zip(row, self._known[text_id(text)], strict=True)
        ):
            self._forget()
        self._trusted = True

    def _forget(self) -> None:
        self._known.clear()
        if self._lock.is_locked:
            self._file.unlink(missing_ok=True)
