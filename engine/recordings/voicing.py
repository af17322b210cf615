"""Find when someone speaks. A detector tells speech from other sound; loudness places its edges to 10 ms."""

from dataclasses import dataclass

import numpy as np
from faster_whisper.vad import get_vad_model
from numpy.lib.stride_tricks import sliding_window_view

from engine.recordings.sound import TICK, Sound

# In ticks.
SHORTEST_PAUSE = 15
_SHORTEST_SOUND = 4
_SHORTEST_SPEECH = 20
# The detector is late at a word's start, and deaf to some last consonants.
_REACH = 12
# Speaker and room change, so each stretch is judged against its surroundings.
_STRETCH, _SURROUNDINGS = 200, 1000

_SURE, _POSSIBLE = 0.6, 0.25
# In decibels: silence lies within the first of the background, or the second below loud speech.
_ABOVE_BACKGROUND, _BELOW_SPEECH = 6, 36
_DIGITAL_SILENCE = -90

_STEP = 512
_BLOCK, _WARM_UP = 1000 * _STEP, 60 * _STEP
_WINDOW = np.hanning(258)[1:-1].astype(np.float32)
# From 190 Hz, above mains hum and rumble.
_LOWEST_BIN = 3


@dataclass(frozen=True, eq=False)
class Voicing:
    """One value a tick. `speaking` is False in pauses alone; `audible` also in the shorter silences."""

    levels: np.ndarray
    detected: np.ndarray
    audible: np.ndarray
    speaking: np.ndarray
    signal_to_noise: float


def find(sound: Sound) -> Voicing | None:
    """None if nobody speaks."""
    if sound.ticks < _SHORTEST_SPEECH:
        return None
    levels, chances = _levels(sound), _chances(sound)
    detected = np.zeros(sound.ticks, bool)
    for start, end in runs(chances > _POSSIBLE):
        detected[start:end] = chances[start:end].max() > _SURE
    if not detected.any():
        return None
    loud, background = _surroundings(levels, detected)
    threshold = np.clip(background + _ABOVE_BACKGROUND, loud - _BELOW_SPEECH, loud - 12)
    audible = (levels > threshold) & widened(detected, _REACH)
    speaking = audible.copy()
    for start, end in runs(audible):
        speaking[start:end] = end - start >= _SHORTEST_SOUND
    for start, end in runs(~speaking):
        speaking[start:end] = end - start < SHORTEST_PAUSE and start > 0 and end < sound.ticks
    for start, end in runs(speaking):
        speaking[start:end] = detected[start:end].any()
    if speaking.sum() < _SHORTEST_SPEECH:
        return None
    return Voicing(
        levels, detected, audible & speaking, speaking, float(np.median((loud - background)[speaking]))
    )


def runs(mask: np.ndarray) -> list[list[int]]:
    """The start and end of each run of True."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2).tolist()


def widened(mask: np.ndarray, ticks: int) -> np.ndarray:
    return sliding_window_view(np.pad(mask, ticks), 2 * ticks + 1).any(axis=1)


def _levels(sound: Sound) -> np.ndarray:
    """Each tick's power, in decibels."""
    powers, margin = [], (len(_WINDOW) - TICK) // 2
    for start in range(0, sound.length, _BLOCK):
        windows = sliding_window_view(sound.read(start - margin, start + _BLOCK + margin), len(_WINDOW))[
            ::TICK
        ]
        spectra = np.fft.rfft((windows - windows.mean(axis=1, keepdims=True)) * _WINDOW)[:, _LOWEST_BIN:]
        powers.append((np.abs(spectra) ** 2).sum(axis=1) * 2 / (len(_WINDOW) * (_WINDOW**2).sum()))
    return 10 * np.log10(np.concatenate(powers)[: sound.ticks] + 1e-10)


def _chances(sound: Sound) -> np.ndarray:
    """Silero's probability of speech at each tick. It starts afresh in each block, a little ahead of it."""
    detector = get_vad_model()
    steps = [
        detector(sound.read(start - _WARM_UP, start + _BLOCK)).ravel()[_WARM_UP // _STEP :]
        for start in range(0, sound.length, _BLOCK)
    ]
    return np.concatenate(steps)[np.arange(sound.ticks) * TICK // _STEP]


def _surroundings(levels: np.ndarray, detected: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """At each tick, the level of loud speech and of the background nearby."""
    loud, background = np.zeros_like(levels), np.zeros_like(levels)
    for start in range(0, len(levels), _STRETCH):
        near = slice(max(start - _SURROUNDINGS, 0), start + _STRETCH + _SURROUNDINGS)
        around, speech = levels[near], detected[near]
        if not speech.any():
            continue
        # A muted microphone, or an edit, says nothing of the room in which the words were spoken.
        live = around > _DIGITAL_SILENCE
        floor = np.quantile(around[speech], 0.05)
        if (between := around[live & ~speech]).size >= 2 * SHORTEST_PAUSE:
            floor = min(np.median(between), np.quantile(around[speech], 0.15))
        loud[start : start + _STRETCH] = np.quantile(around[speech], 0.9)
        background[start : start + _STRETCH] = floor
    return loud, background
