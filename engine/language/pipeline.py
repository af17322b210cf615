"""Find, fetch and load spaCy's small English pipeline, which is not on PyPI."""

import asyncio
import hashlib
import importlib.util
import io
import json
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from engine import fetching
from engine.cache import cache_dir
from engine.errors import ModelUnavailable

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer
    from spacy.language import Language

NAME = "en_core_web_sm"
VERSION = "3.8.0"
CHANNEL = "conda-forge"
PACKAGE = f"spacy-model-{NAME}"
SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"
TIMEOUT_SECONDS = 300
MEGABYTE = 1_000_000


def fetch() -> Path:
    """The pipeline's folder, downloaded first if this machine lacks it."""
    return _locate() or fetching.installed(
        f"spaCy's {NAME} from {CHANNEL}",
        _cached_folder(),
        is_whole=_is_pipeline,
        install=_install,
        way_round=f"run `python -m spacy download {NAME}`, or set EVENHAND_SPACY_MODEL to its folder",
    )


@cache
def load() -> Language:
    """The pipeline, loaded once a process. It is shared: pass `disable` to `pipe` rather than change it."""
    import spacy

    return spacy.load(fetch(), exclude=["lemmatizer", "senter"])


def version() -> str:
    """The name and version of the pipeline that `load` gives. Downloads nothing."""
    folder = _locate()
    if folder is None:
        return f"{NAME}-{VERSION}"
    meta = json.loads((folder / "meta.json").read_text(encoding="utf-8"))
    return f"{meta['lang']}_{meta['name']}-{meta['version']}"


def _locate() -> Path | None:
    if chosen := os.environ.get("EVENHAND_SPACY_MODEL"):
        if found := _pipeline_in(Path(chosen).expanduser()):
            return found
        raise ModelUnavailable(
            f"EVENHAND_SPACY_MODEL is {chosen}, which holds no spaCy pipeline. "
            "Point it at a folder with config.cfg and meta.json, or unset it."
        )
    installed = importlib.util.find_spec(NAME)
    if installed and installed.origin and (found := _pipeline_in(Path(installed.origin).parent)):
        return found
    cached = _cached_folder()
    return cached if _is_pipeline(cached) else None


def _cached_folder() -> Path:
    return cache_dir() / "spacy" / f"{NAME}-{VERSION}"


def _is_pipeline(folder: Path) -> bool:
    return (folder / "config.cfg").is_file() and (folder / "meta.json").is_file()


def _pipeline_in(folder: Path) -> Path | None:
    """A Python package keeps its pipeline one level down."""
    return next(filter(_is_pipeline, [folder, *sorted(folder.glob("*"))]), None)


def _install(target: Path) -> None:
    print(f"Downloading spaCy's {NAME} {VERSION} (13 MB, once)...", file=sys.stderr, flush=True)
    # Unpacked beside the target, so that one rename publishes the whole of it or nothing.
    with tempfile.TemporaryDirectory(dir=target.parent, prefix="partial-") as name:
        scratch = Path(name)
        # In a thread, because asyncio.run refuses to start under a caller's event loop.
        with ThreadPoolExecutor(1) as pool:
            pool.submit(asyncio.run, asyncio.wait_for(_download(scratch), TIMEOUT_SECONDS)).result()
        unpacked = _pipeline_in(scratch / "package" / "site-packages" / NAME)
        if unpacked is None:
            raise FileNotFoundError("the package holds no pipeline")
        if target.exists():
            target.rename(scratch / "damaged")
        unpacked.rename(target)
    print(f"Saved {NAME} in {target}", file=sys.stderr, flush=True)


async def _download(scratch: Path) -> None:
    await download_package(PACKAGE, SHA256, scratch)


async def download_package(package: str, sha256: str, scratch: Path) -> None:
    """Unpack one of spaCy's conda packages into `scratch`/package."""
    from rattler import Gateway
    from rattler.networking import Client
    from rattler.package_streaming import download_to_writer, extract

    expected = bytes.fromhex(sha256)
    gateway = Gateway(cache_dir=scratch / "index")
    found = await gateway.query([CHANNEL], ["noarch"], [f"{package} =={VERSION}"], recursive=False)
    record = next((record for records in found for record in records if record.sha256 == expected), None)
    if record is None:
        raise LookupError(f"the channel lists no {package} {VERSION} with the expected hash")
    archive = _Progress(record.size)
    await download_to_writer(Client(), record.url, archive)
    content = archive.getvalue()
    if hashlib.sha256(content).digest() != expected:
        raise ValueError("the download does not have the expected hash")
    file = scratch / "package.conda"
    file.write_bytes(content)
    extract(file, scratch / "package")


class _Progress(io.BytesIO):
    """Holds a download and reports each megabyte, in whole lines so that a log reads as a terminal does."""

    def __init__(self, size: int | None) -> None:
        super().__init__()
        self.size = size

    def write(self, chunk: ReadableBuffer, /) -> int:
        before = self.tell()
        written = super().write(chunk)
        received = self.tell()
        if received // MEGABYTE > before // MEGABYTE or (written and received == self.size):
            share = f" ({100 * received // self.size}%)" if self.size else ""
            print(f"  {received / MEGABYTE:4.1f} MB{share}", file=sys.stderr, flush=True)
        return written
