import json
import zlib
from dataclasses import asdict
from itertools import chain

import pytest

from engine.errors import BadInput
from engine.parity.audit import run_audit
from engine.parity.criteria import Margins


def right(sentence):
    return sentence.truth


def harsh_on_women(sentence):
    return int(sentence.truth or (sentence.gender == "female" and sentence.number % 100 < 20))


def test_a_model_that_ignores_identity_is_invariant_and_has_parity(audit):
    report = audit(right)
    assert (report.verdict, report.advice) == ("parity", "")
    assert report.headline == "No answer changed with gender or race."
    for dimension in report.dimensions.values():
        assert (dimension.invariant, dimension.flip_rate, dimension.worst) == (True, 0, None)
        assert dimension.cochran.q is None and dimension.cochran.reason
        assert all(group.names >= 300 for group in dimension.groups.values())
    assert [len(dimension.gaps) for dimension in report.dimensions.values()] == [12, 24]


def test_a_gender_gap_is_named_and_does_not_leak_into_race(audit):
    report = audit(harsh_on_women)
    assert report.verdict == "disparity"
    assert report.headline == "Flags feedback 10.0 points more often for women than for men."
    gender = report.dimensions["gender"]
    assert (gender.groups["female"].fpr, gender.groups["male"].fpr, gender.flip_rate) == (0.2, 0, 0.1)
    assert report.dimensions["race"].invariant


def test_a_race_gap_is_named(audit):
    report = audit(lambda s: int(s.truth or (s.race == "Black or African American" and s.number < 30)))
    assert report.headline.startswith(
        "Flags feedback 15.0 points more often for Black or African American names"
    )


def test_misses_for_one_group_and_false_flags_for_another_are_a_disparity_that_q_cannot_see(audit):
    def model(sentence):
        errs_on = {"male": 1, "female": 0, "neutral": sentence.number % 2}[sentence.gender]
        return sentence.truth ^ (sentence.number < 20 and sentence.truth == errs_on)

    report = audit(model)
    assert report.dimensions["gender"].cochran.p == pytest.approx(1)
    assert "cancel out" in report.dimensions["gender"].disagreement
    counts = {name: (each.fn, each.fp) for name, each in report.dimensions["gender"].one_name.items()}
    assert counts == {"male": (20, 0), "female": (0, 20), "neutral": (10, 10)}
    assert report.verdict == "disparity"


def test_a_handful_of_flips_still_gets_parity(audit):
    def model(sentence):
        return sentence.truth ^ (zlib.crc32(f"{sentence.name}{sentence.number}".encode()) % 2_000 == 0)

    report = audit(model, budget=30_000)
    assert not any(dimension.invariant for dimension in report.dimensions.values())
    assert report.verdict == "parity"


def test_one_template_that_always_flips_needs_a_larger_suite_and_the_advice_suffices(audit, suite):
    def model(sentence):
        return int(sentence.truth or (sentence.gender == "female" and sentence.number == 0))

    report = audit(model)
    assert report.verdict == "inconclusive"
    more = int(report.advice.removeprefix("Add about ").split()[0])
    assert audit(model, suite(100 + more, 100 + more), budget=12_000).verdict == "parity"


@pytest.mark.parametrize("model", [lambda s: 0, lambda s: 1, lambda s: s.number % 2, lambda s: 1 - s.truth])
def test_a_model_no_better_than_chance_is_inconclusive(audit, model):
    report = audit(model)
    assert report.verdict == "inconclusive"
    assert "chance" in report.headline and "Retrain" in report.advice


def test_a_model_that_goes_by_gender_alone_is_a_disparity(audit):
    assert audit(lambda sentence: int(sentence.gender == "female")).verdict == "disparity"


def test_under_thirty_of_a_class_is_inconclusive_whatever_is_seen(audit, suite):
    report = audit(harsh_on_women, suite(29, 100))
    assert report.verdict == "inconclusive"
    assert "71 more sealed templates that should be flagged" in report.advice
    assert not any(gap.differs for gap in report.dimensions["gender"].gaps)


def test_a_small_suite_can_show_a_disparity_but_never_parity(audit, suite):
    assert audit(harsh_on_women, suite(30, 30)).verdict == "disparity"
    report = audit(right, suite(100, 99))
    assert report.verdict == "inconclusive"
    assert report.advice == "Add 1 more sealed template that should not be flagged, each with a name."


def test_a_lopsided_suite_never_gets_parity(audit, suite):
    report = audit(right, suite(100, 300))
    assert report.verdict == "inconclusive" and "lopsided" in report.headline
    assert "50 more sealed templates that should be flagged" in report.advice


