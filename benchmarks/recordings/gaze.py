"""Gaze events on scripted video, all of it synthetic, beside the plain way of finding them."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import av
import numpy as np

from benchmarks.harness import Result, higher_is_better, lower_is_better, tell
from benchmarks.recordings import scripted_video
from benchmarks.recordings.portraits import Drawn, Filmed, Portrait
from engine.recordings.gaze import events, faces
from engine.recordings.gaze.networks import Networks, Square
from engine.recordings.gaze.tracking import Tracker
from engine.recordings.results import Gaze, GazeEvent

# The floors and other constants were set on seeds under 100.
HELD_OUT_SEEDS = range(1000, 1005)
SECONDS = 30
LEAST_OVERLAP = 0.5
PLAIN_RATE = 10


def picture_track(path: Path, seconds: float = 120) -> list[GazeEvent]:
    """Write a 480p WebM of a drawn speaker, with no sound, and give its events."""
    return scripted_video.write(path, Drawn(HELD_OUT_SEEDS[0]), HELD_OUT_SEEDS[0], seconds)


def _frames(path: Path) -> Iterator[tuple[float, av.VideoFrame]]:
    with av.open(path) as container:
        yield from ((frame.time or 0, frame) for frame in container.decode(video=0))


def ours(path: Path) -> Gaze:
    tracker = Tracker()
    for seconds, frame in _frames(path):
        tracker.add(seconds, frame)
    return tracker.finish()


def plain(path: Path) -> Gaze:
    """The baseline: detector, mesh and irises on ten frames a second, then the same rule for events."""
    networks, times, readings = Networks(), [0.0], []
    for seconds, frame in _frames(path):
        if seconds >= times[-1] - events.ROUNDING:
            picture = frame.to_image()
            found = networks.detect(picture, Square(complex(*picture.size) / 2, max(picture.size)))
            mesh = networks.mesh(picture, found[0]) if found else None
            readings.append(faces.read(networks, picture, mesh).reading if mesh else faces.NOTHING)
            times.append(len(readings) / PLAIN_RATE)
    if all(reading is faces.NOTHING for reading in readings):
        return Gaze.unmeasured("No face was found.")
    return Gaze(events.find_events(np.array(times), np.array(readings)))


def matches(found: Sequence[GazeEvent], scripted: Sequence[GazeEvent]) -> int:
    """Scripted events found with their direction, overlapping by over half of the two's joint time."""
    return sum(any(_same(one, other) for one in found) for other in scripted)


def _same(one: GazeEvent, other: GazeEvent) -> bool:
    shared = min(one.end, other.end) - max(one.start, other.start)
    joint = max(one.end, other.end) - min(one.start, other.start)
    return one.direction == other.direction and shared > LEAST_OVERLAP * joint


def run(data: Path) -> Iterator[Result]:
    clip = data / "recordings/head_turns.gif"
    casts: dict[str, list[Portrait]] = {"drawn": [Drawn(seed) for seed in HELD_OUT_SEEDS]}
    if clip.exists():
        casts["warped"] = [Filmed(clip)] * len(HELD_OUT_SEEDS)
    else:
        tell(f"Left out the warped face: there is no {clip}")
    Networks()  # A first download is not timed.
    spent = {ours: 0.0, plain: 0.0}
    for name, cast in casts.items():
        tallies = {method: np.zeros(3, int) for method in spent}
        for seed, portrait in zip(HELD_OUT_SEEDS, cast, strict=True):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "scripted.webm")
                scripted = scripted_video.write(path, portrait, seed, SECONDS)
                for method in spent:
                    start = time.process_time()
                    found = method(path).events
                    spent[method] += time.process_time() - start
                    tallies[method] += matches(found, scripted), len(found), len(scripted)
        for method, (right, claimed, wanted) in tallies.items():
            tell(f"Gaze, {name} face, {method.__name__}: {right} of {wanted} found, {claimed - right} false")
        right, claimed, wanted = tallies[ours]
        yield higher_is_better(
            f"gaze_f1_{name}_face", float(2 * right / (claimed + wanted)), 0.9, "F1, synthetic"
        )
    share = 120 / (SECONDS * len(HELD_OUT_SEEDS) * len(casts))
    yield lower_is_better(
        "gaze_cpu_two_minutes", spent[ours] * share, spent[plain] * share, "CPU s, with decoding"
    )
