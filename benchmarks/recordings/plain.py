"""The baseline: faster-whisper as it comes, prompted with fillers on pieces cut at Silero's pauses.

It has our converted model, and decodes greedily, as we do. Gaze is read as MediaPipe reads it, with our
networks, picture conversion and rule for events. `python -m benchmarks.recordings.plain FILE` does both.
"""

import os
import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from engine.recordings import whisper_files
from engine.recordings.gaze import events, faces
from engine.recordings.gaze.networks import Networks, Square
from engine.recordings.gaze.tracking import as_shown
from engine.recordings.results import Gaze, Span, Speech
from engine.recordings.words import Word

RATE = 16_000
PROMPT = "Um, so, uh, I was, um, thinking that, uh, we could, er, try it. Hmm, ah, well."
LONGEST_PIECE = 20
READINGS_A_SECOND = 10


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


def frames(path: Path) -> Iterator[tuple[float, av.VideoFrame]]:
    with av.open(path) as container:
        container.streams.video[0].codec_context.thread_count = 1
        yield from ((frame.time or 0, frame) for frame in container.decode(video=0))


def watch(path: Path) -> Gaze:
    """Mesh and both irises at a fixed rate. The detector runs only when the mesh has lost the face."""
    networks, converter, times, readings = Networks(), VideoReformatter(), [0.0], []
    mesh = None
    for seconds, frame in frames(path):
        if seconds >= times[-1] - events.ROUNDING:
            picture = as_shown(frame, converter)
            mesh = networks.mesh(picture, mesh.square) if mesh else None
            if not mesh:
                found = networks.detect(picture, Square(complex(*picture.size) / 2, max(picture.size)))
                mesh = networks.mesh(picture, found[0]) if found else None
            readings.append(faces.measure(networks, picture, mesh)[0] if mesh else faces.NOTHING)
            times.append(len(readings) / READINGS_A_SECOND)
    if all(reading is faces.NOTHING for reading in readings):
        return Gaze.unmeasured("No face was found.")
    return Gaze(events.find_events(np.array(times), np.array(readings)))


if __name__ == "__main__":
    print(len(listen(Path(sys.argv[1])).words), len(watch(Path(sys.argv[1])).events))
