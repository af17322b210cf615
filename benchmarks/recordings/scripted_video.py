"""Video of a face that follows a seeded script, with the gaze events that the script holds."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import cycle
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer
from PIL import Image

from benchmarks.recordings.portraits import SIDE, Portrait, Pose
from engine.recordings.gaze.events import LEAST_SECONDS
from engine.recordings.results import GazeEvent

RATE = 30
SIZE = (854, 480)
# Each kind's feature, its directions, the range of its size, and the seconds that it takes to get there.
KINDS = {
    "eyes_x": ("gaze_horizontal", ("left", "right"), (0.13, 0.24), 0.04),
    "head_x": ("gaze_horizontal", ("left", "right"), (20, 40), 0.2),
    "eyes_y": ("gaze_vertical", ("up", "down"), (0.09, 0.14), 0.04),
    "head_y": ("gaze_vertical", ("up", "down"), (16, 26), 0.2),
    "zoom": ("gaze_optical", ("away", "towards"), (0.13, 0.28), 0.3),
}


@dataclass(frozen=True)
class Move:
    """`kind` is a field of Pose, `zoom` (the log of size) or `shift` (pixels). Its times are at half way."""

    kind: str
    start: float
    end: float
    size: float
    ramp: float = 0.04

    def at(self, seconds: float) -> float:
        share = np.clip(min(seconds - self.start, self.end - seconds) / self.ramp + 0.5, 0, 1)
        # In a few steps, so that few poses need drawing.
        return self.size * round(share * 4) / 4 if self.kind in Pose.__annotations__ else self.size * share


def script(seed: int, seconds: float) -> list[Move]:
    """A move every four seconds or so, with what must not count: blinks, quick glances and shifts."""
    chance, moves, now = np.random.default_rng(seed), [], 1.5
    for kind in cycle(chance.permutation([*KINDS, "glance", "shift"])):
        if now > seconds - 3:
            break
        sign = chance.choice([-1, 1])
        if kind == "glance":
            moves.append(Move("eyes_x", now, now + chance.uniform(0.1, 0.2), 0.2 * sign))
        elif kind == "shift":
            moves.append(Move("shift", now, now + 1.5, 60 * int(sign), 0.5))
        else:
            *_, sizes, ramp = KINDS[kind]
            moves.append(
                Move(kind, now, now + ramp + chance.uniform(0.4, 1.6), sign * chance.uniform(*sizes), ramp)
            )
        now = moves[-1].end + chance.uniform(1.5, 4)
    blinks = np.arange(1, seconds - 2, 4) + chance.uniform(0, 2, len(np.arange(1, seconds - 2, 4)))
    return moves + [Move("shut", start, start + chance.uniform(0.1, 0.35), 1, 0.08) for start in blinks]


def events_of(moves: Sequence[Move]) -> list[GazeEvent]:
    return [
        GazeEvent(KINDS[move.kind][0], move.start, move.end, KINDS[move.kind][1][int(move.size > 0)])
        for move in moves
        if move.kind in KINDS and move.end - move.start >= LEAST_SECONDS
    ]


def pictures(
    portrait: Portrait,
    moves: Sequence[Move],
    times: Iterable[float],
    size: tuple[int, int] = SIZE,
    scale: float = 1,
) -> Iterator[tuple[float, Image.Image]]:
    """The speaker talks, sways and tilts throughout, so that no two frames are alike."""
    posed = lru_cache(64)(portrait)
    for seconds in times:
        now = dict.fromkeys(["zoom", "shift"], 0.0)
        for move in moves:
            if move.start - move.ramp < seconds < move.end + move.ramp:
                now[move.kind] = move.at(seconds)
        sway = np.sin(seconds * np.array([0.9, 1.3, 0.5, 0.7]))
        zoom = scale * np.exp(now.pop("zoom") + 0.012 * sway[2])
        middle = complex(size[0] / 2 + now.pop("shift") + 9 * sway[0], size[1] / 2 + 4 * sway[1])
        step = np.exp(0.05j * sway[3]) / zoom
        reach = round(SIDE * zoom * 0.53)
        left, top = round(middle.real) - reach, round(middle.imag) - reach
        corner = complex(SIDE, SIDE) / 2 + (complex(left, top) - middle) * step
        face = posed(Pose(**now, mouth=int(seconds * 5) % 2)).transform(
            (2 * reach, 2 * reach),
            Image.Transform.AFFINE,
            (step.real, -step.imag, corner.real, step.imag, step.real, corner.imag),
            Image.Resampling.BILINEAR,
            fillcolor=portrait.wall,
        )
        picture = Image.new("RGB", size, portrait.wall)
        picture.paste(face, (left, top))
        yield seconds, picture


def add_track(
    container: OutputContainer, timed: Iterable[tuple[float, Image.Image]], size: tuple[int, int] = SIZE
) -> Iterator[av.Packet]:
    """Add a VP8 track as a browser would record it. The packets are made as they are taken, to be muxed."""
    stream = container.add_stream("libvpx", RATE, {"deadline": "realtime", "cpu-used": "-12"})
    assert isinstance(stream, av.VideoStream)
    codec = stream.codec_context
    codec.width, codec.height, codec.bit_rate = *size, 1_000_000
    codec.time_base = Fraction(1, 1000)
    # Its threads wait by spinning, which takes minutes on a busy machine.
    codec.thread_count = 1

    def packets() -> Iterator[av.Packet]:
        for seconds, picture in timed:
            frame = av.VideoFrame.from_ndarray(np.asarray(picture), "rgb24")
            frame.pts, frame.time_base = round(seconds * 1000), Fraction(1, 1000)
            yield from stream.encode(frame)
        yield from stream.encode(None)

    return packets()


def write(path: Path, portrait: Portrait, seed: int, seconds: float) -> list[GazeEvent]:
    """A 480p WebM with no sound, and its events."""
    moves = script(seed, seconds)
    scale = np.random.default_rng(seed).uniform(0.7, 1.3)
    with av.open(path, "w") as container:
        for packet in add_track(
            container, pictures(portrait, moves, np.arange(0, seconds, 1 / RATE), scale=scale)
        ):
            container.mux(packet)
    return events_of(moves)
