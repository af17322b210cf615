"""Gaze events on scripted video, all of it synthetic, beside the plain way of finding them."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks.harness import Result, higher_is_better, lower_is_better, tell
from benchmarks.recordings import plain, scripted_video
from benchmarks.recordings.portraits import Drawn, Filmed, Portrait
from engine.recordings.gaze.networks import Networks
from engine.recordings.gaze.tracking import Tracker
from engine.recordings.results import Gaze, GazeEvent

# The floors and other constants were set on seeds under 100.
HELD_OUT_SEEDS = range(1000, 1005)
SECONDS = 30
LEAST_OVERLAP = 0.5


def picture_track(path: Path, seconds: float = 120) -> list[GazeEvent]:
    """Write a 480p WebM of a drawn speaker, with no sound, and give its events."""
    return scripted_video.write(path, Drawn(HELD_OUT_SEEDS[0]), HELD_OUT_SEEDS[0], seconds)


def ours(path: Path) -> Gaze:
    tracker = Tracker()
    for seconds, frame in plain.frames(path):
        tracker.add(seconds, frame)
    return tracker.finish()


METHODS = {"ours": ours, "plain": plain.watch}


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
    spent = np.zeros(len(METHODS))
    for name, cast in casts.items():
        # Only CPU time is taken here, so two videos can be made and read at once.
        with ProcessPoolExecutor(2, get_context("spawn")) as pool:
            totals = sum(pool.map(_trial, cast, HELD_OUT_SEEDS), np.zeros((len(METHODS), 4)))
        spent += totals[:, 3]
        for method, (right, claimed, wanted, _) in zip(METHODS, totals.astype(int), strict=True):
            tell(f"Gaze, {name} face, {method}: {right} of {wanted} found, {claimed - right} false")
        right, claimed, wanted, _ = totals[0].tolist()
        yield higher_is_better(f"gaze_f1_{name}_face", 2 * right / (claimed + wanted), 0.9, "F1, synthetic")
    our_cpu, plain_cpu = (spent * 120 / (SECONDS * len(HELD_OUT_SEEDS) * len(casts))).tolist()
    yield lower_is_better("gaze_cpu_two_minutes", our_cpu, plain_cpu, "CPU s, with decoding")


def _trial(portrait: Portrait, seed: int) -> np.ndarray:
    """For each method: the events that it got right, claimed and should have found, and its CPU time."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        scripted = scripted_video.write(path := Path(folder, "scripted.webm"), portrait, seed, SECONDS)
        for method in METHODS.values():
            start = time.process_time()
            found = method(path).events
            rows.append([matches(found, scripted), len(found), len(scripted), time.process_time() - start])
    return np.array(rows)
