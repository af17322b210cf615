"""Find or fetch the sentence encoder's two files, which are pinned by hash."""

import sys
from pathlib import Path

from engine import hub
from engine.cache import cache_dir
from engine.fetching import chosen_folder, installed, lacking

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
NETWORK = "onnx/model_quantized.onnx"
TOKENIZER = "tokenizer.json"
SHA256 = {
    NETWORK: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
_LAYOUT = f"{NETWORK} and {TOKENIZER} from huggingface.co/{REPOSITORY}"


def fetch() -> Path:
    """The encoder's folder. Files that are missing or damaged are downloaded first."""
    return chosen_folder("EVENHAND_ENCODER", SHA256, _LAYOUT) or installed(
        "the sentence encoder",
        cache_dir() / "encoders" / REPOSITORY.partition("/")[2],
        is_whole=lambda folder: not lacking(folder, SHA256),
        install=_install,
        way_round=f"set EVENHAND_ENCODER to a folder with {_LAYOUT}",
    )


def _install(folder: Path) -> None:
    (folder / NETWORK).parent.mkdir(parents=True, exist_ok=True)
    for name in lacking(folder, SHA256):
        print(f"Downloading {name} of the sentence encoder, once...", file=sys.stderr, flush=True)
        hub.download(REPOSITORY, REVISION, name, SHA256[name], folder)
