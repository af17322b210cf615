"""Find the faces in a picture, follow one, and read where it looks."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from engine.recordings.gaze.networks import EYE_MARGIN, Mesh, Networks, Square

# The mesh leans towards the square that it is given, so it is fitted again until the two agree.
SETTLED = 0.08
MOST_FITS = 3
MOST_CANDIDATES = 6
# Landmarks that speech and expression leave in place, as pairs across the face and down it.
LEFT, RIGHT = [33, 133, 127, 234, 162, 21, 54, 116], [263, 362, 356, 454, 389, 251, 284, 345]
UPPER, LOWER = [10, 109, 338, 151, 67, 297], [2, 98, 327, 94, 205, 425]
EYES = ((33, 133), (362, 263))
SOCKETS = (
    [226, 244, 143, 245, 111, 117, 118, 119, 120, 121, 128, 122, 193, 35],
    [446, 464, 372, 465, 340, 346, 347, 348, 349, 350, 357, 351, 417, 265],
)
# An iris that moves by the eye's width has turned about 130 degrees. The network reports two thirds of a
# move across, and half of one down.
DEGREES_ACROSS, DEGREES_DOWN = 195, 260
# Past this turn of the head, the nose hides the far eye.
ONE_EYE_DEGREES = 30


class Reading(NamedTuple):
    """Angles are rough degrees, rising to the picture's right and downwards."""

    head_x: float
    head_y: float
    eyes_x: float
    eyes_y: float
    size: float  # The logarithm of the face's size over the picture's.
    openness: float  # The gap between the lids, in eye widths.
    eye_pixels: float


NOTHING = Reading(*[np.nan] * len(Reading._fields))


def follow(networks: Networks, picture: Image.Image, square: Square) -> Mesh | None:
    """The face in or near `square`."""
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
    for view in _views(*picture.size):
        for square in networks.detect(picture, view):
            if len(tried) < MOST_CANDIDATES and not any(other.holds(square) for other in tried):
                tried.append(square)
                mesh = follow(networks, picture, square)
                if mesh and not any(face.square.holds(mesh.square) for face in faces):
                    faces.append(mesh)
    return sorted(faces, key=lambda face: -face.square.side)


def _views(width: int, height: int) -> list[Square]:
    """Overlapping squares that fill the picture: shrunk whole, it leaves a face too small to detect."""
    side, middle = min(width, height), complex(width, height) / 2
    slack = complex(width - side, height - side) / 2
    count = min(1 + int(np.ceil(abs(slack) * 2 / (side * 0.6))), 4)
    return [Square(middle + slack * step, side) for step in np.linspace(-1, 1, count)]


def read(networks: Networks, picture: Image.Image, mesh: Mesh) -> Reading:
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
    seen = [0, 1] if abs(head_x) < ONE_EYE_DEGREES else [int(head_x < 0)]
    x, y, openness, pixels = np.mean([_eye(networks, picture, mesh, side, level) for side in seen], axis=0)
    return Reading(head_x, head_y, x * DEGREES_ACROSS, y * DEGREES_DOWN, np.log(size), openness, pixels)


def _eye(networks: Networks, picture: Image.Image, mesh: Mesh, side: int, level: complex) -> list[float]:
    """The iris's place between the corners, the gap between the lids, and the eye's width."""
    start, end = mesh.points[list(EYES[side])]
    width = np.hypot(abs(end - start), np.ptp(mesh.depths[list(EYES[side])]))
    lids, iris = networks.eye(
        picture, Square((start + end) / 2, EYE_MARGIN * width * level), mirror=side == 1
    )
    corners, socket = (lids[0] + lids[8]) / 2, mesh.points[SOCKETS[side]].mean()
    # The corners are placed steadily, but follow the lids up and down. The socket does neither.
    places = np.array([iris - corners, iris - (corners + socket) / 2, (lids[3:6] - lids[11:14]).mean()])
    across, down, gap = places / level / width
    return [across.real, down.imag, gap.imag, width]
