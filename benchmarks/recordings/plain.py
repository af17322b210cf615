"""The baseline: faster-whisper as it comes, prompted with fillers on pieces cut at Silero's pauses.

It has our converted model, and decodes greedily, as we do. `python -m benchmarks.recordings.plain FILE` also
finds gaze events the plain way.
"""

import os
import sys
from itertools import pairwise
from pathlib import Path

import av
import numpy as np

from engine.recordings import whisper_files
from engine.recordings.results import Span, Speech
from engine.recordings.words import Word

RATE = 16_000
PROMPT = "Um, so, uh, I was, um, thinking that, uh, we could, er, try it. Hmm, ah, well."
LONGEST_PIECE = 20


def listen(path: Path) -> Speech:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from faster_whisper import WhisperModel
    from faster_whisper.vad import VadOptions, get_speech_timestamps

    resampler = av.AudioResampler("flt", "mono", RATE)
    with av.open(path) as container:
        frames = (each for frame in container.decode(audio=0) for each in resampler.resample(frame))
        samples = np.concatenate([frame.to_ndarray()[0] for frame in frames])
    options = VadOptions(min_silence_duration_ms=150, speech_pad_ms=0, max_speech_duration_s=LONGEST_PIECE)
    spoken = [Span(run["start"] / RATE, run["end"] / RATE) for run in get_speech_timestamps(samples, options)]
    pieces = spoken[:1]
    for run in spoken[1:]:
        if run.end - pieces[-1].start <= LONGEST_PIECE:
            pieces[-1] = Span(pieces[-1].start, run.end)
        else:
            pieces.append(run)
    model = WhisperModel(str(whisper_files.fetch()), "cpu", compute_type="int8", cpu_threads=1)
    words = []
    for piece in pieces:
        start = max(piece.start - 0.2, 0)
        part = samples[int(start * RATE) : int((piece.end + 0.2) * RATE)]
        segments, _ = model.transcribe(
            part, "en", beam_size=1, temperature=0, initial_prompt=PROMPT, word_timestamps=True
        )
        words += [
            Word(word.word.strip(), start + word.start, start + word.end, word.probability)
            for segment in segments
            for word in segment.words
        ]
    pauses = tuple(Span(before.end, after.start) for before, after in pairwise(spoken))
    return Speech(tuple(words), Span(spoken[0].start, spoken[-1].end), pauses)


if __name__ == "__main__":
    from benchmarks.recordings.gaze import plain

    print(len(listen(Path(sys.argv[1])).words), len(plain(Path(sys.argv[1])).events))
