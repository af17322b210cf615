import io
import itertools
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from engine.errors import BadInput
from engine.learning import archive, counting, features
from engine.learning.classifier import Classifier, Examples, fit

WORDS = [["punctual", "thorough", "prepared"], ["bossy", "abrasive", "shrill"], ["absent", "away", "offline"]]
PLACES = ["in meetings", "with clients", "on calls", "at the launch", "during handover", "this quarter"]
NOTHING = Examples([], [], [])


def examples(answers=(0, 1), places=PLACES[:4]):
    rows = [
        (f"<PERSON> is {word} {place}.", answer)
        for answer in answers
        for word, place in itertools.product(WORDS[answer], places)
    ]
    return Examples([text for text, _ in rows], [answer for _, answer in rows], [1.0] * len(rows))


def trained(train=None, validation=NOTHING, classes=2, log=lambda fraction, message: None):
    return fit(train or examples(), validation, classes=classes, seed=0, log=log)


def answers_of(model, texts):
    return model.decide(model.scores(texts)).tolist()


@pytest.fixture(scope="module")
def model():
    return trained(validation=examples(places=PLACES[4:]))


def test_it_answers_texts_that_it_has_not_seen(model):
    assert answers_of(model, ["So THOROUGH today", "rather abrasive, I think"]) == [0, 1]


def test_a_misspelt_word_still_counts(model):
    assert answers_of(model, ["thorrough", "abrasiv"]) == [0, 1]


def test_a_score_at_the_threshold_is_answer_one(model):
    scores = [[1 - p, p] for p in (np.nextafter(model.threshold, 0), model.threshold)]
    assert model.decide(scores).tolist() == [0, 1]


def test_three_answers_are_decided_by_the_likeliest():
    model = trained(examples((0, 1, 2)), examples((0, 1, 2), PLACES[4:]), classes=3)
    assert model.threshold is None
    assert answers_of(model, ["punctual", "bossy", "offline"]) == [0, 1, 2]


def test_an_answer_missing_from_training_scores_zero():
    model = trained(examples((0, 2)), examples((0, 1, 2), PLACES[4:]), classes=3)
    assert model.scores(["bossy"])[0, 1] == 0
    assert answers_of(model, ["punctual", "offline"]) == [0, 2]


def test_a_text_scores_the_same_bits_alone_and_in_any_batch(model):
    texts = [*examples(places=PLACES).texts, "", "🙂", "bossy but prepared " * 300]
    random.Random(0).shuffle(texts)
    assert model.scores(texts).tobytes() == np.vstack([model.scores([text]) for text in texts]).tobytes()


@pytest.mark.parametrize("text", ["", "  ", "🙂🙂", "?!", "会議", "\ud83d", "\0"])
def test_any_text_gets_probabilities(model, text):
    assert model.scores([text]).sum() == pytest.approx(1)


def test_no_texts_get_no_answers(model):
    assert model.scores([]).shape == (0, 2)
    assert answers_of(model, []) == []


def test_it_learns_from_emoji_alone():
    model = trained(Examples(["🙂", "🙂👍", "😡", "😡👎", ""], [0, 0, 1, 1, 0], [1] * 5))
    assert answers_of(model, ["👍", "😡"]) == [0, 1]


def test_training_on_empty_texts_gives_even_odds():
    blank = Examples([""] * 10, [0, 1] * 5, [1] * 10)
    model = Classifier.from_bytes(trained(blank, blank).to_bytes())
    assert model.scores(["anything"])[0] == pytest.approx([0.5, 0.5])


def test_the_mask_is_not_the_word_person():
    model = trained(Examples(["<PERSON>", "person"], [0, 1], [1, 1]))
    assert answers_of(model, ["<PERSON>'s", "Person"]) == [0, 1]


@pytest.mark.parametrize(("weights", "answer"), [([9, 1, 5, 5], 0), ([1, 9, 5, 5], 1)])
def test_the_heavier_of_two_conflicting_rows_wins(weights, answer):
    model = trained(Examples(["blunt", "blunt", "punctual", "bossy"], [0, 1, 0, 1], weights))
    assert answers_of(model, ["blunt"]) == [answer]


def test_a_tiny_validation_set_changes_nothing():
    misleading = Examples(["bossy", "punctual"], [0, 1], [1, 1])
    assert trained(validation=misleading).to_bytes() == trained().to_bytes()


def test_validation_that_contradicts_training_makes_the_model_less_sure(model):
    held = examples(places=PLACES[4:])
    doubtful = trained(validation=Examples(held.texts, held.answers[::-1], held.weights))
    assert doubtful.scores(["bossy"])[0, 1] < model.scores(["bossy"])[0, 1]


def test_serving_computes_the_vectors_that_training_saw():
    texts = [*examples().texts, "very very very bossy 😡", ""]
    blocks, matrix = counting.learn_terms(texts)
    for reading, learnt in zip(features.read(texts, encode=False), matrix.toarray(), strict=True):
        served = [np.bincount(*block.vector(reading), minlength=len(block)) for block in blocks]
        assert np.concatenate(served) == pytest.approx(learnt)


