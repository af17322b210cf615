import hashlib
import os
import zipfile

import pytest

from engine.errors import ModelUnavailable
from engine.recordings.gaze import files


@pytest.fixture
def index(tmp_path, monkeypatch):
    """Points pip at a folder, with an empty cache. Gives a way to put a wheel there."""
    (tmp_path / "index").mkdir()
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "index"))
    monkeypatch.setenv("EVENHAND_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.delenv("EVENHAND_FACE_MODELS", raising=False)
    monkeypatch.setattr(
        files, "SHA256", {name: hashlib.sha256(b"model").hexdigest() for name in files.SHA256}
    )

    def publish(content):
        path = tmp_path / "index/mediapipe-0.10.21-cp311-cp311-manylinux_2_28_x86_64.whl"
        with zipfile.ZipFile(path, "w") as wheel:
            about = "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21\n"
            wheel.writestr("mediapipe-0.10.21.dist-info/METADATA", about)
            wheel.writestr("mediapipe-0.10.21.dist-info/WHEEL", "Wheel-Version: 1.0\n")
            for name in files.SHA256:
                wheel.writestr(f"mediapipe/modules/face/{name}", content)
        return path

    return publish


def test_the_models_come_once_from_pips_own_index_and_a_damaged_one_is_replaced(index, tmp_path):
    (tmp_path / "cache/faces").mkdir(parents=True)
    (tmp_path / "cache/faces" / files.MESH).write_bytes(b"mod")
    wheel = index(b"model")
    folder = files.fetch()
    wheel.unlink()
    assert files.fetch() == folder
    assert [(folder / name).read_bytes() for name in files.SHA256] == [b"model"] * 3
    assert not list(folder.glob("partial-*"))


def test_models_with_another_hash_are_not_kept(index, tmp_path):
    index(b"another")
    with pytest.raises(ModelUnavailable, match="expected hash"):
        files.fetch()
    assert not list(tmp_path.rglob("*.tflite"))


def test_a_failed_download_says_why_and_what_to_do(index):
    with pytest.raises(ModelUnavailable, match=r"No matching distribution.*EVENHAND_FACE_MODELS"):
        files.fetch()


def test_a_chosen_folder_is_checked_and_used(index, tmp_path, monkeypatch):
    monkeypatch.setenv("EVENHAND_FACE_MODELS", str(tmp_path))
    with pytest.raises(ModelUnavailable, match=f"{files.DETECTOR} is missing"):
        files.fetch()
    for name in files.SHA256:
        (tmp_path / name).write_bytes(b"model")
    assert files.fetch() == tmp_path
