"""A recording's sound as 16 kHz mono, kept in a nameless file so that memory does not grow with length."""

from collections.abc import Iterator
from itertools import groupby
from typing import IO

import av
import numpy as np
from av.container import InputContainer

from engine.errors import BadInput
from engine.recordings import decoding
from engine.recordings.limits import MAX_SECONDS, TOO_LONG

RATE = 16_000
# Sound is measured in ticks of 10 ms.
TICK = 160
TICKS_A_SECOND = RATE // TICK
# Timestamps jitter by less than this.
_GAP_SECONDS = 0.1
_BLOCK = 5 * RATE


class Sound:
    """Samples on the player's clock, scaled so that the louder parts have one level in every recording."""

    def __init__(self, container: InputContainer, store: IO[bytes]) -> None:
        self.store, self.length = store, 0
        peaks = []
        for block in _blocks(container):
            self.length += len(block)
            if self.length > (MAX_SECONDS + 5) * RATE:
                raise BadInput(TOO_LONG)
            store.write(block.astype(np.float16).tobytes())
            peaks += [np.ptp(block[at : at + RATE]) / 2 for at in range(0, len(block), RATE)]
        heard = [peak for peak in peaks if peak > 1e-4]
        self.gain = min(0.5 / float(np.quantile(heard, 0.9)), 100) if heard else 1.0

    @property
    def ticks(self) -> int:
        return self.length // TICK

    def read(self, start: int, end: int) -> np.ndarray:
        """Samples outside the recording are zero."""
        before = max(-start, 0)
        self.store.seek(2 * (start + before))
        found = np.frombuffer(self.store.read(2 * (end - start - before)), np.float16).astype(np.float32)
        return np.pad(found * self.gain, (before, end - start - before - len(found)))


def _blocks(container: InputContainer) -> Iterator[np.ndarray]:
    parts, size = [], 0
    for part in _stereo(container):
        parts.append(part)
        if (size := size + part.shape[1]) >= _BLOCK:
            yield _mono(parts)
            parts, size = [], 0
    if size:
        yield _mono(parts)


def _mono(parts: list[np.ndarray]) -> np.ndarray:
    left, right = np.nan_to_num(np.concatenate(parts, axis=1)).clip(-4, 4)
    middle, side = (left + right) / 2, (left - right) / 2
    # A miswired microphone gives two opposite channels, whose mean is silence.
    return side if side.var() > 10 * middle.var() else middle


def _stereo(container: InputContainer) -> Iterator[np.ndarray]:
    """Time for which a track holds nothing, as when a microphone was muted, is silence."""
    track = decoding.sound_of(container)
    assert track
    clock = decoding.origin(container)
    frames = decoding.frames(container, track)
    # A browser's track can change its form when a headset is plugged in.
    for _, alike in groupby(frames, lambda frame: (frame.rate, frame.format.name, frame.layout.name)):
        resampler = av.AudioResampler("fltp", "stereo", RATE)
        for frame in alike:
            if frame.pts is not None and (gap := frame.time - clock) > _GAP_SECONDS:
                clock += gap
                missing = round(gap * RATE)
                for at in range(0, missing, _BLOCK):
                    yield np.zeros((2, min(_BLOCK, missing - at)), np.float32)
            clock += frame.samples / frame.rate
            frame.pts = None
            yield from (each.to_ndarray() for each in resampler.resample(frame))
        yield from (each.to_ndarray() for each in resampler.resample(None))
