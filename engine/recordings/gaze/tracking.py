"""Takes a recording's frames one at a time, and reads as few of them as the rule for events allows.

A run of 0.3 s cannot fall between two readings 0.3 s apart. So frames are read at that pace, and those in
between only where two readings differ, by halving, to find when the change came. The networks run only on
a face that is unlike its neighbours.
"""

from array import array
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from av import VideoFrame
from av.video.reformatter import VideoReformatter
from PIL import Image, ImageOps

from engine.recordings.gaze import events, faces
from engine.recordings.gaze.faces import NOTHING, Reading, Sighting
from engine.recordings.gaze.networks import Networks
from engine.recordings.results import Gaze

STRIDE_SECONDS = events.LEAST_SECONDS + events.ROUNDING
FINEST_SECONDS = 0.07
# Frames wait unconverted until their stride ends. Fewer are kept of large ones, to bound the memory.
CLOSEST_FRAMES_SECONDS = 0.03
FULL_RATE_PIXELS = 1920 * 1080
LONGEST_SIDE = 1280
# Two readings differ if they are this share of the limit apart, judged on the last half minute.
CHANGE = 0.6
RECENT_READINGS = 100
COUNT_FACES_SECONDS = 2.5
# A face under this share of the largest one's width is in the background.
BACKGROUND = 0.5
MOST_CROWDED = 0.25
LEAST_FOUND = 0.5
# A picture that stands for longer has frozen or ended, and shows nothing of the speaker after that.
LONGEST_HOLD_SECONDS = 2.0
LEAST_FACE_SECONDS = 1.0

NO_FRAMES = "The picture has no frames."
NO_FACE = "No face was found in the picture."
SEVERAL_FACES = "Several faces are in the picture, so the speaker's cannot be told from the others."
SELDOM = "A face was found in only {:.0%} of the recording. Gaze needs {:.0%}."
BRIEF = (
    f"A face was in view for less than {LEAST_FACE_SECONDS:g} s, too short to tell where it usually looks."
)


@dataclass
class _Frame:
    seconds: float
    source: VideoFrame
    read: bool = False
    face: Sighting | None = None

    @property
    def reading(self) -> Reading:
        return self.face.reading if self.face else NOTHING


class Tracker:
    """`add` each decoded frame in order, then `finish`. Models are loaded at the first frame."""

    def __init__(self) -> None:
        self._stride: list[_Frame] = []  # The last frame read, then those that wait.
        self._times, self._readings = array("d"), array("d")
        self._recent: list[Reading] = []
        self._limits = events.FLOORS
        self._converter = VideoReformatter()
        self._counted_at = -np.inf
        self._counts = self._crowded = 0

    @cached_property
    def _networks(self) -> Networks:
        return Networks()

    def add(self, seconds: float, frame: VideoFrame) -> None:
        """`frame` is as decoded: any size, pixel format, rotation and mirroring."""
        if not self._stride:
            self._stride = [_Frame(seconds, frame)]
            self._read(self._stride[0])
            return
        largeness = np.clip(frame.width * frame.height / FULL_RATE_PIXELS, 1, 8)
        if seconds - self._stride[-1].seconds < CLOSEST_FRAMES_SECONDS * largeness:
            return
        if seconds - self._stride[0].seconds > STRIDE_SECONDS:
            self._end_stride()
        self._stride.append(_Frame(seconds, frame))

    def finish(self, duration: float = 0) -> Gaze:
        """`duration` is the recording's, which may go on without its picture."""
        if not self._stride:
            return Gaze.unmeasured(NO_FRAMES)
        self._end_stride()
        last = self._stride[0]
        times = np.append(self._times, last.seconds)
        readings = np.append(self._readings, last.reading).reshape(len(times), -1)
        edges = np.append(times, times[-1] + (np.median(np.diff(times)) if self._times else FINEST_SECONDS))
        edges, readings = _with_gaps(edges, readings, duration)
        seen = ~np.isnan(readings[:, 0])
        found = float(np.average(seen, weights=np.diff(edges)))
        crowded = self._crowded / max(self._counts, 1)
        quality = {"face_found": found * (1 - crowded)}
        if seen.any():
            quality["eye_pixels"] = float(np.median(readings[seen, -1]))
        if reason := _why_not(found, crowded, edges[-1] - edges[0]):
            return Gaze(reasons=Gaze.unmeasured(reason).reasons, quality=quality)
        return Gaze(events.find_events(edges, readings), quality=quality)

    def _end_stride(self) -> None:
        frames = self._stride
        if len(frames) < 2:
            return
        self._read(frames[-1], frames[0])
        if frames[-1].face:
            self._recent.append(frames[-1].reading)
        if len(self._recent) == RECENT_READINGS:
            self._limits = events.limits(events.signals(np.array(self._recent)), np.ones(RECENT_READINGS))
            self._recent.clear()
        self._refine(frames)
        read = [index for index, frame in enumerate(frames) if frame.read]
        for first, last in pairwise(read):
            for index in range(first, last):
                nearest = frames[first if index - first <= last - index else last]
                self._times.append(frames[index].seconds)
                self._readings.extend(nearest.reading)
        self._stride = frames[-1:]

    def _refine(self, frames: list[_Frame]) -> None:
        first, middle, last = frames[0], len(frames) // 2, frames[-1]
        if (
            len(frames) > 2
            and last.seconds - first.seconds > FINEST_SECONDS
            and _differ(first.face, last.face, self._limits)
        ):
            self._read(frames[middle], first, last)
            self._refine(frames[: middle + 1])
            self._refine(frames[middle:])

    def _read(self, frame: _Frame, *neighbours: _Frame) -> None:
        picture = as_shown(frame.source, self._converter)
        known = [each.face for each in neighbours if each.face]
        due = frame.seconds - self._counted_at >= COUNT_FACES_SECONDS
        alike = next(filter(None, (faces.unchanged(picture, face) for face in known)), None)
        between = len(neighbours) > 1
        if alike and (between or (alike.fits >= faces.TRUSTED_FITS and not due)):
            frame.face = alike
        else:
            fresh = self._sight(frame, picture, alike or next(iter(known), None), due)
            frame.face = fresh.averaged(alike) if fresh and alike else fresh
        frame.read = True

    def _sight(
        self, frame: _Frame, picture: Image.Image, near: Sighting | None, due: bool
    ) -> Sighting | None:
        mesh = None
        if near:
            mesh = faces.follow(self._networks, picture, near.mesh.square, check=due)
        if due or not mesh:
            found = faces.find(self._networks, picture, known=mesh)
            found = [face for face in found if face.square.side >= BACKGROUND * found[0].square.side]
            # Among equals, stay with the face that was being followed.
            mesh = next((face for face in found if face is mesh), found[0] if found else None)
            if due and found:
                self._counted_at = frame.seconds
                self._counts += 1
                self._crowded += len(found) > 1
        return faces.read(self._networks, picture, mesh, near) if mesh else None


