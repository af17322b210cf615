import io
import json
import sys

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from engine.recordings import extract
from engine.recordings.results import FEATURES
from tests.engine.recordings.clips import RATE, SPOKEN, write


def features(*arguments):
    call_command("features", *map(str, arguments), stdout=(output := io.StringIO()))
    return output.getvalue()


@pytest.fixture
def silence(tmp_path):
    return write(tmp_path / "silence.wav", np.zeros(RATE))


def test_silence_on_standard_input_gives_nine_nulls_with_reasons(silence, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(silence.read_bytes())))
    found = json.loads(features("-", "--json"))
    assert [found[name] for name in FEATURES] == [None] * 9
    assert found["reasons"]["pause_ratio"] == "No speech was found in the sound."
    assert found["reasons"]["gaze_optical"] == "The recording has no picture."


def test_a_typed_transcript_is_counted(silence, tmp_path):
    (tmp_path / "said.txt").write_text("Um, hello\nthere, you.", encoding="utf-8-sig")
    lines = [
        " ".join(line.split())
        for line in features(silence, "--transcript", tmp_path / "said.txt").splitlines()
    ]
    assert {"Response length 4", "Filler ratio 0.25", "Pause ratio not measured"} <= set(lines)


@pytest.mark.parametrize(("name", "message"), [("absent.wav", "no such file"), (__file__, "not WebM, MP4")])
def test_bad_input_is_named(name, message):
    with pytest.raises(CommandError, match=f"{name}: .*{message}") as stop:
        features(name)
    assert stop.value.returncode == 2


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "ctranslate2", None)
    assert not extract.installed()
    with pytest.raises(CommandError, match=r"pip install 'evenhand\[recordings\]'"):
        features(SPOKEN)
