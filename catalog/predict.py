"""The one way to predict. Audits, gold scores and pages all come through here."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, Protocol

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from accounts.errors import Refused
from catalog.models import Connection, ModelVersion, ScoreFile
from catalog.words import words_in
from engine.errors import BadInput
from engine.outside.calls import TIMEOUT, Caller
from engine.outside.endpoint import ask
from engine.outside.resuming import text_id
from engine.outside.scores import Scores, decide

if TYPE_CHECKING:
    from engine.learning.classifier import Classifier
    from engine.mitigation.model import Groups, Model, Rows
    from engine.mitigation.results import Explanation


class RowLike(Protocol):
    """A frozen Row, or a Case."""

    text: Any
    values: Any
    groups: Any


@dataclass
class Case:
    """A text, or the features of a table row or a recording. Only a method that needs `groups` reads them."""

    text: str = ""
    values: Mapping[str, object] | None = None
    groups: Mapping[str, str | None] | None = None


@dataclass(frozen=True)
class Predictions:
    inputs: list[str]
    scores: list[list[float]]
    answers: list[int]


def predict(version: ModelVersion, texts: Sequence[str]) -> Predictions:
    if not version.of_text:
        raise Refused(f"{version} reads the features of a {version.item_kind}, and cannot answer a text.")
    if version.method:
        return predict_rows(version, [Case(text) for text in texts])
    inputs = prepare(version)(texts)
    # Masked, a sentence's many identity variants are one input.
    distinct = {text: row for row, text in enumerate(dict.fromkeys(inputs))}
    rows = [distinct[text] for text in inputs]
    if version.outside:
        given = _outside_scores(version, list(distinct))
        return Predictions(inputs, every := [given[row] for row in rows], decide(every, version.threshold))
    classifier = classifier_of(version)
    scores = classifier.scores(list(distinct))[rows]
    return Predictions(inputs, scores.tolist(), classifier.decide(scores).tolist())


def predict_rows(version: ModelVersion, rows: Sequence[RowLike]) -> Predictions:
    """For any model. One of text reads each row's `text`, as written; any other reads its `values`."""
    if not version.method:
        return predict(version, [row.text for row in rows])
    inputs = prepare(version)([row.text for row in rows])
    answers, scores = mitigated(version).answer(*_read(version, rows, inputs))
    return Predictions(inputs, scores, answers)


def explain_rows(version: ModelVersion, rows: Sequence[RowLike]) -> list[Explanation]:
    """The answers of `predict_rows`, with what each feature did. For a model that has a `method`."""
    inputs = prepare(version)([row.text for row in rows])
    return _named(version).explain(*_read(version, rows, inputs))


def _read(version: ModelVersion, rows: Sequence[RowLike], inputs: list[str]) -> tuple[Rows, Groups]:
    if version.of_text:
        from engine.learning.vector_cache import vectors

        return vectors(inputs, None, lambda done, total: None), None
    # A row that was frozen later may lack a column that this model learnt from. Its value is then missing.
    missing = dict.fromkeys(feature.name for feature in mitigated(version).features)
    values = [{**missing, **(row.values or {})} for row in rows]
    if not version.adjusts_for:
        return values, None
    parts = [[(row.groups or {}).get(name) for name in version.groupings] for row in rows]
    return values, [", ".join(map(str, each)) if all(each) else None for each in parts]


def _named(version: ModelVersion) -> Model:
    """Answers may have been renamed since it trained."""
    return replace(mitigated(version), levels=version.question.answers)


def classifier_of(version: ModelVersion) -> Classifier:
    return _load(version.file, version.sha256)


def mitigated(version: ModelVersion) -> Model:
    groups = tuple(", ".join(parts) for parts in version.adjusts_for)
    return _load_mitigated(version.file, version.sha256, " and ".join(version.groupings), groups)


