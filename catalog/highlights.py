"""Running a project's live models on each sentence. A sentence's score is the one that `predict` gives it."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from accounts.errors import Refused
from catalog.models import ModelVersion, Question
from catalog.predict import classifier_of, mitigated, prepare
from catalog.words import current_words
from engine.errors import ModelUnavailable

if TYPE_CHECKING:
    from engine.highlighting import Highlight
    from engine.learning.classifier import Classifier
    from engine.mitigation.model import Model

# Each thread that scores takes turns at the interpreter from the threads that serve pages.
_SCORING = threading.Semaphore(2)
_LOADING = threading.Lock()
# Written out, since the ORM takes about as long to compose these as the encoder takes over a sentence.
_QUESTIONS = "SELECT * FROM catalog_question WHERE project_id = %s"
_LIVE = """
    SELECT model.* FROM catalog_question question JOIN catalog_modelversion model ON model.id = (
        SELECT version_id FROM catalog_release WHERE question_id = question.id ORDER BY id DESC LIMIT 1
    )
    WHERE question.project_id = %s ORDER BY question.id
"""


class Unavailable(Refused):
    """A model's file or a language model cannot be loaded. The request itself was sound."""


def live_versions(project_id: int) -> list[ModelVersion]:
    """Read afresh each time, so that a release takes effect in every process at once."""
    live = list(ModelVersion.objects.raw(_LIVE, [project_id]))
    questions = {question.pk: question for question in Question.objects.raw(_QUESTIONS, [project_id])}
    for version in live:
        version.question = questions[version.question_id]
    return live


def served_here(version: ModelVersion) -> bool:
    """Whether it highlights. An outside model has no file: Evenhand watches it, and does not run it."""
    return bool(version.file) and version.of_text


def sentence_model(version: ModelVersion) -> Classifier | Model:
    return mitigated(version) if version.method else classifier_of(version)


def highlights(
    versions: Sequence[ModelVersion], texts: Sequence[str]
) -> list[list[tuple[ModelVersion, Highlight]]]:
    """For each text, every model's answer to every sentence, flagged or not."""
    from engine.highlighting import Flagger, highlight

    by_key = {str(version.pk): version for version in versions}
    if any(version.masks for version in versions):
        warm_up()
    with loading():
        with _LOADING:
            flaggers = [
                Flagger(key, sentence_model(version), version.question.flagged, prepare(version))
                for key, version in by_key.items()
            ]
        with _SCORING:
            found = highlight(texts, flaggers, unflagged=True)
    return [[(by_key[each.question], each) for each in row] for row in found]


def masked(texts: Sequence[str], project_id: int) -> list[str]:
    from engine.language.masking import mask

    warm_up()
    return mask(texts, own=current_words(project_id))


def warm_up() -> None:
    """Load the language models once, however many threads ask at once."""
    with _LOADING, loading():
        _warm_up()


@cache
def _warm_up() -> None:
    from engine.language import pipeline
    from engine.language.masking import model_input

    pipeline.load()
    model_input(["Ask Maria."])


@contextmanager
def loading() -> Iterator[None]:
    try:
        yield
    except (Refused, ModelUnavailable) as error:
        raise Unavailable(str(error)) from None
