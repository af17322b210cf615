import json
from dataclasses import asdict

import numpy as np
import pytest
from fairlearn.metrics import demographic_parity_difference, equalized_odds_difference
from sklearn.metrics import f1_score

from benchmarks.mitigation import false_alarms
from engine.groups import GroupMargins, audit_groups, group

ORDER = ["low", "medium", "high"]


def audit(truth, predicted, names, order=ORDER, **options):
    report = audit_groups(
        np.array(truth), np.array(predicted), order, [group("g", names)], resamples=500, **options
    )
    json.dumps(asdict(report), allow_nan=False)
    return report, report.dimensions["g"]


def erring(rows, rates, levels=3):
    random = np.random.default_rng(0)
    truth, codes = random.integers(0, levels, rows), random.integers(0, len(rates), rows)
    predicted = np.where(random.random(rows) < np.array(rates)[codes], (truth + 1) % levels, truth)
    return truth, predicted, [chr(97 + code) for code in codes]


def test_one_group_all_high_and_the_other_all_low_is_the_largest_gap():
    _, found = audit([0, 1, 2] * 20, [2] * 30 + [0] * 30, ["a"] * 30 + ["b"] * 30)
    for measure in found.demographic_parity, found.equal_opportunity, found.equalised_odds:
        assert (measure.gap.estimate, measure.gap.high, measure.gap.differs) == (1, "a", True)
    assert found.verdict != "parity"


def test_a_group_with_no_positives_has_no_false_negative_rate():
    _, found = audit([0, 0, 1, 0], [0, 1, 1, 0], list("aabb"), ["no", "yes"])
    assert (found.groups["a"].fnr, found.groups["b"].fnr) == (None, 0)
    assert "no positives" in found.groups["a"].reason
    assert found.equal_opportunity.gap is None


def test_a_reference_rate_of_zero_leaves_the_ratio_undefined_and_shows_counts():
    _, found = audit([0, 1, 1, 0], [0, 0, 1, 0], list("aabb"), ["no", "yes"], references={"g": "A"})
    assert (found.groups["b"].impact_ratio, found.groups["b"].selected, found.groups["b"].rows) == (
        None,
        1,
        2,
    )


def test_a_missing_group_value_is_counted_as_unknown():
    report, found = audit([0, 1, 2, 0, -1], [0, 1, 2, 1, 0], ["a", "b", "", None, "a"])
    assert (found.unknown, list(found.groups), report.scored, report.skipped) == (2, ["a", "b"], 4, 1)
    assert report.overall["accuracy"].estimate == 0.75
    assert "unknown for 2 of 4 rows" in report.headline


@pytest.mark.parametrize(
    ("rows", "rates", "verdict"),
    [(8000, [0.2, 0.2], "parity"), (800, [0.1, 0.3], "disparity"), (120, [0.2, 0.2], "inconclusive")],
)
def test_the_three_verdicts(rows, rates, verdict):
    report, _ = audit(*erring(rows, rates))
    assert report.verdict == verdict
    assert bool(report.advice) == (verdict != "parity")


def test_a_model_that_gives_one_answer_never_has_parity():
    truth, predicted, names = erring(8000, [0, 0])
    report, _ = audit(truth, predicted * 0, names)
    assert (report.verdict, "chance" in report.headline) == ("inconclusive", True)


def test_different_base_rates_decide_only_when_asked():
    truth, names = [2] * 300 + [0] * 700 + [2] * 100 + [0] * 900, ["a"] * 1000 + ["b"] * 1000
    report, found = audit(truth, truth, names)
    assert (report.verdict, found.groups["b"].impact_ratio) == ("parity", pytest.approx(1 / 3))
    assert found.groups["b"].accuracy.interval[0] < 1
    assert audit(truth, truth, names, margins=GroupMargins(selection=0.1))[0].verdict == "disparity"


def test_a_gap_that_only_the_intersection_shows_is_a_disparity():
    truth, predicted, cells = erring(4000, [0.1, 0.3, 0.3, 0.1])
    groupings = [
        group(name, [str(cell in part) for cell in cells]) for name, part in (("x", "ab"), ("y", "ac"))
    ]
    report = audit_groups(truth, predicted, ORDER, groupings, resamples=10)
    assert [name for name, each in report.dimensions.items() if each.verdict == "disparity"] == ["x and y"]
    assert report.verdict == "disparity"


def test_yes_no_measures_and_f1_match_the_libraries():
    truth, predicted, names = erring(300, [0.1, 0.3, 0.2], levels=2)
    report, found = audit(truth, predicted, names, ["no", "yes"])
    for ours, theirs in (
        (found.demographic_parity, demographic_parity_difference),
        (found.equalised_odds, equalized_odds_difference),
    ):
        assert ours.gap.estimate == pytest.approx(theirs(truth, predicted, sensitive_features=names))
    for metric, average in ("f1", "weighted"), ("macro_f1", "macro"):
        assert report.overall[metric].estimate == pytest.approx(f1_score(truth, predicted, average=average))


def test_false_alarms_stay_under_five_percent():
    assert false_alarms(100) <= 0.05


def test_an_inconclusive_audit_asks_for_the_rows_that_its_hardest_grouping_needs():
    places = np.arange(400)
    truth = places % 3
    predicted = np.where(places % 5 == 0, (truth + 1) % 3, truth)
    even = group("age", ["ab"[n // 200] for n in places])
    uneven = group("race", [None if n < 15 else "ab"[n < 75] for n in range(400)])
    report = audit_groups(truth, predicted, ORDER, [even, uneven], resamples=500)
    needs = {
        name: int(report.dimensions[name].advice.split()[1].replace(",", "")) for name in ("age", "race")
    }
    assert needs["race"] > needs["age"] and report.advice == report.dimensions["race"].advice
    assert report.caveat == "By race, the group is unknown for 15 of 400 rows."