def prepare(version: ModelVersion) -> Callable[[Sequence[str]], list[str]]:
    """What turns texts into this model's input, with the words that it was made with."""
    return _masker(version.word_list_id) if version.masks else list


@lru_cache(maxsize=64)
def _masker(word_list: str | None) -> Callable[[Sequence[str]], list[str]]:
    """One for each word list, since models that are given the same one share its work."""
    from engine.language.masking import model_input

    return partial(model_input, own=words_in(word_list))


def _outside_scores(version: ModelVersion, texts: list[str]) -> Scores:
    if version.connection:
        try:
            return ask(caller(version.connection), texts, answers=len(version.question.answers))
        except BadInput as failure:
            raise Refused(str(failure)) from None
    uploaded = latest_scores(version)
    scores = _load_scores(uploaded.file, uploaded.sha256) if uploaded else {}
    try:
        return [scores[text_id(text)] for text in texts]
    except KeyError:
        raise Refused(
            f"{version} answers only the texts whose scores were uploaded. On its page, download the texts "
            "and upload their scores."
        ) from None


def caller(connection: Connection, timeout: float = TIMEOUT) -> Caller:
    """The operator's list is checked each time, so that a host taken off it is called no more."""
    return _caller(connection.url, connection.token, tuple(settings.MODEL_HOSTS), timeout)


@lru_cache(maxsize=8)
def _caller(url: str, secret: str, allowed: tuple[str, ...], timeout: float) -> Caller:
    return Caller(url, allowed=allowed, secret=secret, timeout=timeout)


def latest_scores(version: ModelVersion) -> ScoreFile | None:
    return version.score_files.order_by("pk").last()


@lru_cache(maxsize=64)
def masker_hash(word_list: str | None = None) -> str:
    from engine.language.masking import fingerprint

    return fingerprint(own=words_in(word_list))


def preprocessing(version: ModelVersion) -> str:
    """A hash of what `predict` does to a text today. Scores and audits made under another do not count."""
    if version.kind == version.Kind.SCORES and (uploaded := latest_scores(version)):
        # Its whole pipeline ran elsewhere, so other scores stand for another pipeline.
        return uploaded.sha256
    return masker_hash(version.word_list_id) if version.masks else "none"


def store(classifier: Classifier) -> dict[str, object]:
    """Save a classifier's file, and return the fields of a ModelVersion that point to it."""
    return {**store_file(classifier.to_bytes(), "npz"), "threshold": classifier.threshold}


def store_file(content: bytes, extension: str) -> dict[str, str]:
    sha256 = hashlib.sha256(content).hexdigest()
    return {
        "file": default_storage.save(f"models/{sha256}.{extension}", ContentFile(content)),
        "sha256": sha256,
    }


def check_intact(version: ModelVersion) -> None:
    """Refuse a stored model whose file has changed. What stands behind an endpoint cannot be checked."""
    if not version.outside:
        read_file(version.file, version.sha256)


def read_file(file: str, sha256: str) -> bytes:
    try:
        with default_storage.open(file) as stored:
            content = stored.read()
    except FileNotFoundError:
        content = b""
    if hashlib.sha256(content).hexdigest() != sha256:
        raise Refused(f"The model's file, {file}, is missing or has changed. Restore it, or train again.")
    return content


@lru_cache(maxsize=2)
def _load_scores(file: str, sha256: str) -> dict[str, list[float]]:
    return json.loads(read_file(file, sha256))


@lru_cache(maxsize=64)
def _load(file: str, sha256: str) -> Classifier:
    from engine.learning.classifier import Classifier

    classifier = Classifier.from_bytes(read_file(file, sha256))
    # Its first score loads the encoder, which serving has one thread do for all.
    classifier.scores(["ready"])
    return classifier


@lru_cache(maxsize=16)
def _load_mitigated(file: str, sha256: str, attribute: str, groups: tuple[str, ...]) -> Model:
    from engine.mitigation.model import Model

    return Model.from_bytes(read_file(file, sha256), attribute, groups)
