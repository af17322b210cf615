import pytest

from accounts.errors import Refused
from annotation.queries.answers import settled
from catalog.actions import revise_guideline, reword_question
from tests.cast import signed_in, two_raters


def create(cast, **values):
    form = {"name": "Tone", "prompt": "How harsh is it?", "kind": "ordered", **values}
    return signed_in(cast.admin).post(f"/projects/{cast.project.pk}/questions/new/", form)


def test_a_scale_keeps_its_order_and_flags_its_last_level(cast):
    create(cast, answers="low\r\n medium \r\n\r\nhigh")
    question = cast.project.questions.get(name="Tone")
    assert (question.answers, question.flagged) == (["low", "medium", "high"], [2])


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"answers": "only"}, "from 2 to 9"),
        ({"answers": "low\nLOW\nhigh"}, "are the same"),
        ({"answers": "low\nhigh", "flagged": "low\nhigh"}, "must not"),
        ({"answers": "low\nhigh", "flagged": "severe"}, "not one of the answers"),
        ({"kind": "yes_no", "name": "personality"}, "already has a question"),
    ],
)
def test_a_question_that_cannot_work_is_refused(cast, values, message):
    assert message in create(cast, **values).text
    assert cast.project.questions.count() == 1


def test_renaming_answers_keeps_their_labels_and_swapping_them_is_refused(cast):
    cast.upload(two_raters([[30, 0], [0, 20]]))
    wording = {"name": "Personality", "prompt": "Is it?", "actor": cast.admin}
    with pytest.raises(Refused, match="Moving an answer"):
        reword_question(cast.question, answers=["Yes", "No"], **wording)
    reword_question(cast.question, answers=["Conduct", "Character"], **wording)
    assert [cast.question.answers[a] for a in settled(cast.question).answers.values()].count(
        "Character"
    ) == 20


def test_only_a_change_of_words_makes_a_new_guideline(cast):
    assert revise_guideline(cast.question, " Character,\nnot conduct. ", actor=cast.lead).version == 1
    assert revise_guideline(cast.question, "Praise counts too.", actor=cast.lead).version == 2