def test_the_log_rises_from_nothing_to_done():
    fractions = []
    trained(validation=examples(places=PLACES[4:]), log=lambda fraction, message: fractions.append(fraction))
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, 1)


@pytest.mark.parametrize(
    ("train", "classes", "message"),
    [
        (examples((0,)), 1, "at least two answers"),
        (examples((0,)), 2, "two different answers"),
        (NOTHING, 2, "two different answers"),
        (Examples(["a", "b"], [0, 1], [1, 0]), 2, "two different answers"),
        (Examples(["a", "b"], [0, 2], [1, 1]), 2, "Row 2 .* answer 2"),
        (Examples(["a", "b"], [0, 1], [1, float("nan")]), 2, "Row 2 .* weight nan"),
        (Examples(["a", "b"], [0, 1], [1]), 2, "1 weights"),
    ],
)
def test_data_that_cannot_train_is_refused_with_the_cause(train, classes, message):
    with pytest.raises(BadInput, match=message):
        trained(train, classes=classes)


def test_the_same_input_gives_the_same_bytes(model):
    assert trained(validation=examples(places=PLACES[4:])).to_bytes() == model.to_bytes()


def test_a_stored_model_is_the_same_model(model):
    loaded = Classifier.from_bytes(model.to_bytes())
    assert loaded.scores(examples().texts).tobytes() == model.scores(examples().texts).tobytes()
    assert loaded.to_bytes() == model.to_bytes()


def test_a_stored_model_opens_without_pickle(model):
    with np.load(io.BytesIO(model.to_bytes()), allow_pickle=False) as stored:
        assert all(len(stored[name]) for name in stored.files)


def test_a_damaged_file_is_refused(model):
    for data in (b"", b"not a model", model.to_bytes()[:-40], archive.pack({"format": 2}, {})):
        with pytest.raises(BadInput, match="damaged"):
            Classifier.from_bytes(data)


def test_a_file_from_a_later_version_asks_for_an_upgrade():
    with pytest.raises(BadInput, match="Upgrade"):
        Classifier.from_bytes(archive.pack({"format": 99}, {}))


def test_everything_but_training_runs_without_scikit_learn_or_scipy(model):
    program = """
import sys
from engine import highlighting
from engine.learning import balancing, classifier, comparison, scoring, splitting
print(classifier.Classifier.from_bytes(sys.stdin.buffer.read()).scores(["bossy"]).tobytes().hex())
assert not {"sklearn", "scipy"} & set(sys.modules)
"""
    printed = subprocess.check_output(
        [sys.executable, "-c", program], input=model.to_bytes(), cwd=Path(__file__).parents[3]
    )
    assert printed.decode().strip() == model.scores(["bossy"]).tobytes().hex()


def test_the_encoder_answers_words_that_training_never_showed(model):
    careful, rude = model.scores(["<PERSON> is careful.", "<PERSON> is rude."])[:, 1]
    assert careful < 0.5 < rude


def noisy(count, seed):
    """Texts that are due a flag 5% of the time when punctual, and 60% when bossy, which is rarer."""
    chance = random.Random(seed)
    words = chance.choices(["punctual", "bossy"], [4, 1], k=count)
    answers = [int(chance.random() < {"punctual": 0.05, "bossy": 0.6}[word]) for word in words]
    return Examples(words, answers, [1] * count)


def test_scores_are_calibrated_to_how_often_an_answer_occurs():
    model = trained(noisy(4000, seed=0), noisy(2000, seed=1))
    assert model.scores(["punctual", "bossy"])[:, 1] == pytest.approx([0.05, 0.6], abs=0.05)
    assert answers_of(model, ["punctual", "bossy"]) == [0, 1]


def test_a_rare_answer_among_three_can_win():
    rows = [("punctual", 0)] * 150 + [("bossy", 1)] * 30 + [("away", 0)] * 12 + [("away", 2)] * 8
    data = Examples(*zip(*rows, strict=True), [1] * len(rows))
    assert answers_of(trained(data, data, classes=3), ["punctual", "bossy", "away"]) == [0, 1, 2]


@pytest.mark.parametrize("refit", [True, False])
def test_validation_texts_are_learnt_from_only_on_a_refit(refit):
    held = examples(places=PLACES[4:])
    held = Examples([*held.texts, "zzz"], [*held.answers, 1], [*held.weights, 1])
    model = fit(examples(), held, classes=2, seed=0, log=lambda share, message: None, refit=refit)
    assert bool(model.coefficients[model.blocks[0].terms.index("zzz"), 1]) == refit


def test_a_model_made_with_another_encoder_is_refused(model):
    header, arrays = archive.unpack(model.to_bytes())
    with pytest.raises(BadInput, match="encoder"):
        Classifier.from_bytes(archive.pack(header | {"encoder": "another"}, arrays))
