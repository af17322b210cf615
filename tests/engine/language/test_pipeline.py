import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from engine.language import pipeline


def write_pipeline(folder):
    folder.mkdir(parents=True)
    (folder / "config.cfg").touch()
    (folder / "meta.json").write_text('{"lang": "en", "name": "tiny", "version": "1.0"}')
    return folder


def unpack(scratch):
    write_pipeline(scratch / "package" / "site-packages" / pipeline.NAME / "inner")


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    """An empty cache, on a machine with no pipeline installed. Lists the downloads made."""
    made = []

    async def download(scratch):
        made.append(scratch)
        unpack(scratch)

    monkeypatch.setenv("EVENHAND_CACHE_DIR", str(tmp_path))
    monkeypatch.delenv("EVENHAND_SPACY_MODEL", raising=False)
    monkeypatch.setattr(pipeline, "NAME", "a_pipeline_nobody_installed")
    monkeypatch.setattr(pipeline, "_download", download)
    return made


def test_callers_at_once_share_one_download(downloads, capsys):
    with ThreadPoolExecutor(4) as pool:
        [folder] = set(pool.map(lambda _: pipeline.fetch(), range(4)))
    assert (folder / "meta.json").exists()
    assert len(downloads) == 1
    printed = capsys.readouterr()
    assert "Downloading" in printed.err
    assert not printed.out


def test_a_cut_download_leaves_nothing_and_says_what_to_do(downloads, monkeypatch, tmp_path):
    async def cut(scratch):
        unpack(scratch)
        raise OSError("connection reset")

    monkeypatch.setattr(pipeline, "_download", cut)
    with pytest.raises(pipeline.PipelineUnavailable, match=r"connection reset.*EVENHAND_SPACY_MODEL"):
        pipeline.fetch()
    assert not list(tmp_path.rglob("meta.json"))


def test_a_damaged_copy_is_replaced(downloads):
    (pipeline.fetch() / "config.cfg").unlink()
    assert (pipeline.fetch() / "config.cfg").exists()


def test_a_chosen_folder_is_used_without_a_download(downloads, monkeypatch, tmp_path):
    chosen = write_pipeline(tmp_path / "mine")
    monkeypatch.setenv("EVENHAND_SPACY_MODEL", str(chosen))
    assert (pipeline.fetch(), pipeline.version(), downloads) == (chosen, "en_tiny-1.0", [])


def test_an_installed_pipeline_is_used_without_a_download(downloads, monkeypatch, tmp_path):
    inner = write_pipeline(tmp_path / "site" / pipeline.NAME / "inner")
    (inner.parent / "__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert (pipeline.fetch(), downloads) == (inner, [])


def test_a_chosen_folder_with_no_pipeline_is_an_error(monkeypatch, tmp_path):
    monkeypatch.setenv("EVENHAND_SPACY_MODEL", str(tmp_path / "missing"))
    with pytest.raises(pipeline.PipelineUnavailable, match="holds no spaCy pipeline"):
        pipeline.fetch()


def test_imports_and_the_fingerprint_do_not_load_spacy():
    script = (
        "import sys; from engine.language import masking, rewriting; masking.fingerprint();"
        "assert 'spacy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(pipeline.__file__).parents[2])
