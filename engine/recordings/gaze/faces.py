"""Find the faces in a picture, follow one, and read where it looks."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from PIL import Image

from engine.recordings.gaze.likeness import Likeness
from engine.recordings.gaze.networks import EYE_MARGIN, Mesh, Networks, Square

# The mesh leans towards the square that it is given, so it is fitted again until the two agree.
SETTLED = 0.08
MOST_FITS = 3
# After a jump it may settle, sure of itself, on part of the face. So the detector checks any real movement.
MOVED = 0.03
AGREED = 0.1
SURROUNDINGS = 2.2
MOST_CANDIDATES = 6
# Landmarks that speech and expression leave in place, as pairs across the face and down it.
LEFT, RIGHT = [33, 133, 127, 234, 162, 21, 54, 116], [263, 362, 356, 454, 389, 251, 284, 345]
UPPER, LOWER = [10, 109, 338, 151, 67, 297], [2, 98, 327, 94, 205, 425]
EYES = ((33, 133), (362, 263))
EYE_WIDTH = 0.29  # Of the distance from UPPER to LOWER.
# An iris that moves by the eye's width has turned about 130 degrees. The network reports about two thirds
# of a move across, and a third of one down.
DEGREES_ACROSS, DEGREES_DOWN = 195, 360
# Past this turn of the head, the nose hides the far eye.
ONE_EYE_DEGREES = 30
# An eye is still while it stays this close: degrees across and down, and the gap between its lids.
STILL = np.array([5.0, 4.5, 0.05])
# One reading that erred would become an event if it were carried along, so a look is read again first.
TRUSTED_FITS = 2


class Reading(NamedTuple):
    """Angles are rough degrees, rising to the picture's right and downwards."""

    head_x: float
    head_y: float
    eyes_x: float
    eyes_y: float
    size: float  # The logarithm of the face's size over the picture's.
    openness: float  # The gap between the lids, in eye widths.
    eye_pixels: float


@dataclass(frozen=True)
class Sighting:
    """`eyes` are what each eye showed when both were last read, if both are in view.

    `place` is where the patch of `likeness` is now. `reading` is the mean of so many `fits`.
    """

    mesh: Mesh
    reading: Reading
    eyes: np.ndarray | None
    likeness: Likeness
    place: Square
    fits: int = 1

    def averaged(self, alike: Sighting) -> Sighting:
        """With an earlier sighting of the same look, which evens out the networks' own jitter."""
        mean = np.average([self.reading, alike.reading], axis=0, weights=[1, alike.fits])
        return replace(self, reading=Reading(*mean), fits=min(alike.fits + 1, TRUSTED_FITS))


NOTHING = Reading(*[np.nan] * len(Reading._fields))


def unchanged(picture: Image.Image, near: Sighting) -> Sighting | None:
    """`near`, carried along, if the face has only shifted, tilted or changed size since it was read."""
    place = near.likeness.find(picture, near.place)
    if place is None:
        return None
    turn, was = place.across / near.place.across, near.reading
    mesh = Mesh(place.centre + (near.mesh.points - near.place.centre) * turn, near.mesh.depths * abs(turn))
    reading = was._replace(size=was.size + np.log(abs(turn)), eye_pixels=was.eye_pixels * abs(turn))
    return replace(near, mesh=mesh, reading=reading, place=place)


def follow(networks: Networks, picture: Image.Image, square: Square, check: bool = False) -> Mesh | None:
    """The face that was last in `square`."""
    mesh = networks.mesh(picture, square)
    if mesh is None:
        return None
    moved = mesh.square.offset(square)
    if moved < MOVED and not check:
        return mesh
    around = networks.detect(picture, Square(square.centre, SURROUNDINGS * square.across))
    near = min(around, key=lambda each: abs(each.centre - square.centre), default=None)
    if near and abs(near.centre - mesh.square.centre) > AGREED * near.side:
        return _fit(networks, picture, near)
    return mesh if moved < SETTLED else _fit(networks, picture, near or mesh.square)


