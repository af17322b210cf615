"""The starter models, trained at first use and kept in the user's cache."""

import hashlib
import json
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
from filelock import FileLock

from engine import learning, starter
from engine.cache import cache_dir
from engine.errors import BadInput
from engine.highlighting import Flagger
from engine.language import masking, templates
from engine.learning.classifier import Classifier, Examples, fit
from engine.learning.tuning import balanced

# Without these, a model takes any remark about a person for its own kind. Each lists the other questions'
# answers whose sentences are, by the guidelines, nearly always a No for this one.
BORROWED = {
    "personality": [("discriminatory", 0), ("insulting", 0)],
    "discriminatory": [("personality", 0), ("personality", 1), ("insulting", 0), ("insulting", 1)],
    "insulting": [("personality", 0), ("personality", 1), ("discriminatory", 0)],
}
# They were not labelled for this question, and some are wrong for it.
BORROWED_WEIGHT = 0.3

Tell = Callable[[str], None]


def flaggers(tell: Tell = lambda message: None) -> list[Flagger]:
    """A model for each starter question. `tell` hears about any that has to be trained first."""
    return [Flagger(question, classifier(question, tell)) for question in starter.QUESTIONS]


def classifier(question: str, tell: Tell) -> Classifier:
    return _model(question, cache_dir() / "starter" / f"{question}-{_fingerprint()}.npz", tell)


def train(question: str, cache: Path | None = None) -> Classifier:
    """Learn from the training sentences. Gold sets the calibration and the threshold; the suite stays out."""
    own = dict(_inputs(question, "training"))
    borrowed = dict.fromkeys(
        text
        for other, wanted in BORROWED[question]
        for text, answer in _inputs(other, "training")
        if answer == wanted and text not in own
    )
    answers = [*own.values(), *[0] * len(borrowed)]
    weights = np.array([1.0] * len(own) + [BORROWED_WEIGHT] * len(borrowed))
    gold = dict(_inputs(question, "gold"))
    return fit(
        Examples([*own, *borrowed], answers, balanced(np.array(answers), weights).tolist()),
        Examples(list(gold), list(gold.values()), [1.0] * len(gold)),
        classes=2,
        seed=0,
        log=lambda share, message: None,
        cache=cache,
        refit=False,
    )


def _inputs(question: str, part: str) -> list[tuple[str, int]]:
    return _masked(starter.sentences(question, part))


@lru_cache(maxsize=2 * len(starter.QUESTIONS))
def _masked(rows: tuple[tuple[str, int], ...]) -> list[tuple[str, int]]:
    texts = [templates.parse(text).render(templates.PERSON, "neutral") for text, _ in rows]
    return list(zip(masking.model_input(texts), (answer for _, answer in rows), strict=True))


def _model(question: str, file: Path, tell: Tell) -> Classifier:
    if model := _stored(file):
        return model
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(file.parent / "lock"):
            # Another process may have finished while this one waited.
            if model := _stored(file):
                return model
            tell(f"Training the starter model for {question}, once...")
            model = train(question, file.parent / "encodings.sqlite3")
            with tempfile.NamedTemporaryFile(dir=file.parent, prefix="partial-", delete=False) as partial:
                partial.write(model.to_bytes())
            Path(partial.name).replace(file)
            return model
    except OSError as error:
        raise BadInput(
            f"Cannot keep the starter models in {file.parent}: {error.strerror}. "
            "Set EVENHAND_CACHE_DIR to a folder that you can write to."
        ) from None


def _stored(file: Path) -> Classifier | None:
    with suppress(OSError, BadInput):
        return Classifier.from_bytes(file.read_bytes())
    return None


def _fingerprint() -> str:
    """A hash of the sentences, the masker and the code that make the models."""
    digest = hashlib.sha256(masking.fingerprint().encode())
    for question in starter.QUESTIONS:
        digest.update(
            json.dumps([starter.sentences(question, part) for part in ("training", "gold")]).encode()
        )
    for source in (Path(__file__), *sorted(Path(learning.__file__).parent.glob("*.py"))):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]
