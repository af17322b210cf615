import json

import pytest

from engine.errors import BadInput
from engine.language.collapsing import collapse
from engine.language.masking import fingerprint, mask, model_input
from engine.language.own_words import OwnWords

OWN = OwnWords.of(["Table", "Blue Sky", "Rosa"], ["Tamika", "Rosa Parks Hall"])


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Table's table is clean.", "<PERSON>'s table is clean."),
        ("what a blue sky", "what a <PERSON>"),
        ("Tamika trained Imani.", "Tamika trained <PERSON>."),
        ("Rosa booked Rosa Parks Hall.", "<PERSON> booked Rosa Parks Hall."),
    ],
)
def test_a_projects_lists_overrule_the_masker(text, masked):
    assert mask([text], own=OWN) == [masked]
    assert model_input([text], own=OWN) == [collapse(masked)]


def test_the_lists_survive_json_and_move_the_fingerprint():
    assert OwnWords.of(**json.loads(json.dumps(OWN.to_json()))) == OWN
    assert fingerprint(own=OwnWords.of()) == fingerprint() != fingerprint(own=OWN)
    assert OwnWords.of([" b ", "c", "", "c"]) == OwnWords.of(["c", "b"])


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        ({"names": ["Muslim"]}, "identity term"),
        ({"names": ["José"], "keep": ["jose"]}, "both"),
        ({"keep": ["..."]}, "no letters"),
        ({"keep": ["x" * 81]}, "over 80"),
    ],
)
def test_bad_lists_are_refused(stored, cause):
    with pytest.raises(BadInput, match=cause):
        OwnWords.of(**stored)
