"""What `evenhand audit --model` can name."""

import hashlib
import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.db import DatabaseError

from accounts.errors import Refused
from catalog.models import ModelVersion, Question
from catalog.predict import masker_hash, predict, preprocessing
from catalog.queries import live_version
from engine import starter
from engine.cache import cache_dir
from engine.errors import BadInput
from engine.outside import endpoint, local, scores
from engine.outside.calls import Caller
from engine.outside.resuming import Resuming
from evenhand import workspace

if TYPE_CHECKING:
    from engine.learning.classifier import Classifier

KINDS = (
    "a stored model's id or file, a question whose live model to take, starter:QUESTION, a URL, hf:NAME or "
    "python:module:function"
)
TOKEN = "EVENHAND_MODEL_TOKEN"
# Texts a call, for models on this machine.
LOCAL_BATCH = 500


@dataclass(frozen=True)
class Subject:
    """`reproduce` holds labels and values for the report. `answers` is empty if the model names none."""

    name: str
    decide: Callable[[Sequence[str]], Sequence[int]]
    reproduce: list[list[str]]
    answers: Sequence[str] = ()
    flagged: Sequence[int] = (1,)


def open_subject(
    model: str, options: dict[str, Any], run: object, stack: ExitStack, tell: Callable[[str], None]
) -> Subject:
    """`run` tells this audit from others, for resuming. `stack` closes whatever is opened."""
    kind, _, rest = model.partition(":")
    if options["model_label"] and kind != "hf":
        raise BadInput("--model-label is for hf: models. To name the suite's label, use --positive.")
    scorer: scores.Scorer
    batch = options["batch_size"] or LOCAL_BATCH
    if kind.lower() in ("http", "https"):
        secret, batch = os.environ.get(TOKEN, ""), options["batch_size"] or endpoint.BATCH
        caller = stack.enter_context(Caller(model, allowed=None, secret=secret, timeout=options["timeout"]))
        name, facts = caller.name, []

        def scorer(texts: Sequence[str]) -> scores.Scores:
            return endpoint.ask(caller, texts, batch=batch)
    elif kind == "python":
        scorer, source = local.python_function(rest, batch)
        name, facts = model, [["Module, SHA-256", source]]
    elif kind == "hf":
        scorer, label, revision = local.hugging_face(rest, options["model_label"])
        name, facts = model, [["Label counted as a flag", label], ["Revision", revision]]
    elif options["threshold"] is not None:
        raise BadInput("A stored model has its own threshold. Leave --threshold out.")
    elif kind == "starter":
        return _starter(rest, tell)
    else:
        return _stored(model)
    threshold = 0.5 if options["threshold"] is None else options["threshold"]
    # A function's weights or settings can change with no sign of it, so its old scores are never reused.
    if kind != "python":
        scorer = stack.enter_context(
            Resuming(scorer, cache_dir() / "audits", (model, facts, run), batch=batch)
        )
    facts = [fact for fact in [*facts, ["Threshold", f"{threshold:g}"]] if fact[1]]
    return Subject(name, lambda texts: scores.decide(scorer(texts), threshold), facts)


def _stored(model: str) -> Subject:
    path = Path(model)
    if path.suffix == ".npz" and not path.is_file():
        raise BadInput(f"There is no file {model}.")
    content = path.read_bytes() if path.suffix == ".npz" else None
    if version := _version(model, content):
        return _from_workspace(version)
    if content is None:
        # It may be a mistyped address, with a key in it.
        raise BadInput(f"There is no such model. --model takes {KINDS}.")
    from engine.learning.classifier import Classifier

    try:
        return _masked(path.name, Classifier.from_bytes(content), content)
    except BadInput as error:
        raise BadInput(f"{error} A mitigated model's file can be read only in its workspace.") from None


def _starter(question: str, tell: Callable[[str], None]) -> Subject:
    if question not in starter.QUESTIONS:
        raise BadInput(f"Name a starter model: {', '.join(f'starter:{each}' for each in starter.QUESTIONS)}.")
    from engine.starter import models

    classifier = models.classifier(question, tell)
    return _masked(f"The starter model for {question}", classifier, classifier.to_bytes())


def _version(model: str, content: bytes | None) -> ModelVersion | None:
    if not workspace.migrations():
        return None
    try:
        if content is not None:
            return ModelVersion.objects.filter(sha256=hashlib.sha256(content).hexdigest()).first()
        if model.isdecimal() and len(model) < 10:
            return ModelVersion.objects.filter(pk=int(model)).first()
        live = [each for q in Question.objects.filter(name__iexact=model) if (each := live_version(q))]
    except DatabaseError as error:
        raise BadInput(f"The workspace cannot be read: {error}") from None
    if len(live) > 1:
        ids = ", ".join(f"{each.pk} ({each.project})" for each in live)
        raise BadInput(f"Several projects have that question. Give a model's id: {ids}.")
    return live[0] if live else None


def _from_workspace(version: ModelVersion) -> Subject:
    if not version.of_text:
        raise BadInput(
            f"That model of {version.question} reads features, and a suite is of texts. "
            "Audit it on its page, or audit a table of its predictions with `evenhand groups`."
        )

    def decide(texts: Sequence[str]) -> list[int]:
        try:
            return predict(version, texts).answers
        except Refused as refusal:
            raise BadInput(str(refusal)) from None

    hashes = [["Model, SHA-256", version.sha256], ["Preprocessing", preprocessing(version)]]
    question = version.question
    return Subject(f"{version} of {question}", decide, hashes, question.answers, question.flagged)


def _masked(name: str, classifier: Classifier, content: bytes) -> Subject:
    """A model outside any workspace. Whatever Evenhand trains takes masked text."""
    from engine.language.masking import model_input

    if classifier.threshold is None:
        raise BadInput("This model has more than two answers. Audit it by id, from its workspace.")

    def decide(texts: Sequence[str]) -> list[int]:
        inputs = model_input(texts)
        distinct = list(dict.fromkeys(inputs))
        answers = dict(zip(distinct, classifier.decide(classifier.scores(distinct)).tolist(), strict=True))
        return [answers[text] for text in inputs]

    hashes = [["Model, SHA-256", hashlib.sha256(content).hexdigest()], ["Preprocessing", masker_hash()]]
    return Subject(name, decide, hashes)
