"""From a recording's sound to its words and pauses. Runs in a confined child."""

import tempfile
from collections.abc import Callable
from dataclasses import asdict
from itertools import islice, pairwise
from pathlib import Path
from statistics import fmean
from typing import IO, Any

from engine.recordings import decoding, pieces, voicing
from engine.recordings.recogniser import Recogniser
from engine.recordings.results import Span, Speech
from engine.recordings.sound import TICKS_A_SECOND, Sound
from engine.recordings.words import Word

# A step of the decoder costs much the same for one piece as for many, but each piece takes some 30 MB.
BATCH = 4
# In decibels. Below it, quiet syllables sink into the background and would count as pauses.
LEAST_SIGNAL_TO_NOISE = 8
_LEAST_CONFIDENCE, _FAIR_CONFIDENCE = 0.15, 0.65
_LEAST_ENGLISH = 0.2
_SLACK_SECONDS = 0.5

NO_SPEECH = "No speech was found in the sound."
NOT_RECOGNISED = "No words could be made out in the sound."
NOT_ENGLISH = "The speech was not recognised as English. Type its transcript to have it counted."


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
    reason = _doubt(words, recogniser)
    spoken = [Span(*(tick / TICKS_A_SECOND for tick in run)) for run in voicing.runs(voiced.speaking)]
    if not reason:
        # A cough or a door, before the first word or after the last, is not part of the answer.
        first, last = words[0].start - _SLACK_SECONDS, words[-1].end + _SLACK_SECONDS
        spoken = [run for run in spoken if run.end > first and run.start < last] or spoken
    noisy = voiced.signal_to_noise < LEAST_SIGNAL_TO_NOISE
    return Speech(
        words=() if reason else tuple(words),
        span=Span(spoken[0].start, spoken[-1].end),
        pauses=() if noisy else tuple(Span(before.end, after.start) for before, after in pairwise(spoken)),
        reason=reason,
        quality={"signal_to_noise": round(voiced.signal_to_noise, 1)},
        noisy=noisy,
    )


def _doubt(words: list[Word], recogniser: Recogniser) -> str:
    """Why the words are not to be believed. Whisper writes something down for any sound."""
    scores = [word.confidence or 0 for word in words if not word.is_filler]
    if not scores or fmean(scores) < _LEAST_CONFIDENCE:
        return NOT_RECOGNISED
    # Either sign alone would also turn away English in a strong accent.
    return NOT_ENGLISH if fmean(scores) < _FAIR_CONFIDENCE and recogniser.english() < _LEAST_ENGLISH else ""
