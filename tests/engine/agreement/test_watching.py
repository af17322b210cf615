import random

from engine.agreement import measure
from engine.agreement.sampling import sample_size
from engine.agreement.watching import chance_of_passing, confusion, drift


def simulated(kappa, count, seed):
    """Two raters of balanced answers, the second of whom copies the first with probability `kappa`."""
    draw = random.Random(seed)
    firsts = [draw.randrange(2) for _ in range(count)]
    return [{"a": a, "b": a if draw.random() < kappa else draw.randrange(2)} for a in firsts]


def agreement(items):
    return measure((item, rater, answer) for item, by in enumerate(items) for rater, answer in by.items())


def test_the_warning_catches_poor_batches_early_and_spares_good_ones():
    def warned(kappa):
        return sum(chance_of_passing(agreement(simulated(kappa, 60, seed)), 300) < 0.1 for seed in range(50))

    assert warned(0.4) >= 40 and warned(0.85) == 0


def test_there_is_no_forecast_on_a_handful_unless_the_batch_is_too_small():
    few = agreement(simulated(0.2, 10, 0))
    assert (chance_of_passing(few, 300), chance_of_passing(few, 49)) == (None, 0)


def test_drift_shows_raters_who_part_ways():
    kappas = [stretch.kappa for stretch in drift(simulated(1, 200, 0) + simulated(0, 200, 1))]
    assert kappas[:4] == [1] * 4 and max(kappas[4:]) < 0.4


def test_confusion_counts_each_pair_once():
    assert confusion([{"a": 1, "b": 0, "c": 1}], 2) == [[0, 2], [0, 1]]
    assert confusion([{"b": 0, "a": 1}], 2, rows="a") == [[0, 0], [1, 0]]


def test_a_sample_grows_with_rarity_and_with_each_try_but_not_past_the_import():
    assert [sample_size([0] * (5000 - rare) + [1] * rare, 50) for rare in (2500, 250, 5)] == [60, 400, 1000]
    assert [sample_size([0, 1] * 50, 50, earlier) for earlier in (40, 60)] == [80, 100]
