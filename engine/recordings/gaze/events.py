"""From a face's readings over time to the runs that stand out from the speaker's own habit."""

from collections.abc import Iterator

import numpy as np

from engine.recordings.results import GAZE_FEATURES, GazeEvent

LEAST_SECONDS = 0.3
DEVIATIONS = 3.5
# The least limits of the five `signals`, for a speaker who hardly moves.
FLOORS = np.array([8.0, 7.0, 10.0, 7.0, 0.07])
DIRECTIONS = (("left", "right"), ("up", "down"), ("away", "towards"))
# What a degree across (first row) or down can add, in error, to each signal.
CROSSTALK = np.array([[0, 0.25, 0, 0.25, 0.003], [0.25, 0, 0.25, 0, 0.003]])
# An iris's height counts for less as the head turns aside, and for nothing from this many degrees.
ASIDE_DEGREES = 25
# A look that wavers is one event until it stays under this share of the limit for LEAST_SECONDS.
RELEASE = 0.7
# Shares of the eyes' usual opening. Lids that stay lowered for longer than a blink are looking down.
SHUT, LOWERED = 0.4, 0.7
BLINK_SECONDS = 0.5
# The lids mislead for a moment either side of a blink.
LID_SECONDS = 0.1
# Containers round their times to the millisecond.
ROUNDING = 0.002


def signals(readings: np.ndarray) -> np.ndarray:
    """From each `Reading`: head and eyes together across and down, the head alone likewise, and size."""
    head, eyes, size = readings[..., 0:2], readings[..., 2:4], readings[..., 4:5]
    return np.concatenate([head + eyes, head, size], axis=-1)


def limits(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """How far from its median each signal must go."""
    robust_deviation = 1.4826 * _median(np.abs(values - _median(values, weights)), weights)
    return np.maximum(DEVIATIONS * robust_deviation, FLOORS)


def find_events(edges: np.ndarray, readings: np.ndarray) -> tuple[GazeEvent, ...]:
    """Row n of `readings` holds from edges[n] to edges[n + 1]. It is a `Reading`, or NaN with no face."""
    seen = ~np.isnan(readings[:, 0])
    weights = np.diff(edges)
    moved = readings - _median(readings[seen], weights[seen])
    moved[:, 2:4] = _bridged(moved[:, 2:4], _blinking(edges, readings[:, 5], seen))
    moved[:, 3] *= np.clip(1 - (moved[:, 0] / ASIDE_DEGREES) ** 2, 0, 1)
    moved = signals(moved)
    moved -= _median(moved[seen], weights[seen])
    error = np.abs(_stronger(moved)[:, :2]) @ CROSSTALK
    scores = _bridged(
        _stronger(moved / np.maximum(limits(moved[seen], weights[seen]), FLOORS + error)), ~seen
    )
    events = [
        GazeEvent(feature, round(start, 3), round(end, 3), direction)
        for feature, directions, score in zip(GAZE_FEATURES, DIRECTIONS, scores.T, strict=True)
        for direction, sign in zip(directions, (-1, 1), strict=True)
        for start, end in _excursions(edges, sign * score)
    ]
    return tuple(sorted(events, key=lambda event: event.start))


def _stronger(values: np.ndarray) -> np.ndarray:
    """A column for each feature. A turned head counts even if the eyes stay on the camera."""
    both, head = values[:, 0:2], values[:, 2:4]
    return np.column_stack([np.where(np.abs(both) > np.abs(head), both, head), values[:, 4]])


def _median(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """By time, not by frame: a variable frame rate spends its frames on movement."""
    return np.quantile(values, 0.5, axis=0, weights=weights, method="inverted_cdf")


def _runs(flags: np.ndarray) -> np.ndarray:
    """Each run's first index, and the index after its last."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def _blinking(edges: np.ndarray, openness: np.ndarray, seen: np.ndarray) -> np.ndarray:
    blinking = np.zeros_like(seen)
    usual = _median(openness[seen], np.diff(edges)[seen])
    for share, longest in ((SHUT, np.inf), (LOWERED, BLINK_SECONDS)):
        for start, end in edges[_runs(openness < share * usual)]:
            if end - start <= longest:
                blinking[slice(*np.searchsorted(edges, [start - LID_SECONDS, end + LID_SECONDS]))] = True
    return blinking & seen


def _bridged(values: np.ndarray, unknown: np.ndarray) -> np.ndarray:
    """Fill each unknown stretch with what both its sides agree on, so it neither makes nor splits a run."""
    padded = np.pad(np.nan_to_num(values), ((1, 1), (0, 0)))
    for first, after in _runs(unknown):
        before, later = padded[first], padded[after + 1]
        padded[first + 1 : after + 1] = np.median([before, later, np.zeros_like(before)], axis=0)
    return padded[1:-1]


def _excursions(edges: np.ndarray, score: np.ndarray) -> Iterator[tuple[float, float]]:
    held = score > RELEASE
    for first, after in _runs(~held):
        held[first:after] = edges[after] - edges[first] < LEAST_SECONDS - ROUNDING
    for first, after in _runs(held):
        beyond = edges[first + _runs(score[first:after] > 1)]
        if np.any(np.diff(beyond) >= LEAST_SECONDS - ROUNDING):
            yield float(beyond[0, 0]), float(beyond[-1, 1])
