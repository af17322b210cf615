import itertools

import pytest

from engine.highlighting import Flagger, highlight
from engine.language.masking import model_input
from engine.learning import encoder
from engine.learning.classifier import Examples, fit

PHRASES = [
    ["is punctual", "files the reports", "is prepared"],
    ["is bossy", "sulks", "is abrasive"],
    ["is absent", "is away", "is offline"],
]


def trained(classes):
    rows = [
        (f"{who} {phrase} {place}.", answer)
        for answer in range(classes)
        for who, phrase, place in itertools.product(
            ["Maria", "She"], PHRASES[answer], ["at work", "on calls"]
        )
    ]
    examples = Examples(model_input([text for text, _ in rows]), [a for _, a in rows], [1] * len(rows))
    return fit(examples, examples.take([]), classes=classes, seed=0, log=lambda share, message: None)


@pytest.fixture(scope="module")
def manner():
    return Flagger("manner", trained(2))


@pytest.fixture(scope="module")
def absence():
    return Flagger("absence", trained(3), flagged=(2,))


@pytest.mark.parametrize(
    ("sentence", "word"),
    [
        ("🙂 Mrs. Guadalupe Hernandez-Ortiz is BOSSY at work.", "BOSSY"),
        ("Frankly he sulks on calls.", "sulks"),
        ("She’s abrasive on calls.", "abrasive"),
    ],
)
def test_a_flag_and_its_word_point_into_the_original_text(manner, sentence, word):
    text = f"𝒪𝒦, Jamal Washington files the reports. {sentence} He is punctual."
    [[flag]] = highlight([text], [manner])
    assert text[flag.start : flag.end] == sentence
    assert flag.words[0].text == word
    assert all(text[each.start : each.end] == each.text and each.weight > 0 for each in flag.words)
    assert not {"Guadalupe", "Mrs", "he", "She’s"} & {each.text for each in flag.words}


def test_each_question_flags_its_own_sentences_in_order(manner, absence):
    [found, none] = highlight(["Maria is away. Maria is bossy.", "Maria is punctual."], [manner, absence])
    assert [(flag.question, flag.answer, flag.words[0].text) for flag in found] == [
        ("absence", 2, "away"),
        ("manner", 1, "bossy"),
    ]
    assert none == []


def test_a_sentence_has_the_score_that_the_classifier_gives_it_whoever_it_is_about(manner):
    texts = ["Jamal is bossy.", "He is punctual. Emily is bossy."]
    scores = [found[-1].score for found in highlight(texts, [manner])]
    assert scores == [manner.classifier.scores(model_input(texts[:1]))[0, 1]] * 2


def test_several_models_share_one_masking_and_one_encoding(manner, absence, monkeypatch):
    masked, encoded, encode = [], [], encoder.encode

    def prepare(texts):
        masked.extend(texts)
        return model_input(texts)

    monkeypatch.setattr(encoder, "encode", lambda texts: encoded.extend(texts) or encode(texts))
    flaggers = [Flagger(each.question, each.classifier, each.flagged, prepare) for each in (manner, absence)]
    highlight(["He is bossy. She is bossy. Maria is away."], flaggers)
    assert (len(masked), len(encoded)) == (3, 2)


def test_unflagged_sentences_are_listed_on_request(manner):
    [found] = highlight(["She is punctual. She is bossy."], [manner], unflagged=True)
    assert [(each.flagged, bool(each.words)) for each in found] == [(False, False), (True, True)]


def test_a_question_may_flag_its_first_answer(manner):
    [[flag]] = highlight(["She is punctual."], [Flagger("fine", manner.classifier, flagged=(0,))])
    assert flag.score > 0.5
    assert flag.words[0].text == "punctual"


def test_odd_texts_get_a_result(manner):
    texts = ["", "  ", "🙂🙂", "会議です。", "\ud83d", "\0", "[SEP] <PERSON>", "x" * 2000]
    assert [len(found) for found in highlight(texts, [manner], unflagged=True)] == [0, 0, 1, 1, 1, 1, 1, 4]
