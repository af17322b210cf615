import hashlib
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

from engine.errors import ModelUnavailable
from engine.language import pipeline


def write_pipeline(folder):
    folder.mkdir(parents=True)
    (folder / "config.cfg").touch()
    (folder / "meta.json").write_text('{"lang": "en", "name": "tiny", "version": "1.0"}')
    return folder


def unpack(scratch):
    write_pipeline(scratch / "package" / "site-packages" / pipeline.NAME / "inner")


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    """An empty cache, on a machine with no pipeline installed."""
    monkeypatch.setenv("EVENHAND_CACHE_DIR", str(tmp_path))
    monkeypatch.delenv("EVENHAND_SPACY_MODEL", raising=False)
    monkeypatch.setattr(pipeline, "NAME", "a_pipeline_nobody_installed")


@pytest.fixture
def downloads(empty_cache, monkeypatch):
    """Lists the downloads made."""
    made = []

    async def download(scratch):
        made.append(scratch)
        unpack(scratch)

    monkeypatch.setattr(pipeline, "_download", download)
    return made


@pytest.fixture
def package(empty_cache, monkeypatch):
    """A channel's record of a 2.5 MB package, which arrives in five chunks."""
    chunks = [bytes(500_000)] * 5
    digest = hashlib.sha256(b"".join(chunks))
    record = SimpleNamespace(url="unused", sha256=digest.digest(), size=2_500_000, chunks=chunks, unpacked=[])

    async def query(*args, **kwargs):
        return [[record]]

    async def download_to_writer(client, url, writer):
        for chunk in record.chunks:
            writer.write(chunk)

    def extract(file, folder):
        record.unpacked.append(file.read_bytes())
        unpack(folder.parent)

    monkeypatch.setattr(pipeline, "SHA256", digest.hexdigest())
    monkeypatch.setattr("rattler.Gateway.query", query)
    monkeypatch.setattr("rattler.package_streaming.download_to_writer", download_to_writer)
    monkeypatch.setattr("rattler.package_streaming.extract", extract)
    return record


@pytest.mark.parametrize(
    ("size", "lines"),
    [(2_500_000, ["1.0 MB (40%)", "2.0 MB (80%)", "2.5 MB (100%)"]), (None, ["1.0 MB", "2.0 MB"])],
)
def test_a_download_reports_each_megabyte_on_standard_error(package, capsys, size, lines):
    package.size = size
    pipeline.fetch()
    printed = capsys.readouterr()
    assert [line.strip() for line in printed.err.splitlines()[1:-1]] == lines
    assert not printed.out
    assert package.unpacked == [b"".join(package.chunks)]


def test_a_download_with_another_hash_is_never_unpacked(package):
    package.chunks.pop()
    with pytest.raises(ModelUnavailable, match="does not have the expected hash"):
        pipeline.fetch()
    assert not package.unpacked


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
    with pytest.raises(ModelUnavailable, match=r"connection reset.*EVENHAND_SPACY_MODEL"):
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
    with pytest.raises(ModelUnavailable, match="holds no spaCy pipeline"):
        pipeline.fetch()


def test_imports_and_the_fingerprint_do_not_load_spacy():
    script = (
        "import sys; from engine.language import masking, rewriting; masking.fingerprint();"
        "assert 'spacy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(pipeline.__file__).parents[2])
