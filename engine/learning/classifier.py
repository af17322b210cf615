"""A text classifier: blocks of features under a logistic regression. Scoring needs numpy alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from engine.errors import BadInput
from engine.learning import archive, tuning
from engine.learning.examples import Examples, usable
from engine.learning.features import TfIdf

__all__ = ["Classifier", "Examples", "fit"]

FORMAT = 1


@dataclass(frozen=True, eq=False)
class Classifier:
    """A trained model. `known` lists the answers that it saw in training.

    `coefficients` has a row for each feature, block after block, and a column for each known answer.
    """

    classes: int
    known: tuple[int, ...]
    threshold: float | None
    blocks: tuple[TfIdf, ...] = field(repr=False)
    coefficients: np.ndarray = field(repr=False)
    intercepts: np.ndarray = field(repr=False)

    def scores(self, texts: Sequence[str]) -> np.ndarray:
        """Each text's probability of each answer, were all known answers equally common; 0 for the others.

        Texts are scored one at a time, so a batch cannot change a single bit.
        """
        scores = np.zeros((len(texts), self.classes))
        for row, text in enumerate(texts):
            logits = self._logits(text)
            odds = np.exp(logits - logits.max())
            scores[row, self.known] = odds / odds.sum()
        return scores

    def decide(self, scores: ArrayLike) -> np.ndarray:
        """The answer for each row: of two answers, 1 from the threshold up; of more, the likeliest."""
        table = np.asarray(scores, dtype=float).reshape(-1, self.classes)
        if self.threshold is None:
            return table.argmax(axis=1)
        return (table[:, 1] >= self.threshold).astype(int)

    def to_bytes(self) -> bytes:
        """The model as an npz file of arrays and JSON. Its vocabulary holds words from the training texts."""
        header = {
            "format": FORMAT,
            "classes": self.classes,
            "known": self.known,
            "threshold": self.threshold,
            "blocks": [{"kind": block.kind, "terms": block.terms} for block in self.blocks],
        }
        arrays = {f"{block.kind}_idf": block.idf for block in self.blocks}
        arrays.update(coefficients=self.coefficients, intercepts=self.intercepts)
        return archive.pack(header, arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Classifier":
        """The model that `to_bytes` wrote. Raises BadInput for anything else."""
        try:
            header, arrays = archive.unpack(data)
            if header["format"] == FORMAT:
                blocks = (TfIdf(b["kind"], b["terms"], arrays[f"{b['kind']}_idf"]) for b in header["blocks"])
                return cls(
                    classes=header["classes"],
                    known=tuple(header["known"]),
                    threshold=header["threshold"],
                    blocks=tuple(blocks),
                    coefficients=arrays["coefficients"],
                    intercepts=arrays["intercepts"],
                )
        except (KeyError, TypeError, ValueError) as error:
            raise BadInput("This model file is damaged or is not a model. Restore it, or retrain.") from error
        raise BadInput(f"This model file has format {header['format']}, not {FORMAT}. Upgrade Evenhand.")

    def _logits(self, text: str) -> np.ndarray:
        logits, offset = self.intercepts.copy(), 0
        for block in self.blocks:
            columns, values = block.vector(text)
            # Not a matrix product: BLAS may order a sum by thread count and memory alignment.
            logits += (self.coefficients[offset + columns] * values[:, None]).sum(axis=0)
            offset += len(block)
        return logits


def fit(
    train: Examples, validation: Examples, *, classes: int, seed: int, log: Callable[[float, str], None]
) -> Classifier:
    """Learn from `train`, every answer counting equally; choose regularisation and threshold on `validation`.

    `log` hears the fraction done and the step in plain words. It may raise to cancel.
    """
    if classes < 2:
        raise BadInput("A model needs a question with at least two answers.")
    train = usable(train, classes=classes, name="training")
    known = tuple(sorted(set(train.answers)))
    if len(known) < 2:
        raise BadInput(
            f"Training needs examples of at least two different answers, and this data has {len(known)}. "
            "Label more texts, so that another answer occurs."
        )
    validation = usable(validation, classes=classes, name="validation").with_answers(known)

    log(0.0, f"Counting the words and letter sequences in {len(train.texts):,} texts.")
    from engine.learning import training  # here, so that a process that only scores never loads scikit-learn

    blocks, matrix = training.learn_features(train.texts)
    coefficients, intercepts = training.learn_head(blocks, matrix, train, validation, seed=seed, log=log)
    model = Classifier(classes, known, None, tuple(blocks), coefficients, intercepts)
    if classes == 2:
        threshold = tuning.choose_threshold(
            np.asarray(validation.answers, dtype=int),
            model.scores(validation.texts)[:, 1],
            np.asarray(validation.weights, dtype=float),
        )
        log(0.95, f"The threshold between the two answers is a score of {threshold:.2f}.")
        model = replace(model, threshold=threshold)
    log(1.0, "The model is trained.")
    return model
