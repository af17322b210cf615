import itertools
import re

import pytest

from engine.errors import BadInput
from engine.learning.families import family_key, join_families


@pytest.mark.parametrize(
    "texts",
    [
        ["Don't be late.", "dont  be\tlate", "DON’T BE LATE…", "don\u00b4t be\u200b late", "Ｄon't be late~"],
        ["Café", "cafe\u0301!", "CAFÉ"],
        ["Straße", "STRASSE"],
        ["\u2764\ufe0f", " \u2764!"],
        ["?!", "? !", "？！"],
        ["", " \n"],
    ],
)
def test_texts_that_differ_only_in_form_share_a_key(texts):
    assert len({family_key(text) for text in texts}) == 1


def test_texts_that_differ_in_content_have_keys_of_their_own():
    texts = ["", "🙂", "😡", "?", "...", ":)", ":(", "ok", "ok 😡", "ok 2", "会議", "कम", "काम", "\ud83d"]
    keys = {family_key(text) for text in texts}
    assert len(keys) == len(texts)
    assert all(re.fullmatch("[0-9a-f]{32}", key) for key in keys)


def test_rows_linked_through_other_rows_take_the_smallest_key_in_any_order():
    families = {("d", "c"): "a", ("b", "a"): "a", ("c", "b"): "a", ("d",): "a", ("z", "y"): "y"}
    for rows in itertools.permutations(families):
        assert join_families(rows) == [families[row] for row in rows]


def test_a_long_chain_is_one_family():
    assert set(join_families([(f"{n:05}", f"{n + 1:05}") for n in reversed(range(20_000))])) == {"00000"}


def test_a_row_without_a_key_is_refused():
    with pytest.raises(BadInput, match="Row 2"):
        join_families([["a"], []])
