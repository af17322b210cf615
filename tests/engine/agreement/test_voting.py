import pytest

from engine.agreement.voting import combine, reliability
from engine.errors import BadInput

ORDER = ["low", "medium", "high"]


def rated(*items):
    return [
        (item, f"r{at}", ORDER[level]) for item, votes in enumerate(items) for at, level in enumerate(votes)
    ]


def test_majority_and_median_can_differ():
    ratings = rated([0, 0, 0, 1, 1, 2, 2])
    found = [combine(ratings, rule, ORDER)[0] for rule in ("majority", "median")]
    assert [(each.answer, each.confidence) for each in found] == [("low", 3 / 7), ("medium", 2 / 7)]


@pytest.mark.parametrize("rule", ["majority", "median"])
def test_a_tie_is_flagged_and_does_not_depend_on_the_order_of_rows(rule):
    ratings = rated([0, 2], [2, 2])
    for rows in ratings, ratings[::-1]:
        found = combine(rows, rule, ORDER)
        assert {(each.item, each.answer, each.tied) for each in found} == {
            (0, "high", True),
            (1, "high", False),
        }


def test_dawid_skene_has_no_favourite_between_two_raters_who_mirror_each_other():
    found = combine(rated(*[[0, 0], [1, 1]] * 10, [0, 1], [1, 0]), "dawid_skene")
    assert [each.item for each in found if each.tied] == [20, 21]


def test_a_harsh_rater_shows_as_unreliable_and_low():
    ratings = [*rated([1, 1, 1, 0], [2, 2, 2, 1]), (9, "solo", "low")]
    raters = {each.rater: each for each in reliability(ratings, ORDER)}
    assert (raters["r0"].agreement, raters["r3"].agreement, raters["r3"].lean) == (1, 0, -1)
    assert raters["solo"].agreement is None


def test_a_median_needs_an_order():
    with pytest.raises(BadInput, match="ordered"):
        combine(rated([0, 1]), "median")
