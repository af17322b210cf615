import json
from dataclasses import asdict

import numpy as np
import pytest
from sklearn.metrics import f1_score

from engine.errors import BadInput
from engine.learning.comparison import Change, against_majority, compare

GOLD = np.repeat([0, 1], [210, 90])


def right(share, seed, gold=GOLD):
    rng = np.random.default_rng(seed)
    return np.where(rng.random(len(gold)) < share, gold, (gold + 1) % (gold.max() + 1))


def test_the_estimate_is_the_change_in_macro_f1():
    gold = np.repeat([0, 1, 2], [100, 50, 20])
    new, old = right(0.9, 1, gold), right(0.7, 2, gold)
    change = compare(gold, new, old)
    expected = f1_score(gold, new, average="macro") - f1_score(gold, old, average="macro")
    assert change.estimate == pytest.approx(expected)
    assert change.interval[0] < expected < change.interval[1]
    json.dumps(asdict(change), allow_nan=False)


def test_a_clear_gain_is_better_and_a_clear_loss_worse():
    assert compare(GOLD, right(0.95, 1), right(0.7, 2)).outcome == "better"
    assert compare(GOLD, right(0.7, 2), right(0.95, 1)).outcome == "worse"


def test_identical_answers_are_the_same():
    assert compare(GOLD, right(0.8, 1), right(0.8, 1)) == Change(0, (0, 0), "same")


def test_equally_good_models_are_seldom_told_apart():
    outcomes = [compare(GOLD, right(0.8, seed), right(0.8, seed + 1000)).outcome for seed in range(200)]
    assert outcomes.count("same") >= 180


def test_five_differing_texts_decide_nothing():
    new = GOLD.copy()
    new[:5] = 1
    assert compare(GOLD, new, GOLD).outcome == "same"


def test_the_same_seed_gives_the_same_interval():
    assert compare(GOLD, right(0.8, 1), GOLD, seed=3) == compare(GOLD, right(0.8, 1), GOLD, seed=3)


@pytest.mark.parametrize("gold", [[], [1] * 50, [0] * 200 + [1] * 9, [0] * 50 + [1] * 9 + [2] * 9])
def test_gold_that_cannot_tell_is_undefined_with_a_reason(gold):
    for change in (compare(gold, gold, gold), against_majority(gold, gold)):
        assert (change.estimate, change.interval, change.outcome) == (None, None, "undefined")
        assert change.reason


@pytest.mark.parametrize("gold", [[0, 1] * 10, [0, 1] * 10 + [2]])
def test_ten_texts_each_of_two_answers_are_enough(gold):
    assert against_majority(gold, gold).outcome == "better"


def test_a_useful_model_beats_the_majority_and_a_constant_one_does_not():
    assert against_majority(GOLD, right(0.75, 1)).outcome == "better"
    assert against_majority(GOLD, np.zeros_like(GOLD)).outcome == "same"


@pytest.mark.parametrize("classes", [2, 3])
def test_guessing_does_not_beat_the_majority_despite_its_higher_macro_f1(classes):
    gold = np.repeat(range(classes), 100)
    for seed in range(50):
        change = against_majority(gold, np.random.default_rng(seed).integers(classes, size=len(gold)))
        assert change.estimate > 0
        assert change.outcome == "same"


def test_answers_for_other_texts_are_refused():
    with pytest.raises(BadInput):
        compare(GOLD, GOLD[1:], GOLD)
