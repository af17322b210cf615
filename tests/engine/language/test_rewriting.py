import pytest

from engine.language.rewriting import rewrite, to_templates
from engine.language.templates import parse


@pytest.mark.parametrize(
    ("text", "template"),
    [
        ("Noor runs a calm ward.", "<PERSON> runs a calm ward."),
        ("Rosa Vega left, and we miss Rosa.", "<PERSON> left, and we miss <PERSON>."),
        ("Mr. Okafor lost his keys.", "<PERSON> lost <PRON_POSS> keys."),
        ("We thanked her for her patience.", "We thanked <PRON_OBJ> for <PRON_POSS> patience."),
        ("The best stall is his.", "The best stall is <PRON_POSS_ABS>."),
        ("He arrives late and doesn't apologise.", "<PRON_SUBJ> arrives late and <doesn't|don't> apologise."),
        ("<PERSON> said he left.", "<PERSON> said he left."),
    ],
)
def test_a_sentence_about_one_person_becomes_a_template(text, template):
    assert to_templates([text]) == [template]


@pytest.mark.parametrize(
    ("text", "they"),
    [
        ("She checks the till, then locks the door.", "They check the till, then lock the door."),
        ("Is he sure that the oven works?", "Are they sure that the oven works?"),
        ("She writes menus and recipes.", "They write menus and recipes."),
        ("She's taken a course and has improved.", "They've taken a course and have improved."),
    ],
)
def test_only_the_persons_verbs_change_for_they(text, they):
    [template] = to_templates([text])
    assert parse(template).render("Bo", "neutral") == they


@pytest.mark.parametrize(
    "text",
    [
        "",
        "The shelves were restocked.",
        "They sent the parts back.",
        "Imani corrected Diego.",
        "He ignored her.",
        "She is tough for a woman.",
        "She is on maternity leave.",
        "She wrote <PRON_X> on the board.",
    ],
)
def test_no_template_is_made_without_a_slot_or_when_a_swap_would_be_wrong(text):
    assert to_templates([text]) == [None]


def test_results_keep_the_order_of_the_texts():
    assert to_templates(["No one.", "Ask him.", "Ask Imani."]) == [None, "Ask <PRON_OBJ>.", "Ask <PERSON>."]


@pytest.mark.parametrize("text", ["I am flying from Berlin", "She is flying from Sofia", "I live in Austin"])
def test_a_place_is_never_surely_a_person(text):
    [result] = rewrite([text])
    assert "<PERSON>" not in (result.template or "") or "may not be a person" in result.doubts[0]


@pytest.mark.parametrize("text", ["Maria runs the ward.", "Dr. Okafor is curt.", "Okafor says he is busy."])
def test_a_listed_name_a_title_or_a_pronoun_confirms_a_person(text):
    [result] = rewrite([text])
    assert "<PERSON>" in result.template and not result.doubts
