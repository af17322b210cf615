import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.sentences import MAX_SENTENCE, split


@pytest.mark.parametrize(
    "sentences",
    [
        ["She is bossy.", "Is she?", "Yes!"],
        ["Dr. Okafor met Mr. J. R. Ruiz at 9 a.m. on Monday.", "It went well."],
        ["Sales rose 3.5% (see example.com), e.g. in Leeds.", "Good."],
        ["We chose plan B.", "Maria agreed.", "So did I.", "Nobody else did."],
        ['He said "stop."', "Then he left."],
        ['"Why?" she asked... and waited.', "Nothing."],
        ["too shy.", "needs to speak up"],
        ["Bring pens, paper, etc. to room no. 4.", "I said no.", "Then I left."],
        ["1. Be on time.", "2. Listen."],
        ["🙂 too shy", "\n- late twice"],
        ["会議は終わった。", "次へ。"],
    ],
)
def test_sentences_are_found(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in split(text)] == [each.strip() for each in sentences]


@pytest.mark.parametrize("text", ["", " \n\t "])
def test_blank_text_has_no_sentences(text):
    assert split(text) == []


@pytest.mark.parametrize("unit", ["word ", "x", ".", "Dr. ", "🙂"])
def test_a_long_run_is_cut_and_nothing_is_lost(unit):
    text = unit * 20_000
    pieces = [text[start:end] for start, end in split(text)]
    assert max(map(len, pieces)) <= MAX_SENTENCE
    assert "".join(pieces).replace(" ", "") == text.replace(" ", "")


@settings(derandomize=True, database=None, deadline=None)
@given(st.text(alphabet='aB1. !?"\n🙂'))
def test_every_character_but_space_is_in_exactly_one_sentence(text):
    assert "".join("".join(text[start:end].split()) for start, end in split(text)) == "".join(text.split())
