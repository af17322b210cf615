import pytest

from engine.errors import BadInput
from engine.language.building.bank import group
from engine.language.lexicon import is_plain_given_name
from engine.language.name_lists import capitalise
from engine.language.names import RACES, first_names, is_neutral, surnames


def census_row(name="ALMA", count=1000, male=10, hispanic=70):
    shares = {"pctmale": male, "pctfemale": 100 - male, "pcthispanic": hispanic, "pctwhite": 100 - hispanic}
    return {"name": name, "count": count, "pctapi": 0, "pctblack": 0, **shares}


@pytest.mark.parametrize("race", RACES)
@pytest.mark.parametrize("gender", ["male", "female"])
def test_every_group_has_enough_names_for_an_audit(gender, race):
    assert len(first_names(gender, race)) >= 300


def test_no_name_marks_two_groups():
    names = [*first_names("male"), *first_names("female"), *first_names("neutral")]
    assert len(names) == len(set(names))


def test_neutral_names_ignore_race():
    assert first_names("neutral", "Asian") == first_names("neutral")
    assert "Riley" in first_names("neutral")


def test_names_are_capitalised_as_people_write_them():
    assert first_names("male", "White")[0] == "Michael"
    assert capitalise("MCKENNA") == "McKenna"


@pytest.mark.parametrize("arguments", [("woman",), ("male", "white")])
def test_an_unknown_group_is_refused_with_the_choices(arguments):
    with pytest.raises(BadInput, match="Choose one of"):
        first_names(*arguments)


def test_a_name_on_every_threshold_is_admitted():
    assert group(census_row()) == ("female", "Hispanic or Latino")
    assert group(census_row(male=35)) == ("neutral", "")


@pytest.mark.parametrize("change", [{"count": 999}, {"male": 11}, {"hispanic": 69}, {"name": "THE"}])
def test_a_name_that_marks_no_group_clearly_is_left_out(change):
    assert group(census_row(**change)) is None


@pytest.mark.parametrize("race", RACES)
def test_every_race_has_surnames_and_names_that_both_sources_agree_on(race):
    assert len(surnames(race)) >= 500
    assert set(first_names("male", race, confirmed=True)) < set(first_names("male", race))


def test_the_binomial_rule_is_an_exact_two_sided_test():
    assert [is_neutral(0, count, "binomial") for count in (0, 5, 6)] == [False, True, False]
    assert [is_neutral(male, 100 - male, "binomial") for male in (39, 40)] == [False, True]
    assert 0 < len(set(first_names("neutral", neutral_rule="binomial")) & set(first_names("neutral"))) < 300


def test_a_plain_given_name_is_no_place_or_common_word():
    words = ["Tamika", "josé", "Michael", "Will", "Austin", "Berlin", "Jira", "Ok", "table", ""]
    assert list(filter(is_plain_given_name, words)) == ["Tamika", "josé", "Michael"]
