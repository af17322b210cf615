import random

import pytest
from scipy.stats import fisher_exact

from engine.monitoring import weekly
from engine.monitoring.acceptance import Watch
from engine.monitoring.reviewed import Errors, rose
from engine.monitoring.simulation import Stream, Traffic, measure

VOLUME = {"monthly": 10_000, "watched": 3}


def events(rates, count, seed=0):
    chance = random.Random(seed)
    return [(company := chance.choice(list(rates)), chance.random() < rates[company]) for _ in range(count)]


def test_on_simulated_traffic_false_alerts_are_rare_and_a_fall_is_caught():
    result = measure(Traffic(), projects=2, weeks=18, seed=0)
    assert sum(result.false_alerts.values()) <= 1 and result.caught >= 0.8


def test_a_change_in_who_is_writing_is_no_fall():
    watch = Watch()
    watch.observe(events({"keen": 0.8, "cool": 0.4}, 4_000), **VOLUME)
    assert watch.observe(events({"cool": 0.4}, 2_000, seed=1), **VOLUME) == []


def test_one_companys_collapse_is_named_though_the_whole_hardly_moves():
    rates, watch = {f"c{number}": 0.6 for number in range(20)}, Watch()
    watch.observe(events(rates, 10_000), **VOLUME)
    falls = watch.observe(events(rates | {"c7": 0.2}, 3_000, seed=1), **VOLUME)
    assert {fall.company for fall in falls} == {"c7"}


def test_people_who_repeat_themselves_are_discounted():
    watch = Watch()
    falls = watch.observe([event for event in events({"": 0.6}, 4_000) for _ in range(5)], **VOLUME)
    assert watch.dispersion > 3.5 and len(falls) <= 1


def test_events_in_parts_give_what_they_give_at_once():
    stream, whole, parts = events({"a": 0.6, "b": 0.5}, 2_000) + events({"a": 0.3}, 300), Watch(), Watch()
    falls = whole.observe(stream, **VOLUME)
    assert falls == [
        fall for at in range(0, 2_300, 7) for fall in parts.observe(stream[at : at + 7], **VOLUME)
    ]
    assert falls and whole == parts


def test_prevalence_is_judged_on_each_companys_own_rate():
    weeks = [{"strict": (2_000, 10_000), "mild": (200, 10_000)}] * 6
    assert not weekly.rates([*weeks, {"strict": (4_000, 20_000)}])[-1].outside
    assert weekly.rates([*weeks, {"strict": (2_600, 10_000), "mild": (260, 10_000)}])[-1].material


def test_a_week_with_little_or_nothing_has_no_rate_and_a_first_week_no_limits():
    first, empty, small = weekly.rates([{"a": (0, 100)}, {}, {"a": (5, 5)}])
    assert (first.value, first.high, empty, small) == (0, None, None, None)


def test_drift_is_a_shift_in_the_scores_and_not_in_their_number():
    usual = Stream(Traffic(companies=5), seed=0).week().scores
    more, shifted = [3 * count for count in usual], [0, *usual[:-1]]
    assert [weekly.drift([usual, usual, week])[-1].outside for week in (more, shifted)] == [False, True]


@pytest.mark.parametrize("wrong", range(4, 14))
def test_a_rise_in_errors_follows_fishers_exact_test(wrong):
    chance = fisher_exact([[wrong, 40 - wrong], [8, 92]], alternative="greater").pvalue
    assert rose(Errors(8, 100), Errors(wrong, 40)) == (chance < 0.025)
    assert not rose(Errors(8, 100), Errors(0, 0))
