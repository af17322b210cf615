"""A logistic regression on each kind of evidence. What comes out is plain arrays over the raw features."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from engine.learning import encoder, tuning

# Imaginary texts of average answer added to each term's count, so that a rare term does not look telling.
_PRIOR_TEXTS = 8


@dataclass(frozen=True)
class Head:
    """`coefficients` has a row for each feature, and a column for each answer."""

    coefficients: np.ndarray
    intercepts: np.ndarray

    def logits(self, features: Any) -> np.ndarray:
        return features @ self.coefficients + self.intercepts


class Learner:
    """Fits one kind of evidence, every answer counting equally. Each fit starts from the one before."""

    name: str
    # Values of C: the larger, the more closely the head follows its training data.
    strengths: tuple[float, ...]
    default: float

    def __init__(self, features: Any, answers: np.ndarray, weights: np.ndarray, seed: int) -> None:
        self._answers = answers
        self._weights = tuning.balanced(answers, weights)
        self._matrix, self._centre, self._scale = self._standardise(features)
        self._model = LogisticRegression(solver="newton-cg", warm_start=True, random_state=seed)

    def fit(self, strength: float) -> Head:
        answers = self._answers.max() + 1
        if not self._matrix.shape[1]:
            return Head(np.zeros((0, answers)), np.zeros(answers))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            # Scaling the weights is the same as setting C.
            self._model.fit(self._matrix, self._answers, sample_weight=strength * self._weights)
        coefficients, intercepts = self._model.coef_.T * self._scale[:, None], self._model.intercept_
        if answers == 2:  # scikit-learn leaves out the first answer's column of zeros
            coefficients, intercepts = np.pad(coefficients, ((0, 0), (1, 0))), np.pad(intercepts, (1, 0))
        return Head(coefficients, intercepts - self._centre @ coefficients)

    def _standardise(self, features: Any) -> tuple[Any, np.ndarray, np.ndarray]:
        """(features - centre) * scale, with that centre and scale."""
        raise NotImplementedError


class TermLearner(Learner):
    """Takes TF-IDF as it is."""

    name = "terms"
    strengths = (2.0, 4.0, 16.0)
    default = 4.0

    def _standardise(self, features: sparse.csr_matrix) -> tuple[Any, np.ndarray, np.ndarray]:
        return features, np.zeros(features.shape[1]), np.ones(features.shape[1])


class TellingTermLearner(TermLearner):
    """Scales each term by how unevenly the answers use it, so that telling terms are penalised less.

    This helps with thousands of texts. With fewer it learns their writers' habits, so validation decides.
    """

    def _standardise(self, features: sparse.csr_matrix) -> tuple[Any, np.ndarray, np.ndarray]:
        by_answer = np.eye(self._answers.max() + 1)[self._answers] * self._weights[:, None]
        counts = (features > 0).T @ by_answer + _PRIOR_TEXTS / by_answer.shape[1]
        scale = np.log(counts.max(axis=1) / counts.min(axis=1))
        return (features @ sparse.diags(scale)).tocsr(), np.zeros(len(scale)), scale


class MeaningLearner(Learner):
    """Gives each of the encoder's poolings the same total variance."""

    name = "meaning"
    strengths = (0.25, 1.0, 4.0, 16.0)
    default = 4.0

    def _standardise(self, features: np.ndarray) -> tuple[Any, np.ndarray, np.ndarray]:
        centre = features.mean(axis=0, dtype=float)
        spread = np.sqrt(features.var(axis=0, dtype=float).reshape(encoder.POOLS, -1).sum(axis=1))
        scale = np.repeat(1 / np.maximum(spread, 1e-3), encoder.WIDTH)
        return (features - centre.astype(np.float32)) * scale.astype(np.float32), centre, scale
