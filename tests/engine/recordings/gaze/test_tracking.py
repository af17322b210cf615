import io

import av
import numpy as np
import pytest
from av.video.reformatter import VideoReformatter
from PIL import Image, ImageOps

from benchmarks.recordings.portraits import Drawn, Pose
from benchmarks.recordings.scripted_video import Move, events_of, pictures
from engine.recordings.gaze import faces, tracking
from engine.recordings.results import GAZE_FEATURES

SIZE = (426, 240)
FACE = Drawn(2)
GLANCE = [Move("eyes_x", 1, 1.6, -0.2)]


def filmed(moves, times, size=SIZE):
    return pictures(FACE, moves, times, size, scale=0.6)


def watched(timed, duration=0):
    tracker = tracking.Tracker()
    for seconds, picture in timed:
        tracker.add(seconds, av.VideoFrame.from_image(picture))
    return tracker.finish(duration)


def assert_found(gaze, moves):
    wanted = events_of(moves)
    assert not gaze.reasons
    assert [(e.feature, e.direction) for e in gaze.events] == [(e.feature, e.direction) for e in wanted]
    for event, scripted in zip(gaze.events, wanted, strict=True):
        assert (event.start, event.end) == pytest.approx((scripted.start, scripted.end), abs=0.2)


def room(*places):
    """A wall with faces, each given by its left edge and its side."""
    picture = Image.new("RGB", SIZE, FACE.wall)
    for left, side in places:
        picture.paste(FACE(Pose()).crop((80, 70, 320, 310)).resize((side, side)), (left, 40))
    return picture


def held(*shots):
    """Each shot is a picture and its seconds, at two frames a second."""
    frames = [picture for picture, seconds in shots for _ in range(int(2 * seconds))]
    return [(n / 2, picture) for n, picture in enumerate(frames)]


def test_looks_are_found_but_not_blinks_quick_glances_or_shifts():
    moves = [
        Move("eyes_x", 1, 1.5, 0.2),
        Move("shut", 2.2, 2.6, 1),
        Move("head_x", 3.2, 4, -35),
        Move("eyes_x", 4.8, 4.95, -0.2),
        Move("eyes_y", 5.6, 6.2, 0.12),
        Move("shift", 7, 8, 60, ramp=0.4),
        Move("zoom", 9, 9.8, 0.2),
    ]
    gaze = watched(filmed(moves, np.arange(0, 11, 1 / 15)))
    assert_found(gaze, moves)
    assert gaze.quality["face_found"] == 1


def test_frames_at_uneven_times_give_events_at_their_true_times():
    assert_found(watched(filmed(GLANCE, [0, 0.7, *np.arange(0.9, 1.7, 0.04), 2.5, 3.4, 3.5])), GLANCE)


def test_a_picture_that_changes_size_is_not_a_move_away():
    timed = filmed(GLANCE, np.arange(0, 4, 0.1))
    assert_found(watched((t, p.resize((320, 180)) if t > 2.8 else p) for t, p in timed), GLANCE)


@pytest.mark.parametrize("jump", [(0, 35), (0, -45), (60, 0), (-50, 40)])
def test_a_face_that_jumps_is_fitted_afresh(jump):
    before = room((130, 160))
    after = before.rotate(0, translate=jump, fillcolor=FACE.wall)
    gaze = watched(held((before, 1.5), (after, 1)))
    assert (gaze.events, gaze.quality["face_found"]) == ((), 1)


@pytest.mark.parametrize("rotation", [0, 90, -90, 180])
def test_a_phones_upright_video_is_read_as_it_is_shown(rotation):
    file = io.BytesIO()
    with av.open(file, "w", "mp4") as container:
        stream = container.add_stream("libx264", 10, {"preset": "ultrafast", "threads": "1"})
        stream.codec_context.width, stream.codec_context.height = SIZE if rotation % 180 else SIZE[::-1]
        stream.set_display_rotation(rotation)
        for _, picture in filmed(GLANCE, np.arange(0, 3, 0.1), SIZE[::-1]):
            container.mux(stream.encode(av.VideoFrame.from_image(picture.rotate(-rotation, expand=True))))
        container.mux(stream.encode(None))
    tracker = tracking.Tracker()
    with av.open(io.BytesIO(file.getvalue())) as container:
        for frame in container.decode(video=0):
            tracker.add(frame.time, frame)
    assert_found(tracker.finish(), GLANCE)


