from engine.language import recall
from engine.language.own_words import OwnWords


def test_each_group_is_measured_and_a_missed_one_shows():
    found = recall.measure({"Kept": ["Aroha"]}, own=OwnWords.of(keep=["Aroha"]), rounds=1)
    assert found.ordinary.pop("Kept").share == 0
    assert len(found.ordinary) == 9
    assert min(each.share for each in found.ordinary.values()) >= 0.9
    assert "Aroha" in found.hard["Kept"].misses[0]


def test_half_a_name_is_a_miss_and_a_touched_trap_is_lost(tmp_path):
    (tmp_path / "set").write_text("## full\n[Ana] [Ruiz] left in *May*.\n## plain\nGood work")
    cases = recall.draw_cases(tmp_path / "set", rounds=1)
    found = recall.score(cases, [[(0, 3), (17, 18)], [(0, 4)]])
    assert (found.kinds["full"].share, found.traps_kept.share, found.words_kept.share) == (0, 0, 0.5)
    assert recall.score(cases, [[(0, 8)], []]).kinds["full"].share == 1
