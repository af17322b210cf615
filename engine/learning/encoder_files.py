"""Find or fetch the sentence encoder's two files, which are pinned by hash."""

import os
import sys
from pathlib import Path

from filelock import FileLock

from engine import hub
from engine.cache import cache_dir

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
NETWORK = "onnx/model_quantized.onnx"
TOKENIZER = "tokenizer.json"
SHA256 = {
    NETWORK: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
_LAYOUT = f"{NETWORK} and {TOKENIZER} from huggingface.co/{REPOSITORY}"


class EncoderUnavailable(RuntimeError):
    """The encoder is not on this machine and could not be fetched. The message says what to do."""


def fetch() -> Path:
    """The encoder's folder. Files that are missing or damaged are downloaded first."""
    if chosen := os.environ.get("EVENHAND_ENCODER"):
        folder = Path(chosen).expanduser()
        if lacking := _lacking(folder):
            raise EncoderUnavailable(
                f"EVENHAND_ENCODER is {chosen}, where {lacking[0]} is missing or is not the expected file. "
                f"Point it at a folder with {_LAYOUT}, or unset it."
            )
        return folder
    folder = cache_dir() / "encoders" / REPOSITORY.partition("/")[2]
    if not _lacking(folder):
        return folder
    try:
        (folder / NETWORK).parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            # Another process may have finished while this one waited.
            for name in _lacking(folder):
                print(f"Downloading {name} of the sentence encoder, once...", file=sys.stderr, flush=True)
                hub.download(REPOSITORY, REVISION, name, SHA256[name], folder)
    except Exception as error:  # The hub's client and its HTTP library share no narrower base.
        raise EncoderUnavailable(
            f"Could not fetch the sentence encoder into {folder} ({type(error).__name__}: {error}). Check "
            "the connection and that the folder is writable, then run `evenhand fetch`. Or set "
            f"EVENHAND_ENCODER to a folder with {_LAYOUT}."
        ) from error
    return folder


def _lacking(folder: Path) -> list[str]:
    return [name for name in SHA256 if hub.digest(folder / name) != SHA256[name]]
