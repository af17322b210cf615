"""How often the verdict is right, on seeded simulations."""

from collections import Counter
from functools import cache

import numpy as np
import pytest

from engine.parity.criteria import Margins
from engine.parity.outcomes import Outcomes
from engine.parity.sampling import deal_casts
from engine.parity.simulation import AT_THE_MARGIN, THREE_POINTS, simulate
from engine.parity.verdict import judge

RUNS = 40


@cache
def study(**settings):
    rng = np.random.default_rng(0)
    return [simulate(rng, **settings) for _ in range(RUNS)]


def share(runs, happened):
    return np.mean([happened(run) for run in runs])


@pytest.mark.parametrize("name_effect", [0, 0.15, 0.6])
def test_a_fair_model_rarely_raises_an_alarm(name_effect):
    runs = study(name_effect=name_effect)
    assert share(runs, lambda run: any(each.verdict == "disparity" for each in run.values())) <= 0.05


def test_a_fair_model_gets_parity():
    assert (
        share(study(name_effect=0.15), lambda run: all(each.verdict == "parity" for each in run.values()))
        >= 0.9
    )


def test_a_three_point_gap_is_caught():
    assert share(study(shift=THREE_POINTS), lambda run: run["race"].verdict == "disparity") >= 0.9


def test_a_gap_at_the_margin_rarely_gets_parity():
    assert share(study(shift=AT_THE_MARGIN), lambda run: run["race"].verdict == "parity") <= 0.05


def test_a_gap_at_the_margin_rarely_gets_parity_when_a_few_templates_carry_it():
    rng = np.random.default_rng(0)
    truth, casts = np.repeat([1, 0], 100), deal_casts(200, 2, [400], rng)
    verdicts = Counter()
    for _ in range(300):
        answers = np.tile(truth[:, None, None], (1, 2, 2))
        answers[100:, :, 0] = (rng.random(100) < 0.04)[:, None]
        outcomes = Outcomes(("a", "b"), answers, truth, casts, {1})
        verdicts[judge("gender", outcomes, Margins(), family=36, available=(100, 100)).verdict] += 1
    assert verdicts["parity"] <= 15


def test_standard_errors_match_the_spread_of_estimates_when_names_matter_most():
    gaps = [gap for run in study(name_effect=2) for gap in run["race"].gaps if gap.metric == "flag_rate"]
    spread = np.sqrt(np.mean([gap.estimate**2 for gap in gaps]))
    assert np.mean([gap.se for gap in gaps]) == pytest.approx(spread, rel=0.15)