def _fit(networks: Networks, picture: Image.Image, square: Square) -> Mesh | None:
    for _ in range(MOST_FITS):
        mesh = networks.mesh(picture, square)
        if mesh is None:
            return None
        before, square = square, mesh.square
        if square.offset(before) < SETTLED:
            break
    return mesh


def find(networks: Networks, picture: Image.Image, known: Mesh | None = None) -> list[Mesh]:
    """Every face, largest first. A detection counts only if the mesh finds a face there too."""
    faces = [known] if known else []
    tried = [known.square] if known else []
    # A face that fills the picture is found only with room around it.
    wide = [] if known else [Square(complex(*picture.size) / 2, 2 * min(picture.size))]
    for view in wide + _views(*picture.size):
        for square in networks.detect(picture, view):
            if len(tried) < MOST_CANDIDATES and not any(other.holds(square) for other in tried):
                tried.append(square)
                mesh = _fit(networks, picture, square)
                if mesh and not any(face.square.holds(mesh.square) for face in faces):
                    faces.append(mesh)
    return sorted(faces, key=lambda face: -face.square.side)


def _views(width: int, height: int) -> list[Square]:
    """Overlapping squares that fill the picture: shrunk whole, it leaves a face too small to detect."""
    side, middle = min(width, height), complex(width, height) / 2
    slack = complex(width - side, height - side) / 2
    count = min(1 + int(np.ceil(abs(slack) * 2 / (side * 0.6))), 4)
    return [Square(middle + slack * step, side) for step in np.linspace(-1, 1, count)]


def read(networks: Networks, picture: Image.Image, mesh: Mesh, near: Sighting | None = None) -> Sighting:
    reading, eyes = measure(networks, picture, mesh, near.eyes if near else None)
    likeness = Likeness(picture, mesh)
    return Sighting(mesh, reading, eyes, likeness, likeness.place)


def measure(
    networks: Networks, picture: Image.Image, mesh: Mesh, eyes: np.ndarray | None = None
) -> tuple[Reading, np.ndarray | None]:
    """Eyes move together: while one is as it was in `eyes`, the other is not read again."""
    # In the face's own upright, so that a tilted head or camera does not mix the two directions.
    level = mesh.square.across / mesh.square.side
    upright = mesh.points / level
    solid = np.column_stack([upright.real, upright.imag, mesh.depths])
    across, down = (solid[RIGHT] - solid[LEFT]).mean(axis=0), (solid[LOWER] - solid[UPPER]).mean(axis=0)
    head_x = np.degrees(np.arctan2(across[2], across[0]))
    facing = np.cross(down, across)
    head_y = np.degrees(np.arcsin(facing[1] / np.linalg.norm(facing)))
    # Lengths with depth in them, which a turn of the head does not shorten.
    size = np.sqrt(np.linalg.norm(facing)) / max(picture.size)
    # From the face's height, which is steadier than the eye's own corners and stays as the head turns.
    width = EYE_WIDTH * float(np.linalg.norm(down)) * level
    if abs(head_x) > ONE_EYE_DEGREES:
        eyes, both = None, _eye(networks, picture, mesh, int(head_x < 0), width)
    else:
        first = _eye(networks, picture, mesh, 0, width)
        if eyes is None or np.any(np.abs(first - eyes[0])[:3] > STILL):
            eyes = np.array([first, _eye(networks, picture, mesh, 1, width)])
        both = (first + eyes[1]) / 2
    x, y, openness, pixels = both
    return Reading(head_x, head_y, x, y, np.log(size), openness, pixels), eyes


def _eye(networks: Networks, picture: Image.Image, mesh: Mesh, side: int, width: complex) -> np.ndarray:
    """The iris's place between the corners, the gap between the lids, and the eye's width."""
    square = Square(mesh.points[list(EYES[side])].mean(), EYE_MARGIN * width)
    lids, socket, iris = networks.eye(picture, square, mirror=side == 1)
    # The corners follow the lids up and down, so height is taken from the socket.
    places = np.array([iris - (lids[0] + lids[8]) / 2, iris - socket, (lids[3:6] - lids[11:14]).mean()])
    across, down, gap = places / width
    return np.array([across.real * DEGREES_ACROSS, down.imag * DEGREES_DOWN, gap.imag, abs(width)])
