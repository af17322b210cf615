"""Time and memory of `evenhand features`, start to exit, on a synthetic 480p WebM as a browser writes it."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from benchmarks.harness import Result, lower_is_better, tell
from benchmarks.recordings import gaze, voices
from engine.recordings import extract

SECONDS = 120
LONG_COPIES = 10
MEGABYTE = 1_000_000
OURS = [sys.executable, "-c", "from evenhand.cli import main; main()", "features", "--json"]
PLAIN = [sys.executable, "-m", "benchmarks.recordings.plain"]


@dataclass(frozen=True)
class Cost:
    """`megabytes` is the peak of the resident memory of a process and its children, added up."""

    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


def run() -> Iterator[Result]:
    extract.fetch_recogniser()
    extract.fetch_face_models()
    with tempfile.TemporaryDirectory() as name:
        short, long = write(Path(name))
        ours, plain = measure([*OURS, str(short)]), measure([*PLAIN, str(short)])
        if reasons := json.loads(ours.output)["reasons"]:
            raise RuntimeError(f"Not every feature was measured: {reasons}")
        yield lower_is_better("two_minutes", ours.seconds, SECONDS / 10, "s")
        # The baseline runs on one thread, so the two are compared in CPU time.
        yield lower_is_better("two_minutes_cpu", ours.cpu_seconds, plain.cpu_seconds, "CPU s", target=2)
        yield lower_is_better("memory", ours.megabytes, 600, "MB, all processes")
        tell(f"The plain pipeline took {plain.megabytes:.0f} MB")
        longer = measure([*OURS, str(long)])
        yield lower_is_better("memory_twenty_minutes", longer.megabytes, 600, "MB, all processes")
        yield lower_is_better("memory_growth", longer.megabytes / ours.megabytes, 1.1, "20 minutes over 2")


def write(folder: Path) -> tuple[Path, Path]:
    """Two minutes of a drawn face with a synthetic voice, and the same ten times over."""
    tell("Making the recordings")
    gaze.picture_track(picture := folder / "picture.webm", SECONDS)
    spoken = voices.speak(voices.PHRASES * 2, "en-us", 165, (0.2, 1.2), seed=0)
    samples = voices.with_noise(spoken.samples[: SECONDS * voices.RATE], 30, seed=0)
    with av.open(sound := folder / "sound.webm", "w") as container:
        container.mux(list(voices.add_track(container, samples, "libopus", 48_000)))
    paths = folder / "short.webm", folder / "long.webm"
    for path, copies in zip(paths, (1, LONG_COPIES), strict=True):
        _join([picture, sound], path, copies)
    return paths


def _join(sources: list[Path], target: Path, copies: int) -> None:
    with av.open(target, "w", options={"live": "1"}) as output:
        tracks = []
        for source in sources:
            with av.open(source) as container:
                tracks.append(output.add_stream_from_template(container.streams[0]))
        for copy in range(copies):
            timed = []
            for source, track in zip(sources, tracks, strict=True):
                with av.open(source) as container:
                    for packet in container.demux():
                        # Both are in milliseconds.
                        if packet.pts is not None and 0 <= packet.pts < SECONDS * 1000 - 20:
                            packet.pts = packet.dts = at = packet.pts + copy * SECONDS * 1000
                            packet.stream = track
                            timed.append((at, packet))
            output.mux([packet for _, packet in sorted(timed, key=lambda pair: pair[0])])


def measure(command: list[str]) -> Cost:
    peak, start, before = 0, time.perf_counter(), os.times()
    with tempfile.TemporaryFile("w+") as output, subprocess.Popen(command, stdout=output) as process:
        while process.poll() is None:
            peak = max(peak, _resident(process.pid))
            time.sleep(0.02)
        seconds, spent = time.perf_counter() - start, np.subtract(os.times(), before)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        return Cost(seconds, float(spent[2] + spent[3]), peak / MEGABYTE, output.read())


def _resident(pid: int | str) -> int:
    """Read from Linux's /proc. Shared libraries count once for each process."""
    with suppress(OSError):
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return pages * os.sysconf("SC_PAGE_SIZE") + sum(map(_resident, children))
    return 0
