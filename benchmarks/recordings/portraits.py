"""Faces that take a pose: one drawn here, and one warped from a public clip."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageSequence
from scipy.ndimage import map_coordinates

SIDE = 400
SKINS = ((241, 200, 175), (224, 172, 135), (190, 135, 95), (141, 92, 62), (96, 62, 44))
IRISES = ((60, 38, 24), (70, 105, 135), (38, 26, 20), (85, 95, 55))
_Y, _X = np.mgrid[:SIDE, :SIDE].astype(np.float32)


@dataclass(frozen=True)
class Pose:
    """The head in degrees and the irises in eye widths, to the picture's right and downwards."""

    head_x: float = 0
    head_y: float = 0
    eyes_x: float = 0
    eyes_y: float = 0
    shut: float = 0
    mouth: float = 0


class Portrait(Protocol):
    wall: tuple[int, ...]

    def __call__(self, pose: Pose) -> Image.Image:
        """A square of SIDE pixels, with a face about 140 wide at its middle."""


def _bump(x: float, y: float, wide: float, high: float, power: float = 1) -> np.ndarray:
    return np.exp(-((((_X - x) / wide) ** 2 + ((_Y - y) / high) ** 2) ** power))


_DEPTH = 75 * _bump(200, 205, 88, 125, 1.5) + 24 * _bump(200, 218, 16, 26)


def _warped(image: Image.Image, x: np.ndarray, y: np.ndarray) -> Image.Image:
    bands = [map_coordinates(np.asarray(band), [y, x], order=1, mode="nearest") for band in image.split()]
    return Image.fromarray(np.dstack(bands))


def _turned(image: Image.Image, across: float, down: float) -> Image.Image:
    """As a relief of the head's shape would look, turned."""
    if not (across or down):
        return image
    yaw, pitch = np.radians([across, down])
    x, y = _X, _Y
    for _ in range(6):
        depth = _DEPTH[y.clip(0, SIDE - 1).round().astype(int), x.clip(0, SIDE - 1).round().astype(int)]
        x = (x + 200 + (_X - 200 - depth * np.sin(yaw)) / np.cos(yaw)) / 2
        y = (y + 200 + (_Y - 200 - depth * np.sin(pitch)) / np.cos(pitch)) / 2
    return _warped(image, x, y)


