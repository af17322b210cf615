import pytest

from engine.learning.balancing import group_weights


def test_groups_share_each_answers_total_equally():
    weights = group_weights([0, 0, 0, 1, 1], ["a", "a", "b", "a", "b"], [1, 3, 2, 1, 7])
    assert weights == pytest.approx([0.75, 2.25, 3, 4, 4])


def test_rows_of_unknown_group_keep_their_weight():
    assert group_weights([0, 0, 0, 1], ["a", "b", None, None], [1, 3, 5, 2]) == [2, 2, 5, 2]


def test_a_group_with_no_weight_in_an_answer_takes_no_share_of_it():
    assert group_weights([0, 0, 1], ["a", "b", "c"], [2, 0, 1]) == [2, 0, 1]


def test_no_rows_have_no_weights():
    assert group_weights([], [], []) == []
