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
# In decibels, below any speech.
_PAUSE_LOUDNESS = -100


@dataclass(frozen=True, eq=False)
class Piece:
    """`ticks` has the place in the recording of each of the piece's own ticks."""

    ticks: np.ndarray
    samples: np.ndarray
    speaking: np.ndarray
    loudness: np.ndarray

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

    def halves(self) -> list[Piece]:
        third = len(self.ticks) // 3
        at = _lull(self.loudness, third, len(self.ticks) - third)
        return [
            Piece(self.ticks[a:b], self.samples[a * TICK : b * TICK], self.speaking[a:b], self.loudness[a:b])
            for a, b in ((0, at), (at, len(self.ticks)))
        ]


def cut(sound: Sound, voicing: Voicing) -> Iterator[Piece]:
    kept = np.flatnonzero(widened(voicing.speaking, _MARGIN) | voicing.detected)
    loudness = np.where(voicing.speaking, voicing.levels, _PAUSE_LOUDNESS)
    while size := len(kept):
        if size > LONGEST:
            size = _lull(loudness[kept[: 2 * LONGEST]], _SHORTEST, min(LONGEST, size - _SHORTEST_LAST))
        ticks, kept = kept[:size], kept[size:]
        parts = np.split(ticks, np.flatnonzero(np.diff(ticks) > 1) + 1)
        samples = np.concatenate(
            [sound.read(int(part[0]) * TICK, int(part[-1] + 1) * TICK) for part in parts]
        )
        yield Piece(ticks, samples, voicing.speaking[ticks], loudness[ticks])


def _lull(loudness: np.ndarray, start: int, end: int) -> int:
    """The middle of the quietest half second between two ticks. Of much alike ones, the last."""
    window = np.hanning(2 * _MARGIN)
    around = np.convolve(loudness, window / window.sum(), "same")[start:end]
    return start + int(np.argmin(around - 0.005 * np.arange(len(around))))
