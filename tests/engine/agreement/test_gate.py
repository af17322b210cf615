import json
import random
import tracemalloc
from collections import Counter, defaultdict
from dataclasses import asdict
from fractions import Fraction
from itertools import combinations

import krippendorff
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from engine.agreement import MAX_ANSWERS, ByItem, measure
from engine.agreement.coding import patterns_in
from engine.errors import BadInput


def from_counts(table):
    cells = [(a, b) for a, row in enumerate(table) for b, count in enumerate(row) for _ in range(count)]
    return [(i, who, cell[n]) for i, cell in enumerate(cells) for n, who in enumerate(["ana", "ben"])]


def panel(noise, *, items=600, each=3, answers=2, seed=0):
    """Simulated raters, each of whom answers at random with the probability in `noise`."""
    draw = random.Random(seed)
    return [
        (item, rater, draw.randrange(answers) if draw.random() < noise[rater] else truth)
        for item, truth in enumerate(draw.choices(range(answers), k=items))
        for rater in draw.sample(sorted(noise), each)
    ]


def by_definition(ratings, ordered):
    """Pooled kappa in exact arithmetic, one pair of labels at a time."""
    items, counts = defaultdict(list), defaultdict(Counter)
    for item, rater, answer in ratings:
        items[item].append((rater, answer))
    shared = [labels for labels in items.values() if len(labels) > 1]
    for labels in shared:
        for rater, answer in labels:
            counts[rater][answer] += 1
    gap = (lambda x, y: (x - y) ** 2) if ordered else (lambda x, y: x != y)
    observed = expected = Fraction()
    for labels in shared:
        for (a, x), (b, y) in combinations(labels, 2):
            observed += gap(x, y)
            chance = sum(m * n * gap(u, v) for u, m in counts[a].items() for v, n in counts[b].items())
            expected += Fraction(chance, counts[a].total() * counts[b].total())
    return pytest.approx(float(1 - observed / expected), abs=1e-12) if expected else None


def test_raters_who_labelled_different_items_leave_kappa_undefined_and_the_gate_shut():
    result = measure([(item, "ana" if item < 60 else "ben", item % 2) for item in range(120)])
    assert (result.gate, result.cause, result.items, result.labels) == ("shut", "no_shared_items", 0, 120)
    assert (result.kappa, result.interval, result.alpha, result.raw) == (None, None, None, None)


def test_one_answer_from_everyone_is_shut_with_full_raw_agreement():
    result = measure(from_counts([[80]]))
    assert (result.gate, result.cause, result.raw) == ("shut", "one_answer", 1.0)
    assert (result.kappa, result.alpha, result.pairs[0].kappa) == (None, None, None)


@pytest.mark.parametrize("times", [1, 3, 7, 11, 130])
@pytest.mark.parametrize("order", [None, [0, 1]])
def test_a_batch_at_exactly_the_threshold_stays_shut(times, order):
    result = measure(from_counts([[34 * times, 6 * times], [6 * times, 34 * times]]), order=order)
    assert (result.gate, result.cause, result.kappa) == ("shut", "low_kappa", pytest.approx(0.7))
    assert "0.7000" in result.reason


def test_a_kappa_that_only_rounds_to_the_threshold_opens_the_gate_and_says_so():
    result = measure(from_counts([[3401, 600], [600, 3400]]))
    assert (result.gate, result.cause) == ("open", "agreed")
    assert "just above" in result.reason


def test_items_with_two_raters_and_items_with_three_give_a_kappa():
    ratings = from_counts([[30, 2], [3, 30]]) + [(item, "cho", 0) for item in range(20)]
    assert measure(ratings).kappa == by_definition(ratings, ordered=False)


def test_the_gate_needs_enough_shared_items():
    alone = [(f"alone {n}", "ana", 0) for n in range(10)]
    assert measure(from_counts([[25, 0], [0, 24]]) + alone).cause == "too_few_items"
    assert measure(from_counts([[25, 0], [0, 25]])).gate == "open"
    assert measure(from_counts([[4, 1], [1, 4]]), threshold=0.5, min_items=10).gate == "open"


@settings(deadline=None, max_examples=60)
@given(
    st.dictionaries(st.tuples(st.integers(0, 7), st.sampled_from("abcd")), st.sampled_from([0, 1, 3])),
    st.booleans(),
)
def test_every_kappa_follows_the_definition_and_survives_json(labels, ordered):
    ratings = [(*key, answer) for key, answer in labels.items()]
    result = measure(ratings, order=range(4) if ordered else None)
    assert result.kappa == by_definition(ratings, ordered)
    for pair in result.pairs:
        assert pair.kappa == by_definition([r for r in ratings if r[1] in pair.raters], ordered)
    for row in result.without:
        rest = [r for r in ratings if r[1] != row.rater]
        assert row.kappa == by_definition(rest, ordered)
        assert row.items == sum(n > 1 for n in Counter(r[0] for r in rest).values())
        assert row.labels == len(ratings) - len(rest)
    json.dumps(asdict(result), allow_nan=False)


def test_the_order_of_rows_changes_nothing():
    ratings = panel(dict.fromkeys("abcde", 0.2), answers=3)
    assert measure(random.Random(1).sample(ratings, len(ratings))) == measure(ratings)


