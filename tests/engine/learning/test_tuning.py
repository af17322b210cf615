import numpy as np
import pytest

from engine.learning.tuning import choose_threshold


def threshold(low, high, each):
    return choose_threshold(np.repeat([0, 1], each), np.repeat([low, high], each), np.ones(2 * each))


def test_ample_validation_moves_the_threshold_between_the_answers():
    assert 0.7 < threshold(0.7, 0.9, each=500) < 0.9


def test_thin_validation_moves_it_less_and_tiny_validation_not_at_all():
    assert 0.5 == threshold(0.7, 0.9, each=4) < threshold(0.7, 0.9, each=10) < threshold(0.7, 0.9, each=500)


def test_well_separated_answers_keep_the_threshold_in_the_middle():
    assert threshold(0.001, 0.999, each=100) == pytest.approx(0.5)
