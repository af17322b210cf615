import json
from dataclasses import asdict

import numpy as np
import pytest
from sklearn import metrics

from engine.errors import BadInput
from engine.learning.scoring import score


def scored(truth, predicted):
    return score(truth, predicted, np.eye(2)[predicted], flagged={1})


def test_metrics_match_scikit_learn_with_several_flagged_answers_and_ties():
    rng = np.random.default_rng(0)
    truth, scores = rng.integers(3, size=200), rng.multinomial(8, [1 / 3] * 3, size=200) / 8
    predicted = scores.argmax(axis=1)
    result = score(truth, predicted, scores, flagged={1, 2})
    expected = metrics.precision_recall_fscore_support(truth > 0, predicted > 0, average="binary")[:3]
    assert (result.precision, result.recall, result.f1) == pytest.approx(expected)
    assert result.auc == pytest.approx(metrics.roc_auc_score(truth > 0, 1 - scores[:, 0]))
    assert result.macro_f1 == pytest.approx(metrics.f1_score(truth, predicted, average="macro"))
    assert result.accuracy == pytest.approx(metrics.accuracy_score(truth, predicted))
    assert result.undefined == {}


def test_misses_and_wrong_flags_are_per_hundred_gold_texts():
    result = scored([1, 1, 1, 0, 0], [1, 0, 0, 1, 0])
    assert (result.tp, result.fp, result.tn, result.fn) == (1, 1, 1, 2)
    assert (result.misses_per_100, result.wrong_flags_per_100) == (40, 20)


@pytest.mark.parametrize(
    ("truth", "predicted", "undefined"),
    [
        ([0, 1], [0, 1], ""),
        ([0, 1], [0, 0], "precision"),
        ([0, 0], [0, 1], "recall f1 auc macro_f1"),
        ([1, 1], [0, 1], "auc macro_f1"),
        ([], [], "precision recall f1 auc macro_f1 accuracy misses_per_100 wrong_flags_per_100"),
    ],
)
def test_an_undefined_metric_is_null_with_a_reason(truth, predicted, undefined):
    stored = json.loads(json.dumps(asdict(scored(truth, predicted)), allow_nan=False))
    assert {name for name, value in stored.items() if value is None} == set(undefined.split())
    assert set(stored["undefined"]) == set(undefined.split())


def test_scores_that_are_not_numbers_have_no_auc():
    assert "auc" in score([0, 1], [0, 1], [[1, 0], [np.nan, np.nan]], flagged={1}).undefined


@pytest.mark.parametrize("scores", [[[1, 0]], [0.1, 0.9]])
def test_scores_of_the_wrong_shape_are_refused(scores):
    with pytest.raises(BadInput):
        score([0, 1], [0, 1], scores, flagged={1})
