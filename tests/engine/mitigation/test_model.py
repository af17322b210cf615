from dataclasses import replace

import numpy as np
import pytest
from fairlearn.preprocessing import CorrelationRemover
from statsmodels.miscmodels.ordinal_model import OrderedModel

from engine.errors import BadInput
from engine.groups import group
from engine.mitigation import ordinal
from engine.mitigation.fitting import group_shifts
from engine.mitigation.methods import METHODS, suited
from engine.mitigation.model import Model, train
from engine.mitigation.problem import from_table, from_vectors

ORDER = ["low", "medium", "high"]
RANDOM = np.random.default_rng(0)
PACE = RANDOM.normal(size=200)
GROUPS = ["northerners", "southerners"] * 100
COLUMNS = {
    "id": [str(n) for n in range(200)],
    "name": [f"person{n}" for n in range(200)],
    "pace": ["NA" if n % 9 == 0 else f"{value:.3f}" for n, value in enumerate(PACE)],
    "room": [["hall", "office", ""][n % 3] for n in range(200)],
    "Region": GROUPS,
}
ROWS = [{name: values[n] for name, values in COLUMNS.items()} for n in range(30)]
NOISY = PACE + 0.4 * RANDOM.normal(size=200)


@pytest.fixture(autouse=True)
def few_rounds(monkeypatch):
    monkeypatch.setattr("engine.mitigation.boosting.ROUNDS", 10)


def problem(order=ORDER):
    labels = np.digitize(NOISY, [-0.5, 0.5] if len(order) == 3 else [0])
    return from_table(COLUMNS, labels, order, [group("region", GROUPS)])


@pytest.mark.parametrize("method", suited(2))
def test_the_same_row_gets_the_same_answer_alone_in_a_batch_and_after_saving(method):
    model = train(problem(["no", "yes"] if METHODS[method].yes_no_only else ORDER), method)
    saved = model.to_bytes()
    loaded, together = (
        Model.from_bytes(saved, model.attribute, model.groups),
        model.explain(ROWS, GROUPS[:30]),
    )
    assert [loaded.explain([ROWS[n]], [GROUPS[n]])[0] for n in range(5)] == together[:5]
    assert loaded.answer(ROWS, GROUPS[:30])[0] == [loaded.levels.index(each.answer) for each in together]
    assert len({each.answer for each in together}) > 1 or method == "majority_class"
    assert [feature.name for feature in model.features] == ["pace", "room"]
    assert b"northerners" not in saved and b"region" not in saved
    assert model.needs_group == METHODS[method].needs_group
    assert b"person1" not in saved


def test_a_mixture_is_served_by_its_vote_where_fairlearn_would_draw():
    ours, theirs = problem(), replace(problem(), labels=2 - problem().labels)
    one, other = (train(each, "unmitigated").predictor for each in (ours, theirs))
    mixed = replace(one, rule="vote", boosters=one.boosters + other.boosters, weights=np.array([0.6, 0.4]))
    codes = ours.grouping.codes
    assert (mixed.drawn(ours.matrix, 0) != mixed.drawn(ours.matrix, 1)).any()
    assert (mixed.answers(ours.matrix, codes) == one.answers(ours.matrix, codes)).all()


@pytest.mark.parametrize("method", ["unmitigated", "ordinal_logit"])
def test_contributions_name_the_feature_and_its_direction(method):
    rows = [{"pace": 2, "room": "attic"}, {"pace": "-2", "room": None}]
    high, low = train(problem(), method).explain(rows)
    assert high.contributions[0].sentence == '"pace" being 2 pushed the rating strongly towards "high".'
    assert (low.answer, low.contributions[0].effect < 0) == ("low", True)
    assert low.contributions[1].sentence.startswith('Having no value for "room"')


def test_a_model_refuses_what_it_cannot_read():
    model = train(problem(), "correlation_removal")
    with pytest.raises(BadInput, match="needs each row's region"):
        model.answer(ROWS)
    with pytest.raises(BadInput, match='lacks "pace"'):
        model.answer([{"pase": 1, "room": "hall"}], [None])
    with pytest.raises(BadInput, match="holds numbers"):
        model.answer([{"pace": "fast", "room": "hall"}], [None])


def test_encoded_text_trains_even_with_a_level_unused():
    vectors = np.random.default_rng(0).normal(size=(200, 384))
    # As in real vectors, what matters shows in many places at once.
    vectors[:, :40] += 2 * np.sign(vectors[:, 7:8])
    text = from_vectors(vectors, (vectors[:, 7] > 0) * 2, ORDER, [group("region", GROUPS)])
    found = Model.from_bytes(train(text, "median_class").to_bytes()).explain(vectors[:20])
    assert [each.answer for each in found] == ["high" if value > 0 else "low" for value in vectors[:20, 7]]
    assert text.matrix.shape == (200, 32)
    model = Model.from_bytes(train(text, "ordinal_logit").to_bytes())
    assert model.answer(vectors)[1][:9] == [model.answer(row[None])[1][0] for row in vectors[:9]]


def test_correlation_removal_is_fairlearns():
    matrix, codes = np.random.default_rng(0).normal(size=(60, 2)), np.arange(60) % 3
    theirs = CorrelationRemover(sensitive_feature_ids=[0, 1]).fit_transform(
        np.hstack([np.eye(3)[codes, 1:], matrix])
    )
    assert matrix - group_shifts(matrix, codes, 3)[codes] == pytest.approx(theirs, abs=1e-6)


def test_the_ordinal_logit_is_statsmodels_but_for_its_slight_penalty():
    random = np.random.default_rng(0)
    matrix = random.normal(size=(2000, 2))
    labels = np.digitize(matrix @ [1, -0.5] + random.logistic(size=2000), [-1, 0, 1])
    theirs = OrderedModel(labels, matrix, distr="logit").fit(method="bfgs", disp=False).predict(matrix)
    assert ordinal.fit(matrix, labels, 4).chances(matrix) == pytest.approx(theirs, abs=0.005)


@pytest.mark.parametrize("method", ["threshold_error", "threshold_opportunity"])
def test_thresholds_rescue_a_group_whose_scores_run_low(method):
    skill, behind = np.random.default_rng(0).normal(size=1000), np.arange(1000) % 4 == 0
    labels, names = (skill > 0).astype(int), [str(each) for each in behind]
    columns = {"x": list(skill - behind + 0.3 * np.random.default_rng(1).normal(size=1000))}
    shifted = from_table(columns, labels, ["no", "yes"], [group("g", names)])
    plain, ours = (
        train(shifted, name).predictor.answers(shifted.matrix, shifted.grouping.codes)[behind & (labels == 1)]
        for name in ("unmitigated", method)
    )
    assert ours.mean() > plain.mean() + 0.15
