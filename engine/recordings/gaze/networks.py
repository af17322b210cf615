"""The three networks. Each looks at a square of the picture and answers in the picture's pixels.

A point is a complex number, x + iy with y downwards, so that one product turns and scales it.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from PIL import Image

from engine.recordings.gaze import files

LEAST_DETECTION_LOGIT = 0.0
LEAST_MESH_LOGIT = 0.0
# How much wider than a face, or an eye, its square is.
FACE_MARGIN = 1.5
EYE_MARGIN = 2.7
OUTER_CORNERS = (33, 263)


@dataclass(frozen=True)
class Square:
    """`across` runs from the middle of the left side to the middle of the right one."""

    centre: complex
    across: complex

    @property
    def side(self) -> float:
        return abs(self.across)

    def offset(self, other: Square) -> float:
        """How far `other` is moved, turned or scaled, in sides."""
        return max(abs(other.centre - self.centre), abs(other.across - self.across)) / self.side

    def holds(self, other: Square) -> bool:
        """Whether the two frame the same face."""
        return abs(other.centre - self.centre) < max(self.side, other.side) / FACE_MARGIN / 2


@dataclass(frozen=True)
class Mesh:
    """468 landmarks, and their depths in the same pixels."""

    points: np.ndarray
    depths: np.ndarray

    @cached_property
    def square(self) -> Square:
        level = self.points[OUTER_CORNERS[1]] - self.points[OUTER_CORNERS[0]]
        level /= abs(level)
        upright = self.points / level
        low, high = (complex(end(upright.real), end(upright.imag)) for end in (np.min, np.max))
        side = max((high - low).real, (high - low).imag)
        return Square((low + high) / 2 * level, FACE_MARGIN * side * level)


class _Network:
    def __init__(self, file: Path, darkest: float, stretch: bool = False) -> None:
        self.interpreter = Interpreter(str(file), num_threads=1)
        self.interpreter.allocate_tensors()
        [self.input] = self.interpreter.get_input_details()
        self.outputs = [output["index"] for output in self.interpreter.get_output_details()]
        self.size = int(self.input["shape"][1])
        self.darkest, self.stretch = darkest, stretch

    def __call__(self, picture: Image.Image, square: Square, mirror: bool = False) -> list[np.ndarray]:
        right, down = square.across / self.size * (-1 if mirror else 1), square.across / self.size * 1j
        corner = square.centre - (right + down) * self.size / 2
        crop = picture.transform(
            (self.size, self.size),
            Image.Transform.AFFINE,
            (right.real, down.real, corner.real, right.imag, down.imag, corner.imag),
            Image.Resampling.BILINEAR,
        )
        pixels = np.frombuffer(crop.tobytes("raw", "RGB"), np.uint8).reshape(self.input["shape"])
        low, high = (int(pixels.min()), int(pixels.max())) if self.stretch else (0, 255)
        scaled = (pixels - np.float32(low)) * np.float32((1 - self.darkest) / max(high - low, 1))
        self.interpreter.set_tensor(self.input["index"], scaled + np.float32(self.darkest))
        self.interpreter.invoke()
        return [self.interpreter.get_tensor(index) for index in self.outputs]

    def place(self, found: np.ndarray, square: Square, mirror: bool = False) -> np.ndarray:
        """Rows of x, y and depth in the crop, as points of the picture."""
        x, y = (found.reshape(-1, 3)[:, :2].astype(float) / self.size - 0.5).T
        return square.centre + square.across * ((-x if mirror else x) + 1j * y)


def _anchors(cells: int, each: int) -> np.ndarray:
    steps = (np.arange(cells) + 0.5) / cells - 0.5
    return np.repeat((steps + 1j * steps[:, None]).ravel(), each)


_ANCHORS = np.concatenate([_anchors(16, 2), _anchors(8, 6)])


class Networks:
    """Not to be shared between threads."""

    def __init__(self) -> None:
        folder = files.fetch()
        self._detector = _Network(folder / files.DETECTOR, darkest=-1)
        self._mesh = _Network(folder / files.MESH, darkest=0)
        # At full contrast, the iris is followed further in a dim or washed-out picture.
        self._iris = _Network(folder / files.IRIS, darkest=0, stretch=True)

    def detect(self, picture: Image.Image, view: Square) -> list[Square]:
        """What may be faces, likeliest first. One face is listed several times."""
        boxes, logits = self._detector(picture, view)
        logits = logits.ravel()
        likely = np.flatnonzero(logits > LEAST_DETECTION_LOGIT)
        squares = []
        for index in likely[np.argsort(-logits[likely])]:
            box = boxes[0, index].astype(float) / self._detector.size
            middle, size, one_eye, other_eye = box[:8].view(complex)
            across = FACE_MARGIN * size.real * np.exp(1j * np.angle(other_eye - one_eye))
            squares.append(
                Square(view.centre + view.across * (_ANCHORS[index] + middle), view.across * across)
            )
        return squares

    def mesh(self, picture: Image.Image, square: Square) -> Mesh | None:
        found, logit = self._mesh(picture, square)
        if logit.item() < LEAST_MESH_LOGIT:
            return None
        depths = found.reshape(-1, 3)[:, 2] * square.side / self._mesh.size
        return Mesh(self._mesh.place(found, square), depths)

    def eye(self, picture: Image.Image, square: Square, mirror: bool) -> tuple[np.ndarray, complex, complex]:
        """The lids' 16 points, and the centres of socket and iris. The network knows only one side's eye."""
        outline, iris = (
            self._iris.place(part, square, mirror) for part in self._iris(picture, square, mirror)
        )
        return outline[:16], outline[32:48].mean(), iris.mean()
