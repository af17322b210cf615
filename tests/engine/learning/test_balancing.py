import pytest

from engine.learning.balancing import column_weights, copies, group_weights


def test_groups_share_each_answers_total_equally():
    weights = group_weights([0, 0, 0, 1, 1], ["a", "a", "b", "a", "b"], [1, 3, 2, 1, 7])
    assert weights == pytest.approx([0.75, 2.25, 3, 4, 4])


def test_rows_of_unknown_group_keep_their_weight():
    assert group_weights([0, 0, 0, 1], ["a", "b", None, None], [1, 3, 5, 2]) == [2, 2, 5, 2]


def test_a_group_with_no_weight_in_an_answer_takes_no_share_of_it():
    assert group_weights([0, 0, 1], ["a", "b", "c"], [2, 0, 1]) == [2, 0, 1]


def test_no_rows_have_no_weights():
    assert group_weights([], [], []) == []


def test_each_column_is_even_though_a_combination_is_missing_or_a_value_unknown():
    cells = ["fa"] * 5 + ["fb", "fc", "ma", "mb", "mb", "m"]
    groups = [dict(zip(("gender", "race"), cell, strict=False)) for cell in cells]
    weights = column_weights([0] * 11, groups, [1] * 11)
    totals = {g: sum(w for cell, w in zip(cells, weights, strict=True) if g in cell) for g in "fmabc"}
    assert (totals["f"], totals["m"]) == pytest.approx((5.5, 5.5))
    assert (totals["a"], totals["b"]) == pytest.approx((totals["c"], totals["c"]))


def test_columns_that_cannot_both_be_even_leave_their_combinations_even():
    groups = [
        dict(zip(("gender", "race"), cell, strict=True)) for cell in ("fa", "fa", "fa", "fa", "mb", "mc")
    ]
    assert column_weights([0] * 6, groups, [1] * 6) == pytest.approx([0.5] * 4 + [2, 2])


def test_resampling_repeats_no_row_before_all_are_in():
    counts = copies("aaaaaaaabb", "0123456789", [5 / 8] * 8 + [2.5] * 2)
    assert (sorted(counts[:8]), sorted(counts[8:])) == ([0] * 3 + [1] * 5, [2, 3])
