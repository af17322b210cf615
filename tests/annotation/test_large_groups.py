"""What is stored about groups so that large projects' pages need not read every item."""

from collections import Counter
from datetime import timedelta

import pytest

from accounts.models import Role
from annotation.actions import groupings, samples
from annotation.actions.group_files import add_groups
from annotation.models import Summary
from annotation.queries import distributions
from annotation.queries.browsing import View
from annotation.queries.groups import given_values
from annotation.summaries import groups as summaries
from engine.formats.keyed import read_groups
from evenhand.erasure.actions import erase
from jobs.actions import cancel
from jobs.models import Job
from tests.cast import csv_file, finish_jobs, signed_in
from tests.tables import api, ask_level, pupils, upload_rows

COUNTING = "being counted by group"


@pytest.fixture
def question(cast, monkeypatch):
    monkeypatch.setattr(summaries, "LARGE", 10)
    question = ask_level(cast)
    upload_rows(cast, question, pupils())
    groupings.change(cast.project.groupings.get(name="age"), bins=[35], actor=cast.manager)
    return question


def page(user, question):
    return signed_in(user).get(f"/questions/{question.pk}/groups/").text


def count(cast, question):
    assert api(cast, cast.manager).get(f"/api/v1/questions/{question.pk}/groups/").status_code == 202
    finish_jobs()


def test_a_job_counts_and_the_page_then_shows_what_counting_at_once_gives(cast, question):
    assert COUNTING in (waiting := page(cast.manager, question)) and 'hx-trigger="every 2s"' in waiting
    finish_jobs()
    shown = summaries.latest(View(question, cast.manager))
    direct = distributions.overview(View(question, cast.manager))
    assert (shown.counted, shown.job, shown.overview.headline) == (None, None, direct.headline)
    assert [(d.grouping.name, d.found, [*d.found.counts]) for d in shown.overview.divisions] == [
        (d.grouping.name, d.found, [*d.found.counts]) for d in direct.divisions
    ]
    assert "Woman, under 35" in page(cast.manager, question)


def test_after_new_labels_it_says_that_it_is_behind_until_it_has_counted_again(cast, question, monkeypatch):
    count(cast, question)
    upload_rows(cast, question, pupils(70)[60:])
    behind = page(cast.manager, question)
    assert "Of 60 labelled" in behind and "labels may have come since" in behind
    monkeypatch.setattr(summaries, "RENEW_AFTER", timedelta(0))
    assert "being counted again" in page(cast.manager, question)
    client, url = api(cast, cast.manager), f"/api/v1/questions/{question.pk}/groups/"
    assert client.get(url).json()["counted_at"]
    finish_jobs()
    assert client.get(url).json().items() >= {"items": 70, "counted_at": None}.items()


def test_nothing_stored_is_shown_once_the_groupings_change_or_its_reader_may_rate(cast, question):
    both = cast.member("Both", Role.MANAGER, Role.LINGUIST)
    count(cast, question)
    samples.spot_check(question.gates.get(), actor=cast.manager)
    assert "Woman" in page(cast.manager, question) and COUNTING in page(both, question)
    finish_jobs()
    assert "Woman" not in (seen := page(both, question)) and COUNTING not in seen
    groupings.change(cast.project.groupings.get(name="age"), bins=[50], actor=cast.manager)
    assert COUNTING in page(cast.manager, question)


def test_a_crossing_is_counted_again_when_a_part_that_is_not_in_use_changes(cast, question):
    sex, age = (cast.project.groupings.get(name=name) for name in ("sex", "age"))
    groupings.cross(cast.project, [sex, age], actor=cast.manager)
    groupings.change(age, used=False, actor=cast.manager)
    count(cast, question)
    groupings.change(age, bins=[50], actor=cast.manager)
    count(cast, question)
    assert "Woman, under 50" in page(cast.manager, question)


def test_a_count_that_was_stopped_is_named_and_not_waited_for(cast, question):
    page(cast.manager, question)
    cancel(job := Job.objects.get(key__startswith="groups:"), actor=cast.admin)
    assert "The count has stopped" in page(cast.manager, question)
    refusal = api(cast, cast.manager).get(f"/api/v1/questions/{question.pk}/groups/")
    assert refusal.status_code == 409 and f"Job {job.pk}" in refusal.text


def test_counts_of_values_follow_uploads_tables_and_erasure(cast, question):
    def stored():
        return given_values(cast.project.groupings.get(name="sex"))

    def actual():
        return Counter(item.groups["sex"] for item in cast.project.items.all() if item.groups)

    upload_rows(cast, question, pupils(70)[60:])
    assert stored() == actual() and stored().total() == 70
    item = cast.project.items.earliest("pk")
    sheet = read_groups(csv_file([(item.source_id, "Rare")], ("id", "sex")), "groups.csv")
    add_groups(cast.project, sheet, name="groups.csv", source="self_reported", replace=True, actor=cast.admin)
    assert stored() == actual() and stored()["Rare"] == 1
    count(cast, question)
    assert "Rare" in str([*Summary.objects.values()])
    erase(cast.project, [item.pk], actor=cast.admin)
    assert stored() == actual() and "Rare" not in str([stored(), *Summary.objects.values()])
