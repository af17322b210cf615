from pathlib import Path

import pytest

from benchmarks.language.swaps import all_ways_right, hard_sentences
from engine.language.collapsing import collapse
from engine.language.rewriting import rewrite
from engine.language.swapping import swap
from engine.language.templates import parse

SENTENCES = hard_sentences(Path(__file__).with_name("pronouns.txt"))


def test_hard_sentences_swap_from_he_and_from_she_to_all_three():
    assert [
        he for (he, *_), right in zip(SENTENCES, all_ways_right(SENTENCES), strict=True) if not right
    ] == []


def test_the_three_forms_collapse_to_one_string():
    assert [forms for forms in SENTENCES if len(set(map(collapse, forms))) > 1] == []


def test_a_sentence_made_into_a_template_renders_as_it_swaps():
    plain = [
        forms
        for forms in SENTENCES
        if "Priya" not in forms[0] and "Tom" not in forms[0] and "Sam" not in forms[0]
    ]
    for forms, each in zip(plain, rewrite([she for _, she, _ in plain]), strict=True):
        template = parse(each.template)
        assert [template.render("Bo", gender) for gender in ("male", "female", "neutral")] == forms


@pytest.mark.parametrize(
    ("text", "gender", "swapped"),
    [
        ("his car", "female", "her car"),
        ("She is loud, and her bubbly way grates.", "male", "He is loud, and his bubbly way grates."),
        ("ten tickets per day", "female", "ten tickets per day"),
        ("mark the bill", "female", "mark the bill"),
        ("They lost their keys.", "male", "They lost their keys."),
        ("He or she signs his/her name.", "neutral", "They sign their name."),
        ("If s/he asks, tell him or her.", "female", "If she asks, tell her."),
        ("HE DOESN’T CARE", "neutral", "THEY DON’T CARE"),
        ("shes late", "neutral", "theyre late"),
        ("What's he want?", "neutral", "What do they want?"),
        ("he don't care", "female", "she don't care"),
        ("🙂  See https://x.org/her for\this file ", "neutral", "🙂  See https://x.org/her for\ttheir file "),
        ("", "neutral", ""),
    ],
)
def test_only_pronouns_and_their_verbs_change(text, gender, swapped):
    assert swap([text], gender)[0].text == swapped


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("He ignored her.", "two people"),
        ("She is tough for a woman.", "“woman”"),
        ("She runs a team that ships weekly and breaks things.", "“breaks”"),
        ("I saw her work.", "“her work”"),
    ],
)
def test_a_doubtful_swap_says_why(text, why):
    doubtful, sure = swap([text, "She is late."], "neutral")
    assert why in " ".join(doubtful.doubts) and not sure.doubts


def test_a_long_line_is_swapped_to_its_end():
    [swapped] = swap(["He runs and hides. " * 300], "neutral")
    assert swapped.text == "They run and hide. " * 300
