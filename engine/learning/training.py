"""Fitting with scikit-learn. What comes out is plain arrays, so nothing else here needs to import it."""

import warnings
from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from engine.learning import tuning
from engine.learning.examples import Examples
from engine.learning.features import TfIdf
from engine.learning.terms import TERMS

# Values of scikit-learn's C: the larger, the more closely the model follows its training data.
CANDIDATES = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0)
DEFAULT_C = 4.0
# From this many texts on, terms found in a single text are dropped: they are most of the vocabulary.
_PRUNE_FROM = 2000
_MAX_TERMS = 200_000


def learn_features(texts: Sequence[str]) -> tuple[list[TfIdf], sparse.csr_matrix]:
    """A block for each kind of term that `texts` hold, and their vectors with the blocks side by side."""
    blocks, matrices = [], []
    for kind, terms_of in TERMS.items():
        vectorizer = TfidfVectorizer(
            analyzer=terms_of,
            sublinear_tf=True,
            min_df=2 if len(texts) >= _PRUNE_FROM else 1,
            max_features=_MAX_TERMS,
        )
        try:
            matrices.append(vectorizer.fit_transform(texts))
        except ValueError:  # scikit-learn's way to say that the vocabulary is empty
            continue
        blocks.append(TfIdf(kind, vectorizer.get_feature_names_out().tolist(), vectorizer.idf_))
    return blocks, _side_by_side(matrices, len(texts))


def vectors(blocks: Sequence[TfIdf], texts: Sequence[str]) -> sparse.csr_matrix:
    """The vectors that serving computes for `texts`, as one matrix."""
    matrices = []
    for block in blocks:
        columns, values = zip(*map(block.vector, texts), strict=True)
        starts = np.cumsum([0, *map(len, columns)])
        parts = (np.concatenate(values), np.concatenate(columns), starts)
        matrices.append(sparse.csr_matrix(parts, shape=(len(texts), len(block))))
    return _side_by_side(matrices, len(texts))


def learn_head(
    blocks: Sequence[TfIdf],
    matrix: sparse.csr_matrix,
    train: Examples,
    validation: Examples,
    *,
    seed: int,
    log: Callable[[float, str], None],
) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients (features by answers) and intercepts, for the answers in `train` in rising order.

    Regularisation is loosened until the loss on `validation`, which has only those answers, stops falling.
    """
    known, answers = np.unique(train.answers, return_inverse=True)
    weights = tuning.balanced(answers, np.asarray(train.weights, dtype=float))
    held_answers = np.searchsorted(known, validation.answers)
    held_weights = np.asarray(validation.weights, dtype=float)
    model = LogisticRegression(solver="newton-cg", tol=1e-5, warm_start=True, random_state=seed)

    def solve(c: float) -> tuple[np.ndarray, np.ndarray]:
        # One thread, because the order of a parallel sum shows in the coefficients' last bits.
        with threadpool_limits(1), warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            model.set_params(C=c).fit(matrix, answers, sample_weight=weights)
        coefficients, intercepts = model.coef_.T[: sum(map(len, blocks))], model.intercept_
        if len(known) == 2:  # scikit-learn leaves out the first answer's column of zeros
            return np.pad(coefficients, ((0, 0), (1, 0))), np.pad(intercepts, (1, 0))
        return coefficients.copy(), intercepts.copy()

    if not tuning.can_tune(held_answers):
        log(0.4, "Too few validation texts to compare settings, so training with the standard one.")
        return solve(DEFAULT_C)

    held = vectors(blocks, validation.texts)
    trials: list[tuple[float, float, tuple[np.ndarray, np.ndarray]]] = []
    for step, c in enumerate(CANDIDATES):
        log(0.3 + 0.55 * step / len(CANDIDATES), f"Trying setting {step + 1} of at most {len(CANDIDATES)}.")
        head = solve(c)
        loss = tuning.balanced_log_loss(held_answers, model.predict_proba(held), held_weights)
        if trials and loss >= trials[-1][0]:
            break
        trials.append((loss, c, head))
    _, c, head = trials[-1]
    log(0.85, f"Setting {len(trials)} did best on the validation texts (regularisation C = {c:g}).")
    return head


def _side_by_side(matrices: Sequence[sparse.csr_matrix], rows: int) -> sparse.csr_matrix:
    # With no terms at all, scikit-learn still wants a column.
    return sparse.hstack(matrices, format="csr") if matrices else sparse.csr_matrix((rows, 1))
