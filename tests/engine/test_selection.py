from engine.selection import least_certain, likely_errors


def scores(*yes):
    return [[1 - score, score] for score in yes]


def test_a_near_copy_gives_way_to_a_different_text_that_is_almost_as_uncertain():
    texts = ["She is rather abrasive", "She is rather abrasive now", "Missed two deadlines", "Shipped it"]
    assert least_certain(texts, scores(0.5, 0.51, 0.55, 0.99), 2) == [0, 2]


def test_certainty_is_measured_from_the_models_own_threshold():
    assert least_certain(["one", "two"], scores(0.5, 0.8), 1, threshold=0.8) == [1]


def test_of_three_answers_the_two_likeliest_decide():
    assert least_certain(["", "…"], [[0.5, 0.25, 0.25], [0.48, 0.47, 0.05]], 5) == [1, 0]


def test_likely_errors_come_from_each_answer_in_turn():
    assert likely_errors(scores(0.99, 0.95, 0.1, 0.3, 0.9), [0, 0, 0, 1, 1], 3) == [0, 3, 1]
