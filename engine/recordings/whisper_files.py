"""Find or fetch the speech recogniser. Its published files are pinned by hash, and converted once."""

import shutil
import sys
import tempfile
from pathlib import Path

from engine import hub
from engine.cache import cache_dir
from engine.fetching import chosen_folder, digest, installed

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
_LAYOUT = f"{', '.join(SHA256)} from huggingface.co/{REPOSITORY}"


def fetch() -> Path:
    """The converted model's folder, made again if it is missing or damaged."""
    return installed(
        "the speech recogniser",
        cache_dir() / "speech" / REPOSITORY.partition("/")[2],
        is_whole=_is_intact,
        install=_install,
        way_round=f"set EVENHAND_SPEECH_MODEL to a folder with {_LAYOUT}",
    )


def _hashes(folder: Path) -> bytes:
    return "".join(f"{digest(folder / name)}  {name}\n" for name in _CONVERTED).encode()


def _is_intact(folder: Path) -> bool:
    return (folder / _HASHES).is_file() and (folder / _HASHES).read_bytes() == _hashes(folder)


def _install(folder: Path) -> None:
    from engine.recordings.conversion import convert

    folder.mkdir(exist_ok=True)
    for abandoned in folder.glob("partial-*"):
        shutil.rmtree(abandoned)
    with tempfile.TemporaryDirectory(dir=folder, prefix="partial-") as scratch:
        if not (source := chosen_folder("EVENHAND_SPEECH_MODEL", SHA256, _LAYOUT)):
            source = Path(scratch)
            print("Downloading the speech recogniser (290 MB, once)...", file=sys.stderr, flush=True)
            for name, expected in SHA256.items():
                hub.download(REPOSITORY, REVISION, name, expected, source)
        convert(source, folder)
        shutil.copyfile(source / "tokenizer.json", folder / "tokenizer.json")
    (folder / _HASHES).write_bytes(_hashes(folder))
