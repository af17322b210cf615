import random

from engine.agreement import consensus


def test_reliable_raters_outweigh_a_majority_who_guess():
    draw = random.Random(0)
    truth = draw.choices("xy", k=400)
    noise = {"a": 0.05, "b": 0.05, "c": 0.9, "d": 0.9, "e": 0.9}
    ratings = [
        (item, rater, draw.choice("xy") if draw.random() < chance else answer)
        for item, answer in enumerate(truth)
        for rater, chance in noise.items()
    ]
    majority = [max("xy", key=[r[2] for r in ratings[n : n + 5]].count) for n in range(0, 2000, 5)]
    majority_errors = sum(ours != true for ours, true in zip(majority, truth, strict=True))
    assert sum(each.answer != truth[each.item] for each in consensus(ratings)) < majority_errors / 2


def test_a_split_item_is_less_certain_than_a_unanimous_one():
    ratings = [(item, rater, item % 2) for item in range(40) for rater in "ab"]
    found = {each.item: each for each in consensus([*ratings, ("split", "a", 0), ("split", "b", 1)])}
    assert found["split"].confidence < 0.6 < 0.95 < found[0].confidence <= 1
    assert [found[item].answer for item in range(40)] == [item % 2 for item in range(40)]


def test_a_lone_raters_labels_stand_even_when_one_answer_is_rare():
    ratings = [(item, "ana", "rare" if item < 3 else "usual") for item in range(100)]
    assert [each.answer for each in consensus(ratings)] == [answer for _, _, answer in ratings]


def test_a_rare_answer_on_which_both_raters_agree_stands():
    ratings = [(item, rater, "usual" if item else "rare") for item in range(300) for rater in "ab"]
    assert consensus(ratings)[0].answer == "rare"


def test_no_ratings_give_no_consensus():
    assert consensus([]) == []
