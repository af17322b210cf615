"""The threshold, chosen on validation data and held near its default while that data is thin."""

import numpy as np

DEFAULT_THRESHOLD = 0.5
# With fewer validation texts than this for the second commonest answer, the defaults stand.
MIN_PER_ANSWER = 5

_LOGITS = np.linspace(-3, 3, 121)
_SMOOTHING = 0.25
_HALF_TRUST = 30


def can_tune(answers: np.ndarray) -> bool:
    return int((np.bincount(answers) >= MIN_PER_ANSWER).sum()) >= 2


def balanced(answers: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`weights`, rescaled so that every answer present has the same total and the mean is 1."""
    shares = weights / np.bincount(answers, weights)[answers]
    return shares / shares.mean()


def choose_threshold(
    answers: np.ndarray, scores: np.ndarray, weights: np.ndarray, base_rate: float = 0.5
) -> float:
    """The score for answer 1 that maximises macro-F1, with two guards against fitting noise.

    A text near the threshold counts partly on each side, which smooths away lucky peaks. The best logit is
    then shrunk towards the default by m / (m + 30), where m texts have the rarer answer. The default
    lies halfway between even odds, which favour the commoner answer, and answer 1's `base_rate`.
    """
    if not can_tune(answers):
        return DEFAULT_THRESHOLD
    clipped = np.clip(scores, 1e-9, 1 - 1e-9)
    default = np.log(base_rate / (1 - base_rate)) / 2
    logits = np.log(clipped / (1 - clipped)) - default
    width = max(_SMOOTHING * min(float(logits.std()), 1.0), 1e-3)
    flagged = (1 + np.tanh((logits - _LOGITS[:, None]) / (2 * width))) / 2
    positive, negative = weights * (answers == 1), weights * (answers == 0)
    tp, fp = (flagged * positive).sum(axis=1), (flagged * negative).sum(axis=1)
    fn, tn = positive.sum() - tp, negative.sum() - fp
    macro_f1 = tp / (2 * tp + fp + fn) + tn / (2 * tn + fp + fn)

    best = min(_LOGITS[macro_f1 >= macro_f1.max() - 1e-9], key=abs)
    rarer = np.bincount(answers).min()
    return round(float(1 / (1 + np.exp(-default - best * rarer / (rarer + _HALF_TRUST)))), 4)