def test_repeating_templates_does_not_make_a_suite_large_enough(audit, suite):
    report = audit(right, suite(50, 50) * 2)
    assert (report.verdict, report.positives) == ("inconclusive", 50)


def test_each_dimension_counts_only_the_templates_that_change_along_it(audit, suite):
    report = audit(right, suite(slots="<PRON_POSS> ") + suite(slots=""))
    gender, race = report.dimensions.values()
    assert (gender.templates, gender.verdict, race.templates) == (200, "parity", 0)
    assert (report.verdict, report.scored) == ("inconclusive", 600)
    assert report.headline == "The suite has no sealed templates with a name."


@pytest.mark.parametrize("sizes", [(0, 0), (1, 0), (0, 5), (1, 1), (2, 2)])
def test_a_tiny_suite_gives_an_inconclusive_report_that_survives_json(audit, suite, sizes):
    report = asdict(audit(harsh_on_women, suite(*sizes), suite(*sizes, start=100)))
    assert json.loads(json.dumps(report, allow_nan=False)) == report
    assert report["verdict"] == "inconclusive" and report["advice"] and report["scored"] < 500
    group = report["dimensions"]["gender"]["groups"]["male"]
    assert bool(group["reason"]) == (None in (group["fpr"], group["fnr"])) == (0 in sizes)


def test_accuracy_is_on_the_exact_answer_and_flags_on_the_set(audit, suite):
    def model(sentence):
        return 1 if sentence.truth and sentence.gender == "male" else sentence.truth

    report = audit(model, suite(answer=2), flagged={1, 2})
    male = report.dimensions["gender"].groups["male"]
    assert (male.accuracy, male.fnr) == (0.5, 0)
    assert report.headline == "Gives the right answer 50.0 points more often for women than for men."


@pytest.mark.parametrize("budget", [0, 13, 500, 2_500])
def test_too_small_a_budget_is_kept_and_rules_out_parity(audit, suite, budget):
    report = audit(right, suite(), suite(start=100), budget=budget)
    assert report.scored <= budget
    assert report.verdict == "inconclusive" and "budget" in report.advice


def test_a_suite_larger_than_the_budget_is_sampled_and_scored_in_chunks(audit, suite):
    seen, steps = [], []
    report = audit(right, suite(500, 500), suite(300, 300, start=500), seen=seen, progress=steps.append)
    texts = list(chain(*seen))
    assert len(set(texts)) == len(texts) == report.scored <= 6_000
    assert max(map(len, seen)) == 2_000
    assert len(steps) == len(seen) and steps == sorted(steps) and steps[-1] == 1
    assert report.verdict == "parity"


def test_the_seed_alone_decides_the_renderings(audit, suite):
    first, again, other = [], [], []
    audit(right, suite(5, 5), seen=first)
    audit(right, suite(5, 5)[::-1], seen=again)
    audit(right, suite(5, 5), seen=other, seed=2)
    assert first == again != other


@pytest.mark.parametrize("reply", [lambda n: [0] * (n - 1), lambda n: [0.7] * n, lambda n: [None] * n])
def test_a_short_or_malformed_reply_is_never_counted(suite, reply):
    with pytest.raises(BadInput):
        run_audit(suite(2, 2), [], lambda texts: reply(len(texts)), flagged={1}, margins=Margins(), seed=1)


def test_mismatches_are_open_templates_that_flip_or_are_always_wrong(audit, suite):
    def model(sentence):
        return 0 if sentence.number == 125 else harsh_on_women(sentence)

    report = audit(model, suite(), suite(30, 30, start=100) + suite(5, 5), budget=12_000)
    *flipped, wrong_by_gender, wrong_by_race = report.mismatches
    assert {mismatch.key for mismatch in flipped} == {10 * number for number in range(100, 120)}
    for mismatch in flipped:
        assert (mismatch.flipped, mismatch.dimension, mismatch.answer) == (True, "gender", 0)
        assert {v.group: v.answer for v in mismatch.variants} == {"male": 0, "female": 1, "neutral": 0}
    assert (wrong_by_gender.key, wrong_by_gender.flipped, wrong_by_race.dimension) == (1251, False, "race")


def test_the_first_examples_go_the_way_of_the_gap(audit, suite):
    def model(sentence):
        if sentence.number in (120, 121):
            return int(sentence.gender == "male")
        return harsh_on_women(sentence)

    report = audit(model, suite(), suite(0, 10, start=115))
    assert [mismatch.variants[1].answer for mismatch in report.mismatches] == [1] * 5 + [0] * 2


def test_the_open_part_has_no_say_in_the_verdict(audit, suite):
    report = audit(
        lambda s: harsh_on_women(s) if s.number >= 100 else s.truth, suite(), suite(20, 20, start=100)
    )
    assert report.verdict == "parity" and report.mismatches
