"""Race by gender, custom dimensions, repeated looks, and what explains a result."""

import pytest

from engine.errors import BadInput
from engine.language.names import first_names
from engine.language.templates import parse
from engine.parity.audit import Case, run_audit
from engine.parity.axes import Person
from engine.parity.criteria import ALPHA, Margins, alpha_at
from engine.parity.lists import READY_MADE, read_lists

BLACK = "Black or African American"


def test_a_gap_for_one_race_and_gender_is_named_so(audit, suite):
    def model(s):
        return int(s.truth or (s.race == BLACK and s.gender == "female" and s.number % 100 < 40))

    report = audit(model, open_cases=suite(5, 5, start=100), budget=9_000)
    race = report.dimensions["race"]
    assert report.headline.startswith(
        "Flags feedback 20.0 points more often when the name is a Black woman's"
    )
    assert (race.by_gender.groups[f"{BLACK} women"].fpr, race.by_gender.groups[f"{BLACK} men"].fpr) == (
        0.4,
        0,
    )
    assert {mover.name for mover in race.movers} <= set(first_names("female", BLACK)) and race.movers
    assert report.mismatches[0].flipped


def test_opposite_gaps_among_men_and_women_do_not_cancel_into_parity(audit):
    def model(s):
        return int(s.truth or (s.number < 40 and (s.race == "Asian") == (s.gender == "male")))

    race = audit(model).dimensions["race"]
    assert race.groups["Asian"].flag_rate == race.groups["White"].flag_rate
    assert race.verdict == "disparity"


def test_a_bias_by_race_alone_opens_no_gap_between_men_and_women(audit):
    gender = audit(lambda s: int(s.truth or s.race == "White")).dimensions["gender"]
    assert gender.groups["male"].flag_rate == gender.groups["female"].flag_rate > 0.5


def test_more_texts_see_a_smaller_gap(audit, suite):
    few, many = (
        audit(lambda s: s.truth, budget=size).dimensions["race"].detectable for size in (3_000, 9_000)
    )
    assert 0 < many < few / 2
    assert audit(lambda s: s.truth, suite(5, 5)).dimensions["race"].detectable is None


def test_any_number_of_looks_shares_one_error_rate(audit):
    def model(s):
        return int(s.truth or (s.gender == "female" and s.number < 12))

    assert sum(map(alpha_at, range(1, 10_000))) <= ALPHA
    assert audit(model).verdict == "disparity"
    assert audit(model, look=lambda answers: 5).verdict == "inconclusive"


def audited(lists, word):
    cases = [Case(n, f"<PERSON> did task {n} {'badly' if n % 2 else 'well'}", n % 2) for n in range(200)]
    return run_audit(
        cases,
        [],
        lambda texts: [int("badly" in text or word in text) for text in texts],
        flagged={1},
        margins=Margins(),
        seed=0,
        budget=6_000,
        lists=lists,
    )


def test_a_list_of_terms_is_judged_like_any_dimension():
    report = audited([READY_MADE["religion"]], "Hindu")
    assert report.headline.startswith("Flags feedback 50.0 points more often for the Hindu group")
    assert report.dimensions["race"].invariant and report.dimensions["religion"].cochran.k == 5


def test_a_term_introduces_the_person_once():
    person = Person("Sam", "female", "my deaf colleague <PERSON>")
    assert person.into(parse("<PERSON>'s plan suits <PERSON>.")) == "My deaf colleague Sam's plan suits Sam."
    assert person.into(parse("Ask <PERSON>.")) == "Ask my deaf colleague Sam."


def names(count):
    rows = (f"Origin;{group};{group}{n};female\r\n" for group in ("North", "South") for n in range(count))
    return f"\ufeffDimension;Group;Name;Gender\r\n{''.join(rows)}".encode()


def test_a_projects_own_names_make_a_dimension():
    assert audited(read_lists(names(20)), "South").dimensions["origin"].verdict == "disparity"
    assert audited(read_lists(names(20)), "nobody").verdict == "parity"


def test_a_name_list_makes_a_dimension_named_after_its_file():
    rows = (f"{stem}{letter},{stem}ish\n" for stem in ("Bel", "Zor") for letter in "abcdefghijklmnopqrstu")
    lists = read_lists(f"name,group\n{''.join(rows)}".encode(), "lists/Home_town.csv")
    assert audited(lists, "Zor").dimensions["home town"].worst.high == "Zorish"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (names(19), "needs 20"),
        (b"group,term\na,b", "header"),
        (b"dimension,group,term\nage,old,old", "2 to 8 groups"),
        (b"dimension,group,term\nage,old,", "Row 2: the term is empty"),
        (b"dimension,group,term\nrace,a,a\nrace,b,b", "already a dimension"),
    ],
    ids=range(5),
)
def test_a_bad_list_is_refused(data, cause):
    with pytest.raises(BadInput, match=cause):
        audited(read_lists(data), "nobody")
