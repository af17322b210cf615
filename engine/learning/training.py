"""From examples to a classifier: features, a head for each kind of evidence, calibration, a threshold."""

from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from engine.learning import calibration, tuning, vector_cache
from engine.learning.classifier import Classifier, Recipe
from engine.learning.counting import learn_terms
from engine.learning.examples import Examples
from engine.learning.heads import Learner, MeaningLearner, TellingTermLearner, TermLearner

Log = Callable[[float, str], None]
# Each kind of features, with the learners that validation chooses among. The first is the standard one.
Evidence = list[tuple[Any, tuple[type[Learner], ...]]]
Setting = tuple[type[Learner], float]


def learn(
    train: Examples,
    validation: Examples,
    *,
    classes: int,
    seed: int,
    log: Log,
    refit: bool,
    encode: bool,
    cache: Path | None,
) -> Classifier:
    """`classifier.fit`, on examples that it has checked."""
    tuned = tuning.can_tune(np.asarray(validation.answers, dtype=int))
    held = validation if tuned else validation.take([])
    texts = [*train.texts, *held.texts]
    known, answers = np.unique([*train.answers, *held.answers], return_inverse=True)
    weights = np.array([*train.weights, *held.weights], dtype=float)
    rates = np.bincount(answers, weights) / weights.sum()

    def encoding(done: int, total: int) -> None:
        log(0.1 + 0.6 * done / total, f"Encoding new texts: {done:,} of {total:,} done.")

    log(0.0, f"Counting the words and letter sequences in {len(texts):,} texts.")
    blocks, matrix = learn_terms(texts)
    evidence: Evidence = [(matrix, (TermLearner, TellingTermLearner))]
    if encode:
        evidence.append((vector_cache.vectors(texts, cache, encoding), (MeaningLearner,)))

    # One thread, because the order of a parallel sum shows in the coefficients' last bits.
    with threadpool_limits(1):
        settings = [(kinds[0], kinds[0].default) for _, kinds in evidence]
        blend, threshold = calibration.default_blend(len(evidence), len(known)), tuning.DEFAULT_THRESHOLD
        if tuned:
            first = len(train.texts)
            settings, blend, logits = _tune(evidence, answers, weights, first, seed, log)
            if classes == 2:
                scores = softmax(logits + np.log(rates), axis=1)[:, 1]
                threshold = tuning.choose_threshold(answers[first:], scores, weights[first:], rates[1])
                log(0.9, f"The threshold between the two answers is a score of {threshold:.2f}.")
        else:
            log(0.7, "Too few validation texts to compare settings or calibrate, so the standard ones stand.")
        last = len(texts) if refit else len(train.texts)
        log(0.9, f"Learning from {last:,} texts.")
        heads = [
            kind(features[:last], answers[:last], weights[:last], seed).fit(strength)
            for (features, _), (kind, strength) in zip(evidence, settings, strict=True)
        ]

    recipe = Recipe(
        training_texts=len(train.texts),
        validation_texts=len(held.texts),
        calibrated=tuned,
        refitted=tuned and refit,
        base_rates=rates.tolist(),
        strengths={kind.name: strength for kind, strength in settings},
        shares={kind.name: share for (kind, _), share in zip(settings, blend.shares.tolist(), strict=True)},
    )
    log(1.0, "The model is trained.")
    return Classifier(
        classes=classes,
        known=tuple(known.tolist()),
        threshold=threshold if classes == 2 else None,
        encodes=encode,
        recipe=recipe,
        blocks=tuple(blocks),
        coefficients=np.vstack([s * head.coefficients for s, head in zip(blend.shares, heads, strict=True)]),
        intercepts=blend.logits([head.intercepts for head in heads]) + (np.log(rates) if tuned else 0),
    )


def _tune(
    evidence: Evidence, answers: np.ndarray, weights: np.ndarray, first: int, seed: int, log: Log
) -> tuple[list[Setting], calibration.Blend, np.ndarray]:
    """The settings whose blend does best on the rows from `first` on; that blend; and its logits there."""
    step, steps = 0, sum(len(kind.strengths) for _, kinds in evidence for kind in kinds)
    options = []
    for features, kinds in evidence:
        tried = []
        for kind in kinds:
            learner = kind(features[:first], answers[:first], weights[:first], seed)
            for strength in kind.strengths:
                step += 1
                log(0.7 + 0.19 * step / steps, f"Trying setting {step} of {steps}.")
                tried.append(((kind, strength), learner.fit(strength).logits(features[first:])))
        options.append(tried)

    trials = []
    for choice in product(*options):
        logits = [held for _, held in choice]
        blend = calibration.blend(logits, answers[first:], weights[first:])
        trials.append(([setting for setting, _ in choice], blend, blend.logits(logits)))
    return min(trials, key=lambda trial: trial[1].loss)
