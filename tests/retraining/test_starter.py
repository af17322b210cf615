from collections import Counter

import pytest

from accounts.errors import Refused
from annotation.models import Gate, Label
from catalog.models import Item
from engine import starter
from retraining.actions import training
from retraining.actions.starter import add_starter
from retraining.assembly.holdout import hold_out
from retraining.assembly.pool import gather
from tests.cast import signed_in


def test_a_starter_question_arrives_model_labelled_and_waits_for_spot_checks(cast):
    client, url = signed_in(cast.admin), f"/projects/{cast.project.pk}/starter/"
    page = client.post(url, {"questions": ["insulting"]}, follow=True).text
    assert page.count("Start the spot check") == 3
    assert 'value="discriminatory"' in page and 'value="insulting"' not in page
    assert "of its own named Personality" in page
    question = cast.project.questions.get(name="Insulting")
    assert question.guideline.text == starter.guideline("insulting")
    sizes = {gate.batch.purpose: gate.labels.count() for gate in question.gates.filter(state=Gate.State.SHUT)}
    assert (sizes["gold"], sizes["audit"]) == (200, 330) and sizes["training"] >= 700
    assert set(Label.objects.values_list("origin", flat=True)) == {"model"}
    with pytest.raises(Refused, match="passed the gate"):
        training.freeze(question, actor=cast.admin)

    held = hold_out(gather(question, trial=True), reserve=True)
    sealed = Counter(family.speaker.answer for family in held.parts["sealed"])
    assert len(held.gold) == 200 and sum(map(len, held.parts.values())) == 330
    assert min(sealed[0], sealed[1], len(held.parts["open"])) >= 100


@pytest.mark.parametrize("names", [[], ["rude"], ["insulting", "personality"]])
def test_a_refused_starter_pack_adds_nothing(cast, names):
    with pytest.raises(Refused):
        add_starter(cast.project, names, actor=cast.admin)
    assert (cast.project.questions.count(), Item.objects.count()) == (1, 0)
