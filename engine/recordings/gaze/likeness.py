"""Tell whether a face has only swayed since it was read, at a fraction of the cost of reading it again.

The eyes and nose are laid over their earlier picture, allowing for a shift, a tilt, a change of size and
one of exposure. A look, a blink or a turn leaves a difference that none of those explains. So does heavy
noise, which therefore costs a reading and never hides an event.
"""

from functools import cached_property

import numpy as np
from PIL import Image

from engine.recordings.gaze.networks import OUTER_CORNERS, Mesh, Square

# The patch in its own pixels, each the mean of several of the picture's, which evens out noise.
WIDTH, HEIGHT = 48, 32
BETWEEN_CORNERS = 40
EYE_LINE = 8
# How far the face may have gone since it was last seen.
REACH = 8
MOST_STEPS = 5
SETTLED_PIXELS = 0.15
# The largest difference at any spot, as a share of the contrast in the fainter eye.
ALIKE = 0.12
# Exposure may drift by this share.
MOST_GAIN = 0.15

_PLACES = (np.arange(WIDTH) - (WIDTH - 1) / 2) + 1j * (np.arange(HEIGHT)[:, None] - (HEIGHT - 1) / 2)
_EYES = np.s_[EYE_LINE - 3 : EYE_LINE + 3, 6:15], np.s_[EYE_LINE - 3 : EYE_LINE + 3, -15:-6]


class Likeness:
    """The eyes and nose as they were when the networks read them. `place` is where they were."""

    def __init__(self, picture: Image.Image, mesh: Mesh) -> None:
        left, right = mesh.points[list(OUTER_CORNERS)]
        pixel = (right - left) / BETWEEN_CORNERS
        self.place = Square((left + right) / 2 + 1j * pixel * (HEIGHT / 2 - EYE_LINE), pixel * WIDTH)
        self._size = picture.size
        self._patch = _Surroundings(picture, self.place).patch(self.place)
        # Not up to the brightest spot, which may be a glint on glasses.
        self._contrast = min(np.quantile(self._patch[eye], 0.8) - self._patch[eye].min() for eye in _EYES)

    @cached_property
    def _causes(self) -> tuple[np.ndarray, np.ndarray]:
        """What each harmless change does to the patch, and the least-squares way back."""
        down, across = np.gradient(self._patch)
        outwards = (across + 1j * down) * _PLACES.conj()
        effects = [across, down, outwards.real, outwards.imag, self._patch, np.ones_like(down)]
        causes = np.reshape(effects, (len(effects), -1))
        return causes, np.linalg.pinv(causes @ causes.T, hermitian=True) @ causes

    def find(self, picture: Image.Image, place: Square) -> Square | None:
        """Where the same eyes and nose are, near `place`. Lucas and Kanade's alignment."""
        if picture.size != self._size:
            return None
        around, (causes, solver) = _Surroundings(picture, place), self._causes
        for _ in range(MOST_STEPS):
            difference = (around.patch(place) - self._patch).ravel()
            amounts = solver @ difference
            shift, stretch, gain = complex(*amounts[0:2]), complex(*amounts[2:4]), amounts[4]
            step = abs(shift) + abs(stretch) * WIDTH / 2
            if step > REACH:
                break
            place = Square(place.centre - shift * place.across / WIDTH, place.across * (1 - stretch))
            if step < SETTLED_PIXELS:
                rest = np.abs(difference - amounts @ causes).max()
                return place if rest < ALIKE * self._contrast and abs(gain) < MOST_GAIN else None
        return None


class _Surroundings:
    """The picture around a place, in grey, at twice the patch's fineness."""

    def __init__(self, picture: Image.Image, place: Square) -> None:
        reach = place.side * (np.hypot(WIDTH, HEIGHT) / 2 + REACH) / WIDTH
        left, top = round(place.centre.real - reach), round(place.centre.imag - reach)
        side = round(2 * reach) + 1
        self._corner, self._factor = complex(left, top), max(round(place.side / WIDTH / 2), 1)
        self._grey = picture.crop((left, top, left + side, top + side)).convert("L").reduce(self._factor)

    def patch(self, place: Square) -> np.ndarray:
        width, height = 2 * WIDTH + 2, 2 * HEIGHT + 2
        step = place.across / (2 * WIDTH) / self._factor
        corner = (place.centre - self._corner) / self._factor - step * complex(width, height) / 2
        fine = self._grey.transform(
            (width, height),
            Image.Transform.AFFINE,
            (step.real, -step.imag, corner.real, step.imag, step.real, corner.imag),
            Image.Resampling.BILINEAR,
        )
        coarse = np.asarray(fine.reduce(2), np.float32)
        coarse = coarse[1:] + coarse[:-1]
        return (coarse[:, 1:] + coarse[:, :-1]) / 4
