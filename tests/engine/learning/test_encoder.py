import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import huggingface_hub
import numpy as np
import pytest

from engine.errors import ModelUnavailable
from engine.learning import encoder, encoder_files, vector_cache
from engine.learning.encoder_files import NETWORK, TOKENIZER
from engine.learning.terms import tokens

TEXTS = ["<PERSON> is bossy.", "The report was late.", "", "They are domineering."]


def vectors(texts, file=None):
    return vector_cache.vectors(texts, file, lambda done, total: None)


@pytest.fixture
def encoded(monkeypatch):
    """The texts that reach the encoder."""
    seen, encode = [], encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda texts: seen.extend(texts) or encode(texts))
    return seen


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """An empty cache, and a stand-in for the hub that serves the files in the folder returned."""
    served = shutil.copytree(encoder_files.fetch(), tmp_path / "hub")

    def download(repository, name, *, local_dir, **options):
        shutil.copytree(served, local_dir, dirs_exist_ok=True)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setenv("EVENHAND_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.delenv("EVENHAND_ENCODER", raising=False)
    return served


def test_texts_of_like_meaning_lie_close():
    bossy, late, _, domineering = vectors(TEXTS)[:, : encoder.WIDTH]
    assert bossy @ domineering > bossy @ late


def test_the_end_of_a_long_text_is_read():
    words = tokens("The report was filed. " * 150 + "bossy")
    [encoding] = encoder.encode([words])
    assert set(encoding.owners) == {-1, *range(len(words))}


def test_only_new_texts_are_encoded_and_stored_vectors_are_the_same_bits(tmp_path, encoded):
    file = tmp_path / "cache.sqlite3"
    vectors(TEXTS[:3], file)
    encoded.clear()
    again = vectors(TEXTS * 2, file)
    assert encoded == [tokens(TEXTS[3])]
    assert again.tobytes() == vectors(TEXTS * 2).tobytes()
    assert b"bossy" not in file.read_bytes()


def test_another_encoders_vectors_are_not_used(tmp_path, encoded, monkeypatch):
    vectors(TEXTS, tmp_path / "cache")
    monkeypatch.setattr(encoder, "IDENTITY", "another")
    vectors(TEXTS, tmp_path / "cache")
    assert len(encoded) == 2 * len(TEXTS)


def test_an_erased_vector_is_gone_from_the_file(tmp_path):
    file = tmp_path / "cache.sqlite3"
    gone, kept = (row.tobytes()[-64:] for row in vectors(TEXTS[:2], file))
    assert gone in file.read_bytes()
    assert vector_cache.erase([TEXTS[0], "never stored"], file) == 1
    assert gone not in file.read_bytes()
    assert kept in file.read_bytes()
    assert vector_cache.erase(TEXTS, tmp_path / "absent") == 0


def test_several_writers_share_one_file(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: vectors(TEXTS, tmp_path / "cache"), range(4)))
    assert all(np.array_equal(result, results[0]) for result in results)
    assert vector_cache.erase(TEXTS, tmp_path / "cache") == len(TEXTS)


def test_telemetry_is_off_before_the_runtime_loads():
    program = """
import os, sys
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
def note(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"))
sys.addaudithook(note)
from engine.learning.encoder import encode
list(encode([["a"]]))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["1"]


def test_a_damaged_file_is_fetched_again(hub, capsys):
    folder = encoder_files.fetch()
    (folder / TOKENIZER).write_text("{}")
    capsys.readouterr()
    assert (encoder_files.fetch() / TOKENIZER).read_bytes() == (hub / TOKENIZER).read_bytes()
    assert NETWORK not in capsys.readouterr().err


def test_a_download_with_another_hash_is_not_kept(hub, tmp_path):
    (hub / NETWORK).write_bytes(b"something else")
    with pytest.raises(ModelUnavailable, match="expected hash"):
        encoder_files.fetch()
    assert not list((tmp_path / "cache").rglob("*.onnx"))


def test_a_failed_download_names_the_ways_on_and_a_chosen_folder_serves(hub, monkeypatch):
    def offline(*arguments, **options):
        raise ConnectionError("no network")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    with pytest.raises(ModelUnavailable, match=r"no network.*evenhand fetch.*EVENHAND_ENCODER"):
        encoder_files.fetch()
    monkeypatch.setenv("EVENHAND_ENCODER", str(hub))
    assert encoder_files.fetch() == hub
    (hub / TOKENIZER).unlink()
    with pytest.raises(ModelUnavailable, match=r"tokenizer\.json is missing"):
        encoder_files.fetch()
