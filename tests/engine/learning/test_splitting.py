from collections import Counter

from engine.learning.splitting import draw

FAMILIES = {f"family {n}": n % 3 for n in range(90)}


def test_it_draws_the_number_wanted_of_each_answer_or_all_there_are():
    drawn = draw(FAMILIES, {0: 5, 1: 99, 7: 5}, salt="gold")
    assert Counter(FAMILIES[name] for name in drawn) == {0: 5, 1: 30}


def test_the_draw_depends_on_the_salt_and_not_on_input_order():
    drawn = draw(FAMILIES, {0: 10}, salt="gold")
    assert drawn == draw(dict(reversed(FAMILIES.items())), {0: 10}, salt="gold")
    assert drawn != draw(FAMILIES, {0: 10}, salt="suite")


def test_a_larger_draw_contains_the_smaller():
    assert draw(FAMILIES, {0: 5}, salt="gold") < draw(FAMILIES, {0: 10}, salt="gold")


def test_wanting_less_than_one_draws_nothing():
    assert draw(FAMILIES, {0: 0, 1: -2}, salt="gold") == set()
