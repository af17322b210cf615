"""From a recording's sound to its words and pauses. Runs in a confined child."""

import tempfile
from collections.abc import Callable
from dataclasses import asdict
from itertools import islice, pairwise
from pathlib import Path
from typing import IO, Any

from engine.recordings import decoding, pieces, voicing
from engine.recordings.recogniser import Recogniser
from engine.recordings.results import Span, Speech
from engine.recordings.sound import TICKS_A_SECOND, Sound
from engine.recordings.words import Word

BATCH = 4
# In decibels. Below it, quiet syllables sink into the background and would count as pauses.
LEAST_SIGNAL_TO_NOISE = 8

NO_SPEECH = "No speech was found in the sound."
NOT_RECOGNISED = "No words could be made out in the sound."
TOO_NOISY = "The background is nearly as loud as the speech, so silences cannot be told from it."


def listen(file: IO[bytes], progress: Callable[[float], None], format: str, model: str) -> dict[str, Any]:
    with tempfile.TemporaryFile() as store:
        with decoding.reading(file, format) as container:
            sound = Sound(container, store)
        progress(0.05)
        return asdict(_speech(sound, Path(model), progress))


def _speech(sound: Sound, model: Path, progress: Callable[[float], None]) -> Speech:
    voiced = voicing.find(sound)
    if voiced is None:
        return Speech(reason=NO_SPEECH)
    recogniser, waiting = Recogniser(model), pieces.cut(sound, voiced)
    words: list[Word] = []
    while batch := list(islice(waiting, BATCH)):
        words += recogniser.hear(batch)
        progress(0.1 + 0.9 * batch[-1].ticks[-1] / sound.ticks)
    spoken = [[tick / TICKS_A_SECOND for tick in run] for run in voicing.runs(voiced.speaking)]
    span = Span(spoken[0][0], spoken[-1][1])
    quality = {"signal_to_noise": round(voiced.signal_to_noise, 1)}
    if voiced.signal_to_noise < LEAST_SIGNAL_TO_NOISE:
        return Speech(tuple(words), span, (), TOO_NOISY, quality)
    pauses = tuple(Span(before[1], after[0]) for before, after in pairwise(spoken))
    return Speech(tuple(words), span, pauses, "" if words else NOT_RECOGNISED, quality)
