import numpy as np
import pytest

from engine.recordings.gaze.events import find_events
from engine.recordings.gaze.faces import Reading

REST = Reading(head_x=12, head_y=-15, eyes_x=-4, eyes_y=3, size=-1.5, openness=0.3, eye_pixels=25)
EDGES = np.arange(201) / 20


def found(*changes, edges=EDGES, base=REST):
    """Each change is a start, an end, and what is added to the readings in between."""
    readings = np.zeros((len(edges) - 1, len(REST))) + base
    for start, end, added in changes:
        during = (edges[:-1] > start - 1e-6) & (edges[:-1] < end - 1e-6)
        readings[during] += [added.get(name, 0) for name in Reading._fields]
    return [(event.direction, event.start, event.end) for event in find_events(edges, readings)]


@pytest.mark.parametrize(
    ("added", "directions"),
    [
        ({"eyes_x": -20}, ["left"]),
        ({"head_x": 20}, ["right"]),
        ({"eyes_y": 15}, ["down"]),
        ({"head_y": -15}, ["up"]),
        ({"size": 0.15}, ["towards"]),
        ({"size": -0.15}, ["away"]),
        ({"head_x": 6, "eyes_x": 6}, ["right"]),
        ({"head_x": 30, "eyes_x": -30}, ["right"]),
        ({"eyes_x": 20, "eyes_y": 20}, ["right", "down"]),
        ({"head_x": -45, "head_y": 5, "eyes_y": -30, "size": -0.16}, ["left"]),
        ({"head_x": 4, "eyes_x": 3, "eyes_y": 6, "size": 0.06}, []),
    ],
)
def test_a_move_past_the_floor_counts_on_its_own_axis(added, directions):
    assert found((2, 3, added)) == [(direction, 2, 3) for direction in directions]


def test_a_run_counts_from_exactly_three_tenths_of_a_second():
    assert found((2, 2.25, {"eyes_x": 20}), (5, 5.3, {"eyes_x": 20})) == [("right", 5, 5.3)]


def test_the_limit_is_three_and_a_half_of_the_speakers_own_deviations():
    restless = np.tile(REST, (200, 1))
    restless[:, 2] += np.resize([-5, 0, 5], 200)
    restless[40:60, 2] = restless[100:120, 2] = REST.eyes_x
    limit = 3.5 * 1.4826 * 5
    looks = (2, 3, {"eyes_x": limit - 1}), (5, 6, {"eyes_x": limit + 1})
    assert found(*looks, base=restless) == [("right", 5, 6)]


def test_a_slow_blink_is_no_event_though_the_lids_drag_the_iris_down():
    assert found((1.95, 2.55, {"eyes_y": 30}), (2, 2.5, {"openness": -0.25})) == []


@pytest.mark.parametrize(
    "between", [{"openness": -0.25, "eyes_x": -20}, dict.fromkeys(Reading._fields, np.nan), {"eyes_x": -13}]
)
def test_a_blink_a_lost_face_or_a_waver_does_not_split_a_look(between):
    assert found((2, 4, {"eyes_x": 20}), (2.8, 3.3, between)) == [("right", 2, 4)]


def test_a_look_to_each_side_is_two_events():
    assert found((2, 3, {"eyes_x": 20}), (3, 4, {"eyes_x": -20})) == [("right", 2, 3), ("left", 3, 4)]


def test_the_median_is_of_time_and_not_of_frames():
    edges = np.concatenate([np.arange(4), 4 + np.arange(30) / 30, np.arange(5, 11)])
    assert found((4, 5, {"head_x": 25}), edges=edges) == [("right", 4, 5)]


def test_lids_that_stay_lowered_are_a_look_down():
    lowered = {"eyes_y": 20, "openness": -0.13}
    assert found((2, 2.4, lowered), (5, 7, lowered)) == [("down", 5, 7)]
