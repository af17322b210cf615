import numpy as np
import pytest
from scipy.stats import chi2_contingency

from engine.errors import BadInput
from engine.groups import band, cross, distribution, group, levels, merge, perceive, skew

ORDER = ["low", "medium", "high"]


def test_perceptions_combine_by_mode_and_a_tie_stays_unknown():
    found = perceive(["White", "white ", "Asian", None])
    assert (found.value.lower(), found.raters, found.agreement) == ("white", 3, 2 / 3)
    assert perceive(["a", "b"]).value is None
    assert perceive([None, ""]).agreement is None


def test_age_is_the_mean_of_numbers_or_of_bands():
    assert perceive(["30", "41", None], "mean").value == "35.5"
    assert perceive(["18-25", "18-25", "36-45"], "mean", ["18-25", "26-35", "36-45"]).value == "26-35"


def test_merging_never_makes_a_missing_value_a_group():
    merged = merge(["white", "Black", "", "Unknown", "N/A"], {"White": "White"}, others="Non-White")
    assert merged == ["White", "Non-White", None, None, None]


def test_a_cut_starts_the_band_above_it():
    assert band(["34.9", "35", ""], [35]) == ["under 35", "35 and over", None]
    assert band(["5"], [1234567.0]) == ["under 1234567"]
    assert band(["9", "10", "15"], [10, 15], ORDER) == ORDER
    with pytest.raises(BadInput, match="Row 2"):
        band(["9", "old"], [35])


def test_a_row_with_any_unknown_value_has_no_intersection():
    crossed = cross([group("sex", ["F", "F", "M", "M"]), group("home", ["U", "R", "U", ""])])
    assert (crossed.values, crossed.unknown) == (["F, U", "F, R", "M, U", None], 1)
    assert cross([group("sex", ["", ""]), group("home", ["U", "R"])]).names == []


def test_an_answer_outside_the_scale_is_refused_with_its_row():
    assert levels(["High", "", "low"], ORDER, "label").tolist() == [2, -1, 0]
    with pytest.raises(BadInput, match=r"Row 2.*hihg"):
        levels(["low", "hihg"], ORDER, "label")


def spread(counts):
    labels = np.concatenate([np.repeat([0, 1, 2], row) for row in counts])
    names = [str(at) for at, row in enumerate(counts) for _ in range(sum(row))]
    return distribution(labels, ORDER, group("g", names))


def test_the_distribution_test_is_pearsons():
    counts = [[29, 66, 14], [20, 77, 27]]
    found = spread(counts)
    assert (found.test, found.warning) == ("chi-squared", "")
    assert found.p == pytest.approx(chi2_contingency(counts).pvalue)


def test_small_cells_get_a_warning_and_a_permutation_test():
    found = spread([[3, 0, 0], [0, 0, 3]])
    assert (found.test, found.p) == ("permutation", pytest.approx(0.1, abs=0.01))
    assert ["0", "low"] in found.small
    assert found.warning
    assert spread([[5, 0, 0], [7, 0, 0]]).p is None


def test_a_skewed_scale_suggests_neighbours_to_merge():
    assert skew(np.repeat([0, 1, 2], [49, 143, 41]), ORDER).warning == ""
    assert skew(np.repeat([0, 1, 2], [2, 60, 38]), ORDER).merge == ["low", "medium"]
    assert "90%" in skew(np.repeat([0, 1], [90, 10]), ["no", "yes"]).warning
