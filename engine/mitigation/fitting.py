"""Fits each method to one set of training rows."""

import numpy as np

from engine.mitigation import boosting, ordinal
from engine.mitigation.boosting import Trainer
from engine.mitigation.methods import MAJORITY, UNMITIGATED, Method
from engine.mitigation.predictor import Predictor, chances

FOLDS = 3
THRESHOLDS = np.linspace(0.02, 0.98, 49)


def fit(method: Method, trainer: Trainer, codes: np.ndarray, groups: int) -> Predictor:
    """`codes` holds the group of each of the trainer's rows. Methods share the boosters that it has made."""
    matrix, labels, levels = trainer.matrix, trainer.labels, trainer.levels
    if method.name == MAJORITY or len(np.unique(labels)) == 1:
        return Predictor("likeliest", ordinal=ordinal.constant(labels, levels, matrix.shape[1]))
    if method.bound and method.name.startswith("grid_search"):
        return Predictor("likeliest", [boosting.grid_search(trainer, codes, method.bound)])
    if method.bound:
        return Predictor("vote", *boosting.exponentiated_gradient(trainer, codes, method.bound))
    if method.name == "group_reweighting":
        weights = 1 / np.bincount(codes + 1)[codes + 1]
        return Predictor("likeliest", [trainer.train(weights / weights.mean())[0]])
    if method.name == "ordinal_logit":
        return Predictor("median", ordinal=ordinal.fit(matrix, labels, levels))
    if method.name == "correlation_removal":
        shifts = group_shifts(matrix, codes, groups)
        booster, _ = Trainer(matrix - shifts[codes], labels, levels, trainer.seed).train()
        return Predictor("likeliest", [booster], shifts=shifts)
    boosters = [trainer.train()[0]]
    if method.yes_no_only:
        thresholds = _thresholds(trainer, codes, groups, equal=method.name == "threshold_opportunity")
        return Predictor("threshold", boosters, thresholds=thresholds)
    return Predictor("likeliest" if method.name == UNMITIGATED else "median", boosters)


def group_shifts(matrix: np.ndarray, codes: np.ndarray, groups: int) -> np.ndarray:
    """Group means less the overall mean: what Fairlearn's CorrelationRemover takes out, allowing gaps."""
    centre = ordinal.means(matrix)
    means = [ordinal.means(matrix[codes == code], centre) for code in range(groups)]
    return (np.array([*means, centre]) - centre).astype(np.float32)


def _thresholds(trainer: Trainer, codes: np.ndarray, groups: int, *, equal: bool) -> np.ndarray:
    """A fixed threshold for each group, chosen on scores from models that had not seen the rows."""
    labels, scores = trainer.labels, np.empty(len(codes))
    folds = np.random.default_rng(trainer.seed).permutation(len(codes)) % FOLDS
    for fold in range(FOLDS):
        booster, _ = Trainer(trainer.matrix[folds != fold], labels[folds != fold], 2, trainer.seed).train()
        scores[folds == fold] = chances(booster, trainer.matrix[folds == fold])[:, 1]
    # Among equally good thresholds the first wins, so the most ordinary come first.
    tried = THRESHOLDS[np.argsort(np.abs(THRESHOLDS - 0.5), kind="stable")]
    flags = scores[:, None] >= tried
    errors = np.array([(flags != labels[:, None])[codes == code].sum(axis=0) for code in range(groups)])
    picks = errors.argmin(axis=1)
    if equal and (having := [code for code in range(groups) if labels[codes == code].any()]):
        found = np.array([flags[(codes == code) & (labels == 1)].mean(axis=0) for code in having])
        nearest = np.abs(found[:, :, None] - np.linspace(1, 0, 101)).argmin(axis=1)
        picks[having] = nearest[:, np.take_along_axis(errors[having], nearest, axis=1).sum(axis=0).argmin()]
    return np.append(tried[picks], 0.5)