class Drawn:
    """Nobody's face. The seed chooses its colours and proportions."""

    def __init__(self, seed: int) -> None:
        chance = np.random.default_rng(seed)
        self.skin = np.array(SKINS[seed % len(SKINS)])
        self.iris = IRISES[chance.integers(len(IRISES))]
        self.wall = tuple(int(value) for value in chance.integers(150, 215, 3))
        self.apart, self.eye_width, self.opening = chance.uniform([29, 28, 0.9], [33, 32, 1.15])
        self.hair = tuple(int(value) for value in np.array([45, 32, 25]) * chance.uniform(0.5, 1.6))
        self.bare = self._bare()

    def __call__(self, pose: Pose) -> Image.Image:
        image = self.bare.copy()
        for side in (-1, 1):
            self._eye(image, 2 * (200 + side * self.apart), 2 * 184, pose)
        pen, drop = ImageDraw.Draw(image), 18 * pose.mouth
        pen.ellipse((350, 492, 450, 526 + drop), fill=self._tone(0.8, 0.55, 0.58))
        pen.ellipse((354, 505, 446, 510 + drop), fill=(55, 22, 24))
        return _turned(image.reduce(2).filter(ImageFilter.GaussianBlur(0.7)), pose.head_x, pose.head_y)

    def _tone(self, *shares: float) -> tuple[int, ...]:
        return tuple(int(value) for value in self.skin * shares)

    def _bare(self) -> Image.Image:
        """At twice the size, for smooth edges."""
        shade = 0.68 + 0.34 * _bump(194, 195, 75, 115, 1.5) + 0.1 * _bump(200, 208, 6, 22)
        shade -= 0.25 * _bump(200, 231, 17, 5) + 0.12 * _bump(200, 270, 20, 5)
        for side in (-1, 1):
            shade -= 0.2 * _bump(200 + side * self.apart, 180, 22, 13)
            shade -= 0.14 * _bump(200 + side * 14, 214, 5, 18) + 0.5 * _bump(200 + side * 8, 228, 4, 2.5)
        skin = Image.fromarray((shade[..., None] * self.skin).clip(0, 255).astype(np.uint8))
        image, mask = Image.new("RGB", (800, 800), self.wall), Image.new("L", (800, 800))
        pen = ImageDraw.Draw(image)
        pen.ellipse((240, 165, 560, 500), fill=self.hair)
        pen.rectangle((325, 500, 475, 700), fill=self._tone(0.62, 0.6, 0.6))
        pen.rounded_rectangle((130, 650, 670, 900), 90, fill=(52, 66, 92))
        ImageDraw.Draw(mask).ellipse((260, 222, 540, 600), fill=255)
        image.paste(skin.resize(image.size), mask=mask)
        for side in (-1, 1):
            x = 2 * (200 + side * self.apart)
            pen.arc((x - 48, 320, x + 48, 370), 210, 330, fill=self.hair, width=9)
        return image

    def _eye(self, image: Image.Image, x: float, y: float, pose: Pose) -> None:
        width, along = 2 * self.eye_width, np.linspace(-1, 1, 17)
        # The upper lid follows the iris up and down, as a real one does.
        low = 0.14 * self.opening + 0.2 * pose.eyes_y
        high = (-0.22 * self.opening + 0.7 * pose.eyes_y) * (1 - pose.shut) + low * pose.shut
        upper, lower = (
            [(x + t * width / 2, y + lid * width * (1 - t * t)) for t in along] for lid in (high, low)
        )
        ball, mask = Image.new("RGB", image.size, (222, 214, 208)), Image.new("L", image.size)
        cx, cy = x + pose.eyes_x * width, y + (pose.eyes_y - 0.04) * width
        for radius, colour in ((0.21 * width, self.iris), (0.09 * width, (10, 8, 8))):
            ImageDraw.Draw(ball).ellipse((cx - radius, cy - radius, cx + radius, cy + radius), fill=colour)
        ImageDraw.Draw(mask).polygon(upper + lower[::-1], fill=255)
        image.paste(ball, mask=mask)
        ImageDraw.Draw(image).line(lower, fill=self._tone(0.6, 0.5, 0.5), width=2)
        ImageDraw.Draw(image).line(upper, fill=(30, 22, 20), width=5)


class Filmed:
    """`head_turns.gif`. Turns left and right are the clip's own frames; the rest is warped from one."""

    FRONT = 19
    # Rough degrees, and the frame that shows them.
    TURNS = {-45: 1, -35: 6, -24: 22, -19: 21, -12: 20, 0: FRONT, 10: 18, 18: 17, 26: 16, 32: 15}
    BOX = (155, 21, 315, 181)
    EYES = ((155.0, 174.0), (231.0, 180.0))
    EYE_WIDTH = 34

    def __init__(self, clip: Path) -> None:
        with Image.open(clip) as frames:
            self.frames = [
                frame.convert("RGB").resize((SIDE, SIDE), Image.Resampling.BICUBIC, self.BOX)
                for frame in ImageSequence.Iterator(frames)
            ]
        self.wall = tuple(int(value) for value in np.asarray(self.frames[0])[:30].mean(axis=(0, 1)))

    def __call__(self, pose: Pose) -> Image.Image:
        frame = self.TURNS[min(self.TURNS, key=lambda degrees: abs(degrees - pose.head_x))]
        if frame != self.FRONT:
            return self.frames[frame]
        x, y = _X.copy(), _Y - 5 * pose.mouth * _bump(195, 275, 45, 20)
        for eye_x, eye_y in self.EYES:
            x -= pose.eyes_x * self.EYE_WIDTH * _bump(eye_x + pose.eyes_x * 17, eye_y, 15, 9, 2)
            y -= pose.eyes_y * self.EYE_WIDTH * _bump(eye_x, eye_y - 1, 13, 10, 2)
            # The lid's skin is drawn down over the eye.
            y -= pose.shut * (_Y - eye_y + 11).clip(0) * _bump(eye_x, eye_y - 3, 22, 9, 3)
        return _turned(_warped(self.frames[frame], x, y), 0, pose.head_y)