def as_shown(frame: VideoFrame, converter: VideoReformatter) -> Image.Image:
    shrink = min(LONGEST_SIDE / max(frame.width, frame.height), 1)
    size = (max(round(frame.width * shrink), 1), max(round(frame.height * shrink), 1))
    # FFmpeg cannot convert from every colour matrix, and the wrong one only shifts the hues.
    plane = converter.reformat(frame, *size, "rgb0", src_colorspace="ITU601", interpolation="AREA").planes[0]
    picture = Image.frombuffer("RGBX", size, plane, "raw", "RGBX", plane.line_size, 1)  # type: ignore[arg-type]
    if matrix := frame.side_data.get("DISPLAYMATRIX"):
        a, b, _, c, d, *_ = array("i", bytes(matrix))
        # `rotation` is read from a and b alone, which leaves a mirror as a flip from top to bottom.
        if a * d < b * c:
            picture = ImageOps.flip(picture)
    return picture.rotate(frame.rotation, expand=True) if frame.rotation else picture


def _with_gaps(edges: np.ndarray, readings: np.ndarray, duration: float) -> tuple[np.ndarray, np.ndarray]:
    """Add rows with no face for the time before a camera starts, while it freezes and after it stops."""
    frozen = np.flatnonzero(np.diff(edges) > LONGEST_HOLD_SECONDS)
    edges = np.insert(edges, frozen + 1, edges[frozen] + FINEST_SECONDS)
    readings = np.insert(readings, frozen + 1, NOTHING, axis=0)
    if edges[0] > LONGEST_HOLD_SECONDS:
        edges, readings = np.append(0, edges), np.vstack([NOTHING, readings])
    if duration - edges[-1] > LONGEST_HOLD_SECONDS:
        edges, readings = np.append(edges, duration), np.vstack([readings, NOTHING])
    return edges, readings


def _differ(one: Sighting | None, other: Sighting | None, limits: np.ndarray) -> bool:
    if not (one and other):
        return one is not other
    change = events.signals(np.subtract(one.reading, other.reading))
    narrower, wider = sorted([one.reading.openness, other.reading.openness])
    return narrower < events.LOWERED * wider or bool(np.any(np.abs(change) > CHANGE * limits))


def _why_not(found: float, crowded: float, seconds: float) -> str:
    if not found:
        return NO_FACE
    if crowded > MOST_CROWDED:
        return SEVERAL_FACES
    if found < LEAST_FOUND:
        return SELDOM.format(np.floor(found * 100) / 100, LEAST_FOUND)
    return BRIEF if found * seconds < LEAST_FACE_SECONDS else ""
