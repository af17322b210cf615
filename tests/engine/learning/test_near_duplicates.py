from collections import Counter

import pytest

from engine.learning.near_duplicates import near_duplicates

LONG = "the night crew loaded every pallet before dawn and still found time to sweep the yard"


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (LONG, LONG.upper() + "!!", True),
        (LONG, LONG.replace("night", "day").replace("sweep", "wash"), True),
        (LONG, "honestly " + LONG.replace(" still", ""), True),
        (LONG, LONG.replace("night", "day").replace("sweep", "wash").replace("dawn", "noon"), False),
        ("you are so abrasive", "you are so abrasvie", True),
        ("you are so abrasive", "you are so helpful", False),
        ("room 1204 is free", "room 1205 is free", False),
        ("他每天早上都很早来到办公室", "他每天早上都很晚来到办公室", True),
        ("?", "!", False),
    ],
)
def test_small_edits_share_a_family_and_other_texts_do_not(one, other, same):
    assert near_duplicates([one, other]).firsts == [0, 0 if same else 1]


def test_a_chain_of_small_edits_is_cut_and_each_cut_is_reported():
    near = near_duplicates([" ".join(f"w{n}" for n in range(start, start + 16)) for start in range(200)])
    assert max(Counter(near.firsts).values()) <= 7
    cuts = {(place, place + 1) for place in range(199) if near.firsts[place] != near.firsts[place + 1]}
    assert cuts and cuts <= set(near.apart)


def test_no_texts_have_no_families():
    assert near_duplicates([]).firsts == []
