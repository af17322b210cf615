import numpy as np
import pytest
from sklearn.metrics import average_precision_score, brier_score_loss, roc_curve

from engine.learning.curves import MAX_POINTS, curves


def drawn(truth, score):
    return curves(truth, np.c_[1 - np.array(score), score], flagged=[1])


def test_the_curves_match_scikit_learns_with_ties():
    chance = np.random.default_rng(0)
    score = chance.random(300).round(2)
    truth = (chance.random(300) < score).astype(int)
    found = drawn(truth, score)
    false_positive_rates, recalls, _ = roc_curve(truth, score, drop_intermediate=False)
    assert [point.false_positive_rate for point in found.points] == pytest.approx(false_positive_rates[1:])
    assert [point.recall for point in found.points] == pytest.approx(recalls[1:])
    assert found.average_precision == pytest.approx(average_precision_score(truth, score))
    assert found.brier == pytest.approx(brier_score_loss(truth, score))


def test_a_large_gold_set_keeps_both_ends_of_a_thinned_curve():
    points = drawn([0, 1] * 500, np.linspace(0, 1, 1000)).points
    assert (len(points), points[0].cut, points[-1].recall) == (MAX_POINTS, 1, 1)


def test_calibration_error_is_the_gap_between_score_and_outcome():
    found = drawn([1, 0, 0, 0], [0.75] * 4)
    assert found.calibration_error == pytest.approx(0.5)
    assert found.table[-1].precision is None


@pytest.mark.parametrize("truth", [[0, 0], [1, 1], []])
def test_one_sided_gold_has_no_curves(truth):
    assert drawn(truth, [0.5] * len(truth)) is None