def decoded(picture, matrix="bt470bg", rotation=0, **flips):
    file = io.BytesIO()
    with av.open(file, "w", "mp4") as container:
        stream = container.add_stream("libx264", 10, {"x264-params": f"colormatrix={matrix}", "threads": "1"})
        stream.codec_context.width, stream.codec_context.height = picture.size
        stream.set_display_rotation(rotation, **flips)
        container.mux([*stream.encode(av.VideoFrame.from_image(picture)), *stream.encode(None)])
    with av.open(io.BytesIO(file.getvalue())) as container:
        return next(container.decode(video=0))


def lit(picture):
    return picture.convert("L").point(lambda level: level > 128).getbbox()


CORNER = ImageOps.expand(Image.new("RGB", (16, 16), "white"), (0, 0, 48, 32))


@pytest.mark.parametrize("rotation", [0, 90, -90, 180])
@pytest.mark.parametrize(("flip", "mirror"), [("hflip", ImageOps.mirror), ("vflip", ImageOps.flip)])
def test_a_video_that_its_file_mirrors_is_read_as_it_is_shown(rotation, flip, mirror):
    shown = tracking.as_shown(decoded(CORNER, rotation=rotation, **{flip: True}), VideoReformatter())
    assert lit(shown) == lit(mirror(CORNER.rotate(rotation, expand=True)))


@pytest.mark.parametrize("matrix", ["YCgCo", "bt2020c", "smpte2085", "chroma-derived-c", "ICtCp", "bt709"])
def test_a_picture_is_read_whatever_its_colour_matrix(matrix):
    assert lit(tracking.as_shown(decoded(CORNER, matrix), VideoReformatter())) == lit(CORNER)


def webcam(timed):
    """With a sensor's noise, and an exposure that hunts."""
    chance = np.random.default_rng(0)
    for seconds, picture in timed:
        pixels = np.asarray(picture) * (0.8 + 0.04 * np.sin(3 * seconds))
        pixels += chance.normal(0, 2, (*pixels.shape[:2], 1))
        yield seconds, Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def test_a_speaker_who_only_sways_and_talks_is_seldom_read_again(monkeypatch):
    calls, read = [], faces.read
    monkeypatch.setattr(faces, "read", lambda *given: calls.append(1) or read(*given))
    gaze = watched(webcam(filmed([], np.arange(0, 4.5, 0.3))))
    assert (gaze.events, gaze.reasons) == ((), {})
    assert len(calls) <= 5


@pytest.mark.parametrize(
    "move",
    [Move("eyes_x", 1, 1.6, 0.13), Move("head_x", 1, 1.6, 20), Move("zoom", 1, 1.6, -0.13, ramp=0.3)],
    ids=lambda move: move.kind,
)
def test_a_small_move_is_not_lost_in_a_webcams_noise(move):
    assert_found(watched(webcam(filmed([move], np.arange(0, 3, 0.1)))), [move])


@pytest.mark.parametrize(
    "times", [(0, 1, 2), (7, 8, 9), (0, 0.5, 1, 9)], ids=["stops", "starts late", "freezes"]
)
def test_a_camera_that_is_mostly_off_gives_no_count(times):
    gaze = watched([(seconds, room((130, 160))) for seconds in times], duration=10)
    assert set(gaze.reasons) == set(GAZE_FEATURES)
    assert gaze.quality["face_found"] < 0.5


@pytest.mark.parametrize(
    ("shots", "reason"),
    [
        ([], tracking.NO_FRAMES),
        ([([], 2)], tracking.NO_FACE),
        ([([(20, 160), (240, 150)], 2)], tracking.SEVERAL_FACES),
        ([([(20, 160)], 3), ([(20, 160), (240, 150)], 4)], tracking.SEVERAL_FACES),
        ([([(130, 160)], 1.5), ([], 3.5)], tracking.SELDOM.format(0.3, 0.5)),
        ([([(130, 160)], 0.5)], tracking.BRIEF),
    ],
)
def test_what_cannot_be_measured_has_its_reason(shots, reason):
    gaze = watched(held(*[(room(*places), seconds) for places, seconds in shots]))
    assert (gaze.events, gaze.reasons) == ((), dict.fromkeys(GAZE_FEATURES, reason))


def test_a_speaker_who_leaves_is_found_again_and_the_gap_shows_in_the_quality():
    gaze = watched(held((room((20, 160)), 2), (room(), 1), (room((240, 160)), 2)))
    assert (gaze.events, gaze.reasons, gaze.quality["face_found"]) == ((), {}, pytest.approx(0.8))


def test_a_small_face_in_the_background_is_passed_over():
    assert not watched(held((room((20, 190), (300, 80)), 2))).reasons


def test_a_face_that_fills_an_upright_picture_is_found():
    assert not watched(held((FACE(Pose()).crop((120, 60, 280, 344)), 1.5))).reasons
