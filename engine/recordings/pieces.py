"""Cut speech into pieces for the recogniser, leaving out the middle of each long pause."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.recordings.sound import TICK, TICKS_A_SECOND, Sound
from engine.recordings.voicing import Voicing, runs, widened

# In ticks.
LONGEST = 1400
_SHORTEST = 900
_SHORTEST_LAST = 300
_MARGIN = 25
_LULL = 25


@dataclass(frozen=True, eq=False)
class Piece:
    """`ticks` has the place in the recording of each of the piece's own ticks."""

    ticks: np.ndarray
    samples: np.ndarray
    speaking: np.ndarray

    @property
    def seconds_of_speech(self) -> float:
        return self.speaking.sum() / TICKS_A_SECOND

    def place(self, start: int, end: int) -> tuple[float, float]:
        """Seconds in the recording. An aligner lets a word run into a pause: keep its longest spoken part."""
        start = min(start, len(self.ticks) - 1)
        spoken = runs(self.speaking[start:end]) or [[0, 1]]
        first, last = max(spoken, key=lambda run: run[1] - run[0])
        return int(self.ticks[start + first]) / TICKS_A_SECOND, int(
            self.ticks[start + last - 1] + 1
        ) / TICKS_A_SECOND


def cut(sound: Sound, voicing: Voicing) -> Iterator[Piece]:
    kept = np.flatnonzero(widened(voicing.speaking, _MARGIN) | voicing.detected)
    # The quietest quarter of a second: a pause if there is one.
    scores = np.where(voicing.speaking, voicing.levels, voicing.levels.min() - 20)[kept]
    while len(kept):
        size = len(kept)
        if size > LONGEST:
            lulls = np.convolve(scores[: LONGEST + _LULL], np.hanning(2 * _LULL), "same")
            choices = lulls[_SHORTEST : min(LONGEST, size - _SHORTEST_LAST)]
            # Of equal pauses, the last.
            size = _SHORTEST + int(np.argmin(choices - np.arange(len(choices)) * 0.1))
        ticks, kept, scores = kept[:size], kept[size:], scores[size:]
        parts = np.split(ticks, np.flatnonzero(np.diff(ticks) > 1) + 1)
        samples = np.concatenate([sound.read(part[0] * TICK, (part[-1] + 1) * TICK) for part in parts])
        yield Piece(ticks, samples, voicing.speaking[ticks])
