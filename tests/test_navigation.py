"""The tabs under the masthead."""

import re

import pytest
from django.urls import reverse

from accounts.actions.projects import create_project, grant
from tests.cast import signed_in


def tabs(user, route, row):
    """Their names, and the one that is marked."""
    page = signed_in(user).get(reverse(route, args=[row.pk])).text
    links = re.findall(r"<a ([^>]*)>([^<]*)", page.partition('class="wrap tabs"')[2].partition("</nav>")[0])
    return [name for _, name in links], [name for link, name in links if "aria-current" in link]


@pytest.mark.parametrize(
    ("route", "marked"), [("question", "Overview"), ("reword", "Overview"), ("upload-groups", "Groups")]
)
def test_a_questions_pages_share_its_tabs_and_mark_the_one_that_they_lie_under(cast, route, marked):
    names = ["Overview", "Texts", "Groups", "Audit suite", "Monitoring"]
    assert tabs(cast.admin, route, cast.question) == (names, [marked])


def test_people_see_only_the_tabs_that_they_may_open(cast):
    assert tabs(cast.ann, "tokens", cast.project) == (["Questions", "Try it", "Settings"], ["Settings"])
    names = ["Questions", "Work", "Try it", "Settings"]
    assert tabs(cast.lead, "guideline", cast.question) == (names, ["Questions"])


def test_a_new_project_asks_its_admin_alone_for_a_question(cast):
    assert "Say what to ask" not in signed_in(cast.admin).get("/").text
    project = create_project("New", actor=cast.admin)
    grant(project, cast.ann, ["linguist"])
    assert "Say what to ask" in signed_in(cast.admin).get("/").text
    assert "Say what to ask" not in signed_in(cast.ann).get("/").text
