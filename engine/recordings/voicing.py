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

_SURE, _LIKELY, _POSSIBLE = 0.6, 0.5, 0.25
# In decibels below loud speech: sound above the first is never silence, and below the second always.
_PLAIN, _FAINT = 10, 33
# Between those, sound must stand out from the background: its bands' mean squared excess, in deviations.
_STANDS_OUT = 1.6
_DIGITAL_SILENCE = -90
# With less headroom than this, noise covers the faint end of each word: so many ticks for each decibel.
_CLEAR, _TAIL = 24, 0.5

_STEP = 512
_BLOCK, _WARM_UP = 1000 * _STEP, 60 * _STEP
_WINDOW = np.hanning(258)[1:-1].astype(np.float32)
# Each band's first bin of 62.5 Hz. The lowest is above mains hum and rumble.
_BANDS = (2, 6, 10, 15, 21, 28, 37, 48, 64, 88)


@dataclass(frozen=True, eq=False)
class Voicing:
    """One value a tick. `detected` is the detector's generous view. `speaking` is False in every pause."""

    levels: np.ndarray
    detected: np.ndarray
    speaking: np.ndarray
    signal_to_noise: float


def find(sound: Sound) -> Voicing | None:
    """None if nobody speaks."""
    if sound.ticks < _SHORTEST_SPEECH:
        return None
    powers, chances = _powers(sound), _chances(sound)
    levels = _decibels(powers.sum(axis=1))
    detected = np.zeros(sound.ticks, bool)
    for start, end in runs(chances > _POSSIBLE):
        detected[start:end] = chances[start:end].max() > _SURE
    speaking, headroom = _audible(powers, levels, detected)
    speaking &= widened(detected, _REACH)
    for start, end in runs(speaking):
        speaking[start:end] = end - start >= _SHORTEST_SOUND
    hidden = np.maximum(_CLEAR - headroom, 0)
    for _, end in runs(speaking):
        tail = slice(end, end + round(_TAIL * hidden[end - 1]))
        speaking[tail] |= levels[tail] > _DIGITAL_SILENCE
    for start, end in runs(~speaking):
        speaking[start:end] = end - start < SHORTEST_PAUSE and start > 0 and end < sound.ticks
    # A breath or a click on its own.
    for start, end in runs(speaking):
        speaking[start:end] = chances[start:end].max() > _LIKELY
    if speaking.sum() < _SHORTEST_SPEECH:
        return None
    return Voicing(levels, detected, speaking, float(np.median(headroom[speaking])))


def runs(mask: np.ndarray) -> list[list[int]]:
    """The start and end of each run of True."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2).tolist()


def widened(mask: np.ndarray, ticks: int) -> np.ndarray:
    return sliding_window_view(np.pad(mask, ticks), 2 * ticks + 1).max(axis=1)


def _decibels(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(power + 1e-10)


def _powers(sound: Sound) -> np.ndarray:
    """A row for each tick, a column for each band."""
    powers, margin = [], (len(_WINDOW) - TICK) // 2
    for start in range(0, sound.length, _BLOCK):
        samples = sound.read(start - margin, start + _BLOCK + margin)
        windows = sliding_window_view(samples, len(_WINDOW))[::TICK]
        spectra = np.fft.rfft((windows - windows.mean(axis=1, keepdims=True)) * _WINDOW)
        powers.append(np.add.reduceat(np.abs(spectra) ** 2, _BANDS, axis=1))
    return np.concatenate(powers)[: sound.ticks] * 2 / (len(_WINDOW) * (_WINDOW**2).sum())


def _chances(sound: Sound) -> np.ndarray:
    """Silero's probability of speech at each tick. It starts afresh in each block, a little ahead of it."""
    detector = get_vad_model()
    steps = [
        detector(sound.read(start - _WARM_UP, start + _BLOCK)).ravel()[_WARM_UP // _STEP :]
        for start in range(0, sound.length, _BLOCK)
    ]
    return np.concatenate(steps)[np.arange(sound.ticks) * TICK // _STEP]


def _audible(powers: np.ndarray, levels: np.ndarray, detected: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """At each tick, whether it rises above the background, and how far the loud speech nearby does."""
    steadied = sliding_window_view(np.pad(powers, ((1, 1), (0, 0)), "edge"), 3, axis=0).mean(axis=2)
    audible, headroom = np.zeros_like(detected), np.zeros_like(levels)
    for start in range(0, len(levels), _STRETCH):
        here = slice(start, start + _STRETCH)
        near = slice(max(start - _SURROUNDINGS, 0), here.stop + _SURROUNDINGS)
        if not detected[near].any():
            continue
        loud = np.quantile(levels[near][detected[near]], 0.9)
        quiet = _background(levels[near], detected[near])
        bands = _decibels(steadied[near][quiet])
        middle = np.median(bands, axis=0)
        spread = np.clip(1.4826 * np.median(np.abs(bands - middle), axis=0), 1, 4)
        excess = (np.maximum(_decibels(steadied[here]) - middle, 0) / spread) ** 2
        stands_out = (excess.mean(axis=1) > _STANDS_OUT) | (levels[here] > loud - _PLAIN)
        room = np.median(powers[near][quiet].sum(axis=1))
        audible[here] = stands_out & (powers[here].sum(axis=1) > room + 10 ** ((loud - _FAINT) / 10))
        headroom[here] = loud - _decibels(room)
    return audible, headroom


def _background(levels: np.ndarray, detected: np.ndarray) -> np.ndarray:
    """The ticks that show the room in which the words were spoken, as a muted or edited part does not."""
    gaps = detected & (levels <= np.quantile(levels[detected], 0.1))
    between = ~detected & (levels > _DIGITAL_SILENCE)
    # What lies between the words may be louder than the gaps within them: music, or a noisy start.
    if between.sum() >= 2 * SHORTEST_PAUSE and np.median(levels[between]) < np.median(levels[gaps]) + 4:
        return between
    return gaps
