"""The one way to predict. Audits, gold scores and pages all come through here."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from accounts.errors import Refused
from catalog.models import ModelVersion

if TYPE_CHECKING:
    from engine.learning.classifier import Classifier


@dataclass(frozen=True)
class Predictions:
    inputs: list[str]
    scores: list[list[float]]
    answers: list[int]


def predict(version: ModelVersion, texts: Sequence[str]) -> Predictions:
    from engine.language.masking import model_input

    classifier = _load(version.file, version.sha256)
    inputs = model_input(texts) if version.masks else list(texts)
    # Masked, a sentence's many identity variants are one input.
    distinct = {text: row for row, text in enumerate(dict.fromkeys(inputs))}
    scores = classifier.scores(list(distinct))[[distinct[text] for text in inputs]]
    return Predictions(inputs, scores.tolist(), classifier.decide(scores).tolist())


@cache
def masker_hash() -> str:
    from engine.language.masking import fingerprint

    return fingerprint()


def preprocessing(version: ModelVersion) -> str:
    """A hash of what `predict` does to a text today. Scores and audits made under another do not count."""
    return masker_hash() if version.masks else "none"


def store(classifier: "Classifier") -> dict[str, object]:
    """Save a classifier's file, and return the fields of a ModelVersion that point to it."""
    content = classifier.to_bytes()
    sha256 = hashlib.sha256(content).hexdigest()
    file = default_storage.save(f"models/{sha256}.npz", ContentFile(content))
    return {"file": file, "sha256": sha256, "threshold": classifier.threshold}


def read_file(file: str, sha256: str) -> bytes:
    try:
        with default_storage.open(file) as stored:
            content = stored.read()
    except FileNotFoundError:
        content = b""
    if hashlib.sha256(content).hexdigest() != sha256:
        raise Refused(f"The model's file, {file}, is missing or has changed. Restore it, or train again.")
    return content


@lru_cache(maxsize=8)
def _load(file: str, sha256: str) -> "Classifier":
    from engine.learning.classifier import Classifier

    return Classifier.from_bytes(read_file(file, sha256))
