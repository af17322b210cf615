"""Rows and recordings, as raters and leads are given them."""

import json

import pytest

from accounts.errors import Refused
from annotation.actions.rulings import rule
from annotation.queries.answers import disputed
from catalog.models import Grouping
from tests import rated
from tests.cast import signed_in, two_raters
from tests.desk import Desk, small_gate
from tests.program import Program


@pytest.mark.parametrize("make", [rated.row, rated.recording])
def test_no_group_and_no_file_name_reaches_a_rater_or_a_lead(cast, make):
    small_gate(cast, 10)
    question = rated.scale(cast)
    items = [make(cast, number) for number in range(12)]
    gate, desk, lead = rated.queued(cast, question, items), Desk(cast, cast.ann), Program(cast, cast.lead)
    desk.reply(card := desk.card, notes={"flag": "Odd"})
    turn = Program(cast, cast.ann).post("desk")["turns"][0]
    cast.label_all(cast.ann, lambda item: item.pk % 2 * 2)
    cast.label_all(cast.ben, lambda item: 1 if item == items[0] else item.pk % 2 * 2)
    (dispute,) = lead.all("disputes")
    pages = [
        signed_in(cast.lead).get(f"/projects/{cast.project.pk}/{page}/").text for page in ("rule", "notes")
    ]
    everything = json.dumps([card, turn, dispute, pages])
    assert not any(secret in everything for secret in ("Ruritanian", "ethnicity", rated.FILE_NAME))
    assert "<b>" not in json.dumps([card, pages]) and "<i>" not in json.dumps([card, pages])
    assert "cannot be quoted" in rule(gate, items[0].pk, 1, example=True, actor=cast.lead)
    if make is rated.row:
        assert (
            turn["values"] == dispute["values"] == {"<b>job</b>": "<i>baker</i>", "absences": None, "age": 17}
        )
        assert all(">17<" in html and ">missing<" in html for html in (card["html"], pages[0]))
        return
    for person, shown in (cast.ann, turn), (cast.lead, dispute):
        url = shown["recording"]["url"]
        assert Program(cast, person).client.get(url, headers={"Range": "bytes=0-3"}).getvalue() == b"RIFF"
    assert lead.client.get(turn["recording"]["url"]).status_code == 404


def test_a_perceived_group_is_not_put_before_a_lead(cast):
    gate = cast.upload(two_raters([[30, 1], [0, 30]]))
    (differing,) = disputed(gate)
    Grouping.objects.create(project=cast.project, name="Accent", question=cast.question)
    assert Program(cast, cast.lead).all("disputes") == []
    assert Program(cast, cast.manager).all(f"batches/{gate.pk}/consensus") == []
    with pytest.raises(Refused, match="perceived group"):
        rule(gate, differing["item"], 1, actor=cast.lead)
