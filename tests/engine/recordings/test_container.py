import io
import os
import subprocess
import sys
from pathlib import Path

import av
import pytest

from engine.errors import BadInput
from engine.recordings import confinement, container, decoding, probing
from engine.recordings.container import identify
from engine.recordings.limits import MAX_BYTES, MAX_SECONDS
from tests.engine.recordings.clips import SPOKEN, noise, write

UNEVEN = [0, 0.03, 0.1, 0.5, 0.53, 1.4, 2.9]


@pytest.fixture
def unconfined(monkeypatch):
    """Starting a process costs more than the check that it runs."""

    def run(jobs, **limits):
        jobs[0].file.seek(0)
        return [probing.probe(jobs[0].file, None, **jobs[0].options)]

    monkeypatch.setattr(confinement, "run", run)


@pytest.mark.parametrize(
    ("name", "sound", "frames", "media_type"),
    [
        ("a.webm", True, UNEVEN, "video/webm"),
        ("a.webm", False, UNEVEN, "video/webm"),
        ("a.webm", True, (), "audio/webm"),
        ("a.mp4", True, UNEVEN, "video/mp4"),
        ("a.mp4", True, (), "audio/mp4"),
        ("a.wav", True, (), "audio/wav"),
        ("a.mp3", True, (), "audio/mpeg"),
    ],
)
def test_a_recording_is_told_by_its_content(unconfined, tmp_path, name, sound, frames, media_type):
    path = write(tmp_path / name, noise(3) if sound else None, frames)
    found = identify(path.rename(tmp_path / "no ending"))
    assert (found.media_type, found.has_sound, found.suffix) == (media_type, sound, path.suffix)
    assert found.duration == pytest.approx(3, abs=0.11)


def test_an_upload_in_memory_is_read_and_left_rewound():
    upload = io.BytesIO(SPOKEN.read_bytes())
    assert identify(upload, "Answer.WEBM").duration == pytest.approx(11.75, abs=0.05)
    assert upload.tell() == 0


def test_the_ending_of_another_format_is_refused():
    with pytest.raises(BadInput, match=r"ends in \.mp3, but the content is WebM"):
        identify(SPOKEN, "answer.mp3")


@pytest.mark.parametrize("name", ["a.webm", "a.mp4", "a.wav", "a.mp3"])
@pytest.mark.parametrize("kept", [0.01, 0.5])
def test_a_file_cut_short_is_refused(unconfined, tmp_path, name, kept):
    data = write(tmp_path / name, noise(4)).read_bytes()
    with pytest.raises(BadInput, match="damaged or cut short"):
        identify(io.BytesIO(data[: int(len(data) * kept)]), name)


@pytest.mark.parametrize("name", ["a.webm", "a.mp4", "a.mp3"])
def test_a_damaged_middle_is_refused_and_not_taken_for_a_pause(unconfined, tmp_path, name):
    data = bytearray(write(tmp_path / name, noise(6)).read_bytes())
    third = len(data) // 3
    data[third : 2 * third] = noise(6).tobytes()[:third]
    with pytest.raises(BadInput, match="damaged"):
        identify(io.BytesIO(data), name)


def test_a_tag_inside_an_mp3_is_passed_over_wherever_it_falls(unconfined, tmp_path):
    with av.open(write(tmp_path / "a.mp3", noise(2))) as whole:
        packets = [bytes(packet) for packet in whole.demux()]
    tag = b"ID3\x03\0\0\0\0\0\x10TIT2\0\0\0\x06\0\0\0hello"
    for at in range(30, 46):
        data = b"".join([*packets[:at], tag, *packets[at:]])
        assert identify(io.BytesIO(data)).duration == pytest.approx(2, abs=0.11)


def test_a_wav_written_to_a_pipe_states_no_length(unconfined, tmp_path):
    data = bytearray(write(tmp_path / "a.wav", noise(1)).read_bytes())
    at = data.index(b"data") + 4
    data[4:8] = data[at : at + 4] = b"\xff" * 4
    assert identify(io.BytesIO(data)).duration == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("name", ["stated.mp4", "unstated.webm"])
def test_the_limit_on_length(unconfined, tmp_path, name):
    assert identify(write(tmp_path / name, frames=[0, 1, MAX_SECONDS - 2, MAX_SECONDS - 1])).has_picture
    with pytest.raises(BadInput, match="longer than the limit of 30 minutes"):
        identify(write(tmp_path / name, frames=[0, 1, MAX_SECONDS + 5, MAX_SECONDS + 6]))


def test_the_limits_on_size(unconfined, tmp_path, monkeypatch):
    (path := tmp_path / "a.webm").touch()
    with pytest.raises(BadInput, match="empty"):
        identify(path)
    os.truncate(path, MAX_BYTES + 1)
    with pytest.raises(BadInput, match="larger than the limit of 1,024 MB"):
        identify(path)
    monkeypatch.setattr(probing, "MAX_PIXELS", 64 * 48 - 1)
    with pytest.raises(BadInput, match="picture is larger"):
        identify(write(path, frames=[0, 1]))


def test_what_browsers_cannot_play_can_still_be_measured(unconfined, tmp_path):
    path = write(tmp_path / "a.mp4", frames=[0, 1], codec="mpeg4")
    with pytest.raises(BadInput, match="coded as mpeg4, which browsers do not play"):
        identify(path)
    assert identify(path, to_play=False).has_picture


LISTS = [
    "ffconcat version 1.0\nfile other.mp3\n",
    "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.mp3\n#EXT-X-ENDLIST\n",
]


@pytest.mark.parametrize("text", LISTS)
@pytest.mark.parametrize("disguise", [b"", b"ID3\x04" + bytes(6)])
def test_a_list_of_other_files_is_not_followed(unconfined, tmp_path, monkeypatch, text, disguise):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "other.mp3", noise(1))
    (tmp_path / "list.mp3").write_bytes(disguise + text.encode())
    with pytest.raises(BadInput, match="damaged" if disguise else container.ACCEPTED):
        identify(tmp_path / "list.mp3")


def test_even_a_demuxer_of_lists_could_open_no_other_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(decoding._DEMUXERS, "mp3", "concat")
    write(tmp_path / "other.mp3", noise(1))
    with pytest.raises(BadInput), decoding.reading(io.BytesIO(LISTS[0].encode()), "mp3"):
        pass


def test_the_caller_loads_no_decoder_and_no_model():
    code = "import sys, engine.recordings.extract; print({'av', 'numpy', 'ctranslate2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[3]) == b"set()\n"
