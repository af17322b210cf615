"""A text classifier: TF-IDF and a sentence encoder under one linear head. Scoring needs no scikit-learn."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from engine.errors import BadInput
from engine.learning import archive, encoder
from engine.learning.examples import Examples, usable
from engine.learning.features import Reading, TfIdf, read

__all__ = ["Classifier", "Examples", "Recipe", "fit"]

FORMAT = 2


@dataclass(frozen=True)
class Recipe:
    """How a model was made. Unless `calibrated`, its scores take all answers to be equally common.

    `strengths` and `shares` have, for each kind of evidence, its C and its weight in the sum.
    """

    training_texts: int
    validation_texts: int
    calibrated: bool
    refitted: bool
    base_rates: list[float]
    strengths: dict[str, float]
    shares: dict[str, float]


@dataclass(frozen=True, eq=False)
class Classifier:
    """A trained model. `known` lists the answers that it saw in training.

    `coefficients` has a column for each known answer, and a row for each feature: block after block, and
    then the encoder's, if it `encodes`.
    """

    classes: int
    known: tuple[int, ...]
    threshold: float | None
    encodes: bool
    recipe: Recipe
    blocks: tuple[TfIdf, ...] = field(repr=False)
    coefficients: np.ndarray = field(repr=False)
    intercepts: np.ndarray = field(repr=False)

    def scores(self, texts: Sequence[str]) -> np.ndarray:
        """Each text's probability of each answer; 0 for an answer that training lacked.

        Texts are scored one at a time, so a batch cannot change a single bit.
        """
        rows = [self.score(reading) for reading in read(texts, encode=self.encodes)]
        return np.reshape(rows, (len(texts), self.classes))

    def score(self, reading: Reading) -> np.ndarray:
        """One row of `scores`, from a reading that several models can share."""
        logits, offset = self.intercepts.copy(), 0
        for block in self.blocks:
            columns, values = block.vector(reading)
            # Not a matrix product: BLAS may order a sum by thread count and memory alignment.
            logits += (self.coefficients[offset + columns] * values[:, None]).sum(axis=0)
            offset += len(block)
        if self.encodes:
            assert reading.encoding is not None
            logits += (self.coefficients[offset:] * reading.encoding.vector[:, None]).sum(axis=0)
        odds = np.exp(logits - logits.max())
        scores = np.zeros(self.classes)
        scores[list(self.known)] = odds / odds.sum()
        return scores

    def decide(self, scores: ArrayLike) -> np.ndarray:
        """The answer for each row: of two answers, 1 from the threshold up.

        Of more, the highest score over the root of its answer's base rate, or a rare one would never win.
        """
        table = np.asarray(scores, dtype=float).reshape(-1, self.classes)
        if self.threshold is not None:
            return (table[:, 1] >= self.threshold).astype(int)
        rates = np.ones(self.classes)
        if self.recipe.calibrated:
            rates[list(self.known)] = self.recipe.base_rates
        return (table / np.sqrt(rates)).argmax(axis=1)

    def pushes(self, reading: Reading, answer: int, against: Collection[int]) -> np.ndarray:
        """How far each token moves the log-odds of `answer`, over the mean of the answers `against`.

        A term's part is shared among the tokens that hold it. The encoder's part is what the log-odds lose
        when the token is left out of the pooling.
        """
        rivals = np.isin(self.known, list(against))
        contrast = np.equal(self.known, answer) - rivals / max(int(rivals.sum()), 1)
        pushes, offset = np.zeros(len(reading.tokens)), 0
        for block in self.blocks:
            pushes += block.parts(reading, self.coefficients[offset:], contrast)
            offset += len(block)
        if self.encodes and reading.encoding:
            pushes += (reading.encoding.losses * (self.coefficients[offset:] * contrast).sum(axis=1)).sum(
                axis=1
            )
        return pushes

    def to_bytes(self) -> bytes:
        """The model as an npz file of arrays and JSON. Its vocabulary holds words from the training texts."""
        header = {
            "format": FORMAT,
            "classes": self.classes,
            "known": self.known,
            "threshold": self.threshold,
            "encoder": encoder.IDENTITY if self.encodes else None,
            "recipe": asdict(self.recipe),
            "blocks": [{"kind": block.kind, "terms": block.terms} for block in self.blocks],
        }
        arrays = {f"{block.kind}_idf": block.idf for block in self.blocks}
        arrays.update(coefficients=self.coefficients, intercepts=self.intercepts)
        return archive.pack(header, arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> Classifier:
        """The model that `to_bytes` wrote. Raises BadInput for anything else."""
        try:
            header, arrays = archive.unpack(data)
            if header["format"] == FORMAT and header["encoder"] in (None, encoder.IDENTITY):
                blocks = (TfIdf(b["kind"], b["terms"], arrays[f"{b['kind']}_idf"]) for b in header["blocks"])
                return cls(
                    classes=header["classes"],
                    known=tuple(header["known"]),
                    threshold=header["threshold"],
                    encodes=header["encoder"] is not None,
                    recipe=Recipe(**header["recipe"]),
                    blocks=tuple(blocks),
                    coefficients=arrays["coefficients"],
                    intercepts=arrays["intercepts"],
                )
        except (KeyError, TypeError, ValueError) as error:
            raise BadInput("This model file is damaged or is not a model. Restore it, or retrain.") from error
        raise BadInput("This model was made with another format or encoder. Upgrade Evenhand, or retrain.")


def fit(
    train: Examples,
    validation: Examples,
    *,
    classes: int,
    seed: int,
    log: Callable[[float, str], None],
    refit: bool = True,
    encode: bool = True,
    cache: Path | None = None,
) -> Classifier:
    """Choose regularisation, calibration and threshold on `validation`, and `refit` on both parts.

    `log` hears the fraction done and the step in plain words. It may raise to cancel. `cache` is a file that
    keeps the encoder's vectors. Without `encode`, the model has TF-IDF alone.
    """
    if classes < 2:
        raise BadInput("A model needs a question with at least two answers.")
    train = usable(train, classes=classes, name="training")
    known = set(train.answers)
    if len(known) < 2:
        raise BadInput(
            f"Training needs examples of at least two different answers, and this data has {len(known)}. "
            "Label more texts, so that another answer occurs."
        )
    validation = usable(validation, classes=classes, name="validation").with_answers(known)

    from engine.learning import training  # here, so that a process that only scores never loads scikit-learn

    return training.learn(
        train, validation, classes=classes, seed=seed, log=log, refit=refit, encode=encode, cache=cache
    )
