"""Find or fetch the speech recogniser. Its published files are pinned by hash, and converted once."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from filelock import FileLock

from engine import hub
from engine.cache import cache_dir

REPOSITORY = "openai/whisper-base"
REVISION = "e37978b90ca9030d5170a5c07aadb050351a65bb"
SHA256 = {
    "config.json": "a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1",
    "generation_config.json": "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4",
    "tokenizer.json": "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566",
    "model.safetensors": "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
}
# The converted files' bytes depend on the converter's version, so their hashes are taken when they are made.
_CONVERTED = ("config.json", "model.bin", "tokenizer.json", "vocabulary.json")
_HASHES = "hashes.txt"


class RecogniserUnavailable(RuntimeError):
    """The recogniser is not on this machine and could not be fetched. The message says what to do."""


def fetch() -> Path:
    """The converted model's folder, made again if it is missing or damaged."""
    folder = cache_dir() / "speech" / REPOSITORY.partition("/")[2]
    if _is_intact(folder):
        return folder
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            # Another process may have finished while this one waited.
            if not _is_intact(folder):
                _install(folder)
    except Exception as error:  # The hub's client and its HTTP library share no narrower base.
        raise RecogniserUnavailable(
            f"Could not fetch the speech recogniser into {folder} ({type(error).__name__}: {error}). Check "
            "the connection and that the folder is writable, then run `evenhand fetch`. Or set "
            f"EVENHAND_SPEECH_MODEL to a folder with {', '.join(SHA256)} from huggingface.co/{REPOSITORY}."
        ) from error
    return folder


def _hashes(folder: Path) -> bytes:
    return "".join(f"{hub.digest(folder / name)}  {name}\n" for name in _CONVERTED).encode()


def _is_intact(folder: Path) -> bool:
    return (folder / _HASHES).is_file() and (folder / _HASHES).read_bytes() == _hashes(folder)


def _install(folder: Path) -> None:
    from engine.recordings.conversion import convert

    for abandoned in folder.glob("partial-*"):
        shutil.rmtree(abandoned)
    with tempfile.TemporaryDirectory(dir=folder, prefix="partial-") as scratch:
        if chosen := os.environ.get("EVENHAND_SPEECH_MODEL"):
            source = Path(chosen).expanduser()
            for name, expected in SHA256.items():
                if hub.digest(source / name) != expected:
                    raise ValueError(f"{source / name} is missing or is not the expected file")
        else:
            source = Path(scratch)
            print("Downloading the speech recogniser (290 MB, once)...", file=sys.stderr, flush=True)
            for name, expected in SHA256.items():
                hub.download(REPOSITORY, REVISION, name, expected, source)
        convert(source, folder)
        shutil.copyfile(source / "tokenizer.json", folder / "tokenizer.json")
    (folder / _HASHES).write_bytes(_hashes(folder))
