"""Models that run code on this machine. Only the command line reaches these."""

import hashlib
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import reduce
from importlib import import_module
from pathlib import Path

from engine.errors import BadInput
from engine.formats import fold
from engine.outside.scores import ModelFailed, Scorer, Scores, checked


@contextmanager
def _guarded(doing: str) -> Iterator[None]:
    """Their code may raise anything, and what it prints must stay out of the result."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        raise ModelFailed(f"{doing} failed with {type(error).__name__}: {error}") from None


def python_function(path: str, batch: int) -> tuple[Scorer, str]:
    """The function at `module:function`, and a hash of its module's file."""
    name, _, function = path.partition(":")
    if not (name and function):
        raise BadInput("Name the function as python:module:function, such as python:my_model:score.")
    # As with `python -m`, a module in the current folder is found.
    sys.path.insert(0, str(Path.cwd()))
    with _guarded(f"Loading {path}"):
        module = import_module(name)
        call = reduce(getattr, function.split("."), module)
    if not callable(call):
        raise BadInput(f"{path} is not a function.")

    def score(texts: Sequence[str]) -> Scores:
        scores = []
        for start in range(0, len(texts), batch):
            some = texts[start : start + batch]
            with _guarded(path):
                reply = call(list(some))
                reply = list(reply) if isinstance(reply, Iterator) else reply
            scores += checked(reply, len(some))
        return scores

    source = Path(getattr(module, "__file__", None) or "")
    return score, hashlib.sha256(source.read_bytes()).hexdigest() if source.is_file() else ""


def hugging_face(name: str, label: str | None) -> tuple[Scorer, str, str]:
    """A text classifier's score for `label`, that label's name, and the model's revision."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        import torch  # noqa: F401
        from huggingface_hub import try_to_load_from_cache
        from transformers import pipeline
    except ImportError as error:
        raise BadInput(f"hf: models need an extra: pip install 'evenhand[huggingface]' ({error})") from None
    with _guarded(f"Loading {name}"):
        classify = pipeline("text-classification", model=name, top_k=None, trust_remote_code=False)
    config = classify.model.config
    labels = [config.id2label[index] for index in sorted(config.id2label)]
    if label is None and len(labels) <= 2:
        label = labels[-1]
    chosen = next((each for each in labels if label and fold(each) == fold(label)), None)
    if chosen is None:
        raise BadInput(f"Say which of the model's labels is a flag, with --model-label: {', '.join(labels)}.")

    def score(texts: Sequence[str]) -> Scores:
        with _guarded(name):
            rows = classify(list(texts), batch_size=32, truncation=True)
        return checked([{each["label"]: each["score"] for each in row}[chosen] for row in rows], len(texts))

    # The cache keeps each revision in a folder named for its commit.
    cached = None if Path(name).is_dir() else try_to_load_from_cache(name, "config.json")
    return score, chosen, Path(cached).parent.name if isinstance(cached, str) else ""
