import tempfile

import numpy as np
import pytest

from engine.errors import ModelUnavailable
from engine.recordings import decoding, listening, pieces, results, voicing, whisper_files
from engine.recordings.extract import extract
from engine.recordings.readings import Draft, Reading
from engine.recordings.results import FEATURES, GAZE_FEATURES, SPEECH_FEATURES
from engine.recordings.sound import Sound
from engine.recordings.words import Word
from tests.engine.recordings.clips import INSERTED, RATE, SAID, SPAN, noise, speech, write


@pytest.fixture
def sound_of(monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")

    def sound_of(path):
        with path.open("rb") as file, decoding.reading(file, path.suffix[1:]) as container:
            return Sound(container, store)

    with tempfile.TemporaryFile() as store:
        yield sound_of


def silences(sound):
    return np.array(voicing.runs(~voicing.find(sound).speaking)) / 100


FORMS = {
    "telephone": ("a.wav", lambda x: x, {"rate": 8_000, "codec": "pcm_mulaw"}),
    "odd rate, quiet, off centre": ("a.wav", lambda x: x / 50 + 0.01, {"rate": 37_123}),
    "one channel": ("a.wav", lambda x: [0 * x, x], {"rate": 44_100}),
    "opposite channels": ("a.mp4", lambda x: [x, -x], {}),
    "hiss": ("a.mp3", lambda x: x + noise(len(x) / RATE, x.std() / 10), {}),
    "muted in the pause": ("a.webm", lambda x: x, {"lost": (5, 5.7)}),
}


@pytest.mark.parametrize("form", FORMS)
def test_speech_and_its_pause_are_placed_in_any_form(sound_of, tmp_path, form):
    name, change, options = FORMS[form]
    found = silences(sound_of(write(tmp_path / name, change(speech()), **options)))
    # The second sentence starts with "s" and ends with "t", which lie above a telephone's band.
    slack = 0.2 if form == "telephone" else 0.12
    assert (found[0, 1], found[-1, 0]) == pytest.approx(SPAN, abs=slack)
    assert max(found[1:-1].tolist(), key=np.ptp) == pytest.approx(INSERTED, abs=slack)


@pytest.mark.parametrize(("seconds", "counted"), [(0.1, False), (0.2, True)])
def test_a_silence_counts_from_fifteen_hundredths(sound_of, tmp_path, seconds, counted):
    at = int(np.abs(speech()[: 2 * RATE]).argmax())
    samples = np.insert(speech(), at, np.zeros(int(seconds * RATE)))
    found = silences(sound_of(write(tmp_path / "a.wav", samples)))
    assert any(start < at / RATE + seconds / 2 < end for start, end in found) == counted


@pytest.mark.parametrize("samples", [np.zeros(3 * RATE), noise(3), noise(0.05), np.sin(np.arange(RATE) / 6)])
def test_silence_noise_and_a_tone_are_not_speech(sound_of, tmp_path, samples):
    assert voicing.find(sound_of(write(tmp_path / "a.wav", samples))) is None


def test_pieces_hold_all_the_speech_and_end_in_pauses(sound_of, tmp_path):
    sound = sound_of(write(tmp_path / "a.wav", np.tile(speech(), 4), rate=RATE))
    voiced = voicing.find(sound)
    cut = list(pieces.cut(sound, voiced))
    assert sum(piece.speaking.sum() for piece in cut) == voiced.speaking.sum()
    assert all(len(piece.ticks) <= pieces.LONGEST and not piece.speaking[-1] for piece in cut)


def test_words_with_no_sound_behind_them_are_dropped_and_mark_the_reading():
    piece = pieces.Piece(np.arange(100, 300), np.zeros(0), np.arange(200) < 100, np.zeros(200))
    right = [Draft("We", 0, 40, 1), Draft("won.", 40, 150, 1)]
    looped = Reading(piece, [*right, Draft("Um,", 150, 190, 1), *[Draft("won", 190, 190, 1)] * 5])
    assert list(looped.words()) == [Word("We", 1, 1.4, 1), Word("won.", 1.4, 2, 1)]
    assert looped.misfit > Reading(piece, right).misfit == 0 < Reading(piece, []).misfit


def test_a_video_with_no_face_is_measured_from_its_sound(tmp_path):
    shares = []
    analysis = extract(write(tmp_path / "a.webm", speech(), frames=[0, 0.4, 3, 11]), shares.append)
    assert analysis.features["response_length"] == pytest.approx(len(SAID.split()), rel=0.05)
    assert "we had a wedding to supply" in analysis.transcript
    supply, so = (next(w for w in analysis.words if w.text.startswith(text)) for text in ("supply", "So"))
    assert (supply.end, so.start) == pytest.approx(INSERTED, abs=0.1)
    assert analysis.fillers[0].text.lower() == "um,"
    assert analysis.quality["recognition_confidence"] > 0.7
    assert analysis.reasons == dict.fromkeys(GAZE_FEATURES, "No face was found in the picture.")
    assert shares == sorted(shares) and shares[-1] == 1


def test_no_sound_track_gives_nulls(tmp_path):
    analysis = extract(write(tmp_path / "a.mp4", frames=[0, 1]))
    assert analysis.features == dict.fromkeys(FEATURES)
    assert {analysis.reasons[name] for name in SPEECH_FEATURES} == {results.NO_SOUND}


@pytest.mark.faults
def test_music_gives_nulls(tmp_path):
    time = np.arange(20 * RATE) / RATE
    pitch = 220 * 2 ** (np.floor(time * 2.5) * 5 % 12 / 12)
    tune = sum(np.sin(2 * np.pi * n * pitch * time) / n for n in (1, 2, 3)) * np.exp(-3 * (time % 0.4)) / 4
    analysis = extract(write(tmp_path / "a.wav", tune))
    assert analysis.features == dict.fromkeys(FEATURES)
    assert analysis.reasons["response_length"] in (listening.NO_SPEECH, listening.NOT_RECOGNISED)


@pytest.mark.faults
def test_in_loud_noise_the_words_are_counted_and_the_pauses_are_not(tmp_path):
    samples = speech() + noise(len(speech()) / RATE, speech().std() * 0.9)
    analysis = extract(write(tmp_path / "a.wav", samples / 2))
    assert analysis.features["response_length"] > 20
    assert analysis.reasons["pause_ratio"] == analysis.reasons["silences_per_token"] == results.TOO_NOISY


@pytest.mark.faults
def test_a_repeated_answer_is_counted_each_time(tmp_path):
    analysis = extract(write(tmp_path / "a.mp3", np.tile(speech(), 7)))
    assert analysis.features["response_length"] == pytest.approx(7 * len(SAID.split()), rel=0.05)
    assert [word.start for word in analysis.words] == sorted(word.start for word in analysis.words)


def test_a_damaged_model_is_not_used_and_other_weights_are_refused(tmp_path, monkeypatch):
    intact, copy = whisper_files.fetch(), tmp_path / "speech" / "whisper-base"
    copy.mkdir(parents=True)
    for file in intact.iterdir():
        (copy / file.name).symlink_to(file)
    monkeypatch.setenv("EVENHAND_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("EVENHAND_SPEECH_MODEL", str(intact))
    assert whisper_files.fetch() == copy
    (copy / "model.bin").unlink()
    (copy / "model.bin").write_bytes(b"damaged")
    with pytest.raises(ModelUnavailable, match="is not the expected file"):
        whisper_files.fetch()
