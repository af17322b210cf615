import pytest

from accounts.errors import Refused
from annotation.actions.batches import fresh_round
from catalog.actions import revise_guideline
from catalog.rubrics import checked, pasted
from tests.cast import signed_in, two_raters
from tests.program import Program
from tests.rated import LEVELS, scale

GAZE = {"dimension": "Gaze", "levels": ["away", "at\ntimes", "on"]}


@pytest.mark.parametrize(
    "cells",
    [
        'Gaze\taway\t"at\ntimes"\ton',
        '\tHIGH\tmedium\tLow\t\r\n\t\t\t\t\r\nGaze\ton\t"at\r\ntimes"\taway\t\r\n',
        'Level\tGaze\nLow\taway\nMedium\t"at\ntimes"\nHigh\ton\n',
    ],
)
def test_a_pasted_grid_is_read_by_its_headings(cells):
    assert checked(pasted(cells, list(enumerate(LEVELS))), LEVELS) == [GAZE]


@pytest.mark.parametrize("cell", ['"on', '"On" mostly'])
def test_a_pasted_quote_that_would_lose_text_is_refused(cell):
    with pytest.raises(Refused, match="starts with a quotation mark"):
        pasted(f"Gaze\taway\tat times\t{cell}\nPace\tslow\tuneven\tsteady", list(enumerate(LEVELS)))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([GAZE | {"dimension": " "}], "needs a name"),
        ([GAZE | {"levels": ["away", "on"]}], "for each of"),
        ([GAZE | {"levels": ["", "", ""]}], "at least one"),
        ([GAZE | {"levels": ["x" * 1001, "", ""]}], "Shorten"),
        ([GAZE, GAZE | {"dimension": "gaze"}], "two rows"),
        ([GAZE | {"dimension": str(n)} for n in range(21)], "at most 20"),
    ],
)
def test_a_rubric_that_cannot_work_is_refused(rows, message):
    with pytest.raises(Refused, match=message):
        checked(rows, LEVELS)


def test_the_editor_saves_only_when_asked_and_loses_nothing_to_a_refusal(cast):
    question, lead = scale(cast), signed_in(cast.lead)
    url = f"/questions/{question.pk}/rubric/"
    grid = {"0-dimension": "Gaze", "0-level-0": "<away>", "1-dimension": "Pace", "1-level-2": "even"}
    refused = lead.post(url, grid | {"paste": "Voice, quiet, loud", "save": ""}).text
    assert all(kept in refused for kept in ("Copy 4 columns", "&lt;away&gt;", "Voice, quiet, loud"))
    moved = lead.post(url, grid | {"up": "1"}).text
    assert moved.index("Pace") < moved.index("Gaze") and question.guideline.version == 1
    assert "Gaze" not in lead.post(url, grid | {"remove": "0"}).text
    for _ in range(2):
        lead.post(url, grid | {"save": ""})
    assert (question.guideline.version, question.guideline.text) == (2, "Character, not conduct.")
    assert revise_guideline(question, "New.", actor=cast.lead).rubric == [
        {"dimension": "Gaze", "levels": ["<away>", "", ""]},
        {"dimension": "Pace", "levels": ["", "", "even"]},
    ]


def test_a_revised_rubric_is_enough_for_a_fresh_round(cast):
    shut = cast.upload(two_raters([[15, 15], [15, 15]]))
    revise_guideline(
        cast.question, rubric=[{"dimension": "Topic", "levels": ["work", "self"]}], actor=cast.lead
    )
    fresh = fresh_round(shut, guideline=cast.question.guideline.text, raters=12, actor=cast.admin)
    assert fresh.batch.slots.count() == 12 * 60


def test_the_starter_can_be_posted_as_it_comes(cast):
    admin = Program(cast, cast.admin)
    made = admin.post("questions", 201, **admin.get("starters/speaker-confidence"))
    assert (made["answers"], made["consensus"]) == (LEVELS, "median")
    path = f"questions/{made['id']}/guidelines"
    admin.post(path, 400)
    admin.post(path, 409, rubric=[GAZE | {"levels": ["away"]}])
    admin.post(path, rubric=[GAZE])
    new, first = admin.all(path)
    assert (new["rubric"], new["text"]) == ([GAZE], first["text"])
    assert [row["dimension"] for row in first["rubric"]] == [
        "Gaze",
        "Gesture",
        "Posture",
        "Voice",
        "Expression",
        "Pace",
    ]
