import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from benchmarks.mitigation import plain_loop, simulated
from engine.groups import group, levels
from engine.mitigation import judging
from engine.mitigation.methods import PAPER
from engine.mitigation.model import train
from engine.mitigation.problem import from_table
from engine.mitigation.protocol import compare
from engine.mitigation.simulation import ORDER, planted

QUICK = ["majority_class", "group_reweighting", "median_class", "ordinal_logit", "correlation_removal"]


@pytest.fixture(scope="module")
def compared():
    problem = simulated(1500)
    return problem, compare(problem, methods=QUICK)


def test_the_papers_table_is_that_of_a_plain_fairlearn_loop(monkeypatch):
    # Few rounds keep this quick. The benchmark checks the same with all of them.
    from benchmarks import mitigation

    classifier = mitigation.XGBClassifier
    monkeypatch.setattr("engine.mitigation.boosting.ROUNDS", 5)
    monkeypatch.setattr(
        mitigation, "XGBClassifier", lambda **given: classifier(n_estimators=5, n_jobs=1, **given)
    )
    problem = simulated(150)
    result = compare(problem, methods=PAPER, splits=2)
    assert np.array([row.values for row in result.paper.rows]) == pytest.approx(plain_loop(problem, 2))
    assert all(row.best[int(np.argmax(row.values))] for row in result.paper.rows)
    bounded = [each for each in result.methods if each.bound]
    assert [each.bound_met for each in bounded] == [each.worst_group_mae <= each.bound for each in bounded]
    assert not bounded[0].bound_met


def test_the_recommended_method_lowers_the_worst_groups_error_on_fresh_rows(compared):
    problem, result = compared
    columns, labels, groups = planted(4000, seed=1)
    rows = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]

    def worst(method):
        answers, _ = train(problem, method).answer(rows, groups)
        errors = np.abs(answers - levels(labels, ORDER, ""))
        return max(errors[np.array(groups) == name].mean() for name in set(groups))

    assert worst(result.recommended) < worst("unmitigated") - 0.05
    json.dumps(asdict(result), allow_nan=False)


def test_a_gain_within_the_noise_or_by_a_useless_model_is_not_recommended(compared):
    _, result = compared
    assert judging.recommend([each for each in result.methods if not each.change.beats_noise]) is None
    useless = replace(result.methods[1].overall, mae=2.0)
    assert judging.recommend([replace(each, overall=useless) for each in result.methods]) is None
    assert "Keep to that model" in judging.headline(result.methods, None)
    assert "Add features" in judging.headline(
        [replace(each, overall=useless) for each in result.methods], None
    )


def test_intervals_are_nadeau_and_bengios_and_allow_for_the_methods_tried():
    differences = -0.06 + 0.03 * np.array([1, -1] * 5)
    found = judging.change(differences, 3 / 7, tries=2, rows=100)
    assert found.interval == pytest.approx([-0.06 - 0.05201, -0.06 + 0.05201], abs=1e-4)
    assert found.beats_noise
    assert not judging.change(differences, 3 / 7, tries=10, rows=100).beats_noise
    assert not judging.change(np.array([-0.1, -0.1]), 3 / 7, tries=2, rows=10).beats_noise


def test_each_split_holds_out_thirty_percent_of_each_group_and_the_seed_rises(compared):
    problem, result = compared
    (train_rows, test), (_, second) = problem.splits(2, seed=4)
    assert np.bincount(problem.grouping.codes[test]).tolist() == [
        round(0.3 * n) for n in result.sizes.values()
    ]
    assert not set(train_rows) & set(test)
    assert np.array_equal(second, next(problem.splits(1, seed=5))[1])


def test_small_and_missing_groups_train_but_are_not_judged():
    columns, labels, _ = planted(100, seed=0)
    names = ["a"] * 45 + ["b"] * 40 + ["c"] * 3 + [""] * 12
    problem = from_table(columns, levels(labels, ORDER, ""), ORDER, [group("g", names)])
    result = compare(problem, methods=["correlation_removal"], splits=2)
    assert (result.rows, result.unknown, list(result.methods[1].groups)) == (100, 15, ["a", "b"])


def test_progress_that_raises_stops_the_work(compared):
    def cancel(done, total):
        raise KeyError(done, total)

    with pytest.raises(KeyError, match="1, 60"):
        compare(compared[0], methods=QUICK, progress=cancel)
