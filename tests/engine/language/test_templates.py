import pytest

from engine.errors import BadInput
from engine.language.templates import is_template, parse


def test_each_pronoun_takes_its_form():
    template = parse(
        "<PERSON> told <PRON_REFL> that <PRON_POSS> desk, built for <PRON_OBJ>, is <PRON_POSS_ABS>."
    )
    assert template.render("Bo", "male") == "Bo told himself that his desk, built for him, is his."
    assert template.render("Bo", "female") == "Bo told herself that her desk, built for her, is hers."
    assert (
        template.render("Bo", "neutral") == "Bo told themselves that their desk, built for them, is theirs."
    )


@pytest.mark.parametrize(
    ("text", "she", "they"),
    [
        ("@ is curt.", "She is curt.", "They are curt."),
        ("@ very rarely replies.", "She very rarely replies.", "They very rarely reply."),
        ("@, however, rushes.", "She, however, rushes.", "They, however, rush."),
        ("@ doesn’t plan.", "She doesn’t plan.", "They don’t plan."),
        ("@ always <is|are>.", "She always is.", "They always are."),
        ("@ is disinterested", "She is disinterested", "They are disinterested"),
        ("@ work hard.", "She works hard.", "They work hard."),
        ("@ nods and leaves.", "She nods and leaves.", "They nod and leave."),
        ("@ sets goals and dates.", "She sets goals and dates.", "They set goals and dates."),
        ("@ says it jams and is old.", "She says it jams and is old.", "They say it jams and is old."),
        ("@ IS LATE", "SHE IS LATE", "THEY ARE LATE"),
        ("@ focuses.", "She focuses.", "They focus."),
        ("@ can pass.", "She can pass.", "They can pass."),
        ("@ have left.", "She has left.", "They have left."),
        ("@'s never missed a day.", "She's never missed a day.", "They've never missed a day."),
        ("@'s organised.", "She's organised.", "They're organised."),
        ("Does @ have time?", "Does she have time?", "Do they have time?"),
        ("Would @ do it?", "Would she do it?", "Would they do it?"),
        ("If @ were here", "If she were here", "If they were here"),
        ("The snag is @ shouts.", "The snag is she shouts.", "The snag is they shout."),
        ("@ nods and <leaves|leave>.", "She nods and leaves.", "They nod and leave."),
        ("Fine. @ left, e.g. @ quit.", "Fine. She left, e.g. she quit.", "Fine. They left, e.g. they quit."),
    ],
)
def test_verbs_agree_and_sentences_open_with_a_capital(text, she, they):
    template = parse(text.replace("@", "<PRON_SUBJ>"))
    assert (template.render("Bo", "female"), template.render("Bo", "neutral")) == (she, they)


@pytest.mark.parametrize("text", ["<3", "a < b > c", "<b>hi</b>", "<URL>", "{0} {name} 5% %s \\1", "<pre>"])
def test_other_brackets_and_format_signs_are_plain_text(text):
    assert not is_template(text)
    assert parse(f"<PERSON> {text}").render("{Bo}", "male") == "{Bo} " + text


@pytest.mark.parametrize("typo", ["<PRON_SUBJECT>", "<person>", "<PRESON>", "<PRON_X>", "<is|>", "<PERSON"])
def test_a_mistyped_placeholder_is_named(typo):
    with pytest.raises(BadInput, match=typo.replace("|", r"\|")):
        parse(f"Then {typo} left.")


def test_a_template_says_which_slots_it_has():
    named, unnamed = parse("<PERSON> left."), parse("Ask <PRON_OBJ>.")
    assert (named.has_name, named.has_pronoun) == (True, False)
    assert (unnamed.has_name, unnamed.has_pronoun) == (False, True)