def test_two_raters_give_the_cohens_kappa_published_by_sas():
    assert measure(from_counts([[0, 4, 1], [0, 8, 0], [0, 1, 5]])).kappa == pytest.approx(0.4842, abs=5e-5)


def test_ordered_answers_are_weighted_over_the_declared_scale_with_its_unused_levels():
    scale = ["low", "medium", "unused", "high"]
    names = ["low", "medium", "high"]
    ratings = [(i, r, names[a]) for i, r, a in from_counts([[9, 3, 1], [2, 8, 4], [0, 3, 7]])]
    ana, ben = ([a for _, r, a in ratings if r == rater] for rater in ("ana", "ben"))
    oracle = cohen_kappa_score(ana, ben, labels=scale, weights="quadratic")
    assert measure(ratings, order=scale).kappa == pytest.approx(oracle)


def test_alpha_gives_the_figures_published_by_krippendorff():
    rows = {"a": "123321412...", "b": "1233224125.3", "c": ".3332342251.", "d": "12332441251."}
    ratings = [(i, rater, a) for rater, row in rows.items() for i, a in enumerate(row) if a != "."]
    assert measure(ratings).alpha == pytest.approx(0.743, abs=5e-4)
    assert measure(ratings, order="12345").alpha == pytest.approx(0.849, abs=5e-4)


def test_alpha_matches_the_krippendorff_package():
    ratings = panel(dict.fromkeys("abcde", 0.3), answers=4)[::2]
    table = np.full((5, 600), np.nan)
    for item, rater, answer in ratings:
        table["abcde".index(rater), item] = answer
    assert measure(ratings).alpha == pytest.approx(krippendorff.alpha(table, level_of_measurement="nominal"))


@pytest.mark.parametrize("order", [None, [0, 1, 2]])
def test_the_interval_matches_resampling_the_items_one_by_one(order):
    ratings = panel({"ana": 0.1, "ben": 0.4}, items=120, each=2, answers=3)
    ana, ben = (np.array([a for _, r, a in ratings if r == rater]) for rater in ("ana", "ben"))
    weights = np.subtract.outer(range(3), range(3)) ** 2 if order else 1 - np.eye(3)
    kappas = []
    for rows in np.random.default_rng(5).integers(120, size=(4000, 120)):
        table = np.bincount(ana[rows] * 3 + ben[rows], minlength=9).reshape(3, 3)
        kappas.append(1 - 120 * (weights * table).sum() / (table.sum(1) @ weights @ table.sum(0)))
    oracle = np.quantile(kappas, [0.025, 0.975])
    assert measure(ratings, order=order).interval == pytest.approx(tuple(oracle), abs=0.015)


def test_a_large_panel_has_a_narrow_interval_round_its_kappa():
    result = measure(panel({f"r{n}": 0.1 for n in range(200)}, items=2000, each=5))
    assert result.kappa - 0.03 < result.interval[0] < result.kappa < result.interval[1] < result.kappa + 0.03


def test_setting_the_careless_rater_aside_comes_first_and_opens_the_gate():
    result = measure(panel({"ana": 0.05, "ben": 0.05, "cho": 0.05, "dev": 0.7}))
    assert result.gate == "shut"
    assert [row.rater for row in result.without if row.opens] == [result.without[0].rater] == ["dev"]


def test_careless_raters_are_suspects_worst_first():
    assert measure(panel(dict.fromkeys("abcde", 0.05) | {"f": 0.4, "g": 0.9})).suspects == ("g", "f")


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("items", [60, 600])
def test_equally_noisy_raters_are_not_suspects(items, seed):
    assert measure(panel(dict.fromkeys("abcdef", 0.3), items=items, seed=seed)).suspects == ()


def test_neither_of_two_raters_is_a_suspect():
    assert measure(panel({"ana": 0.0, "ben": 0.9}, each=2)).suspects == ()


def test_a_few_wrong_labels_do_not_make_a_suspect():
    ratings = panel(dict.fromkeys("abc", 0.0))
    ratings += [(item, "new", 1 - answer) for item, _, answer in ratings[:15:3]]
    assert measure(ratings).suspects == ()


@pytest.mark.parametrize(
    ("ratings", "order", "message"),
    [
        ([(1, "ana", "top")], ["low", "high"], "not in the order"),
        ([(1, "ana", "low")], ["low", "low"], "twice"),
        ([(1, "ana", "low"), (1, "ana", "high")], None, "two different answers"),
        ([(n, "ana", n) for n in range(MAX_ANSWERS + 1)], None, "different answers"),
    ],
)
def test_unusable_ratings_are_refused(ratings, order, message):
    with pytest.raises(BadInput, match=message):
        measure(ratings, order=order)


def test_ratings_that_come_by_item_give_the_same_result_and_are_not_held():
    def items():
        draw = random.Random(0)
        for item in range(30_000):
            yield item, {by: item % 2 ^ (draw.random() < 0.05) for by in draw.sample([2, 10, 33], 2)}

    held = measure((item, str(by), answer) for item, given in items() for by, answer in given.items())
    tracemalloc.start()
    try:
        patterns_in(ByItem(items()))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 100_000
    assert measure(ByItem(items())) == held
