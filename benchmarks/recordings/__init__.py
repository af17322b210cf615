"""Speech and gaze features: their cost beside the plain pipeline's, and their accuracy. Needs espeak-ng."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Result


def run(data: Path) -> Iterator[Result]:
    # Imported late, so that the baseline's process, which is in this package, loads only what it uses.
    from benchmarks.recordings import cost, gaze, speech

    yield from cost.run()
    yield from speech.run(data)
    yield from gaze.run(data)
