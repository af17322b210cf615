"""The row of tabs under the masthead: a question's on its pages, and otherwise the project's."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django import template
from django.urls import reverse

from accounts.models import Project
from catalog.models import Question
from retraining.kinds import kind_of, rates_a_group

register = template.Library()

# Each tab's name and route, and the permission that it takes, as `can` names it.
PROJECT = [
    ("Work", "work", "organise"),
    ("Try it", "try-it", "view"),
    ("Monitoring", "monitoring-overview", "read"),
    ("People", "people", "administer"),
    ("Jobs", "jobs", "read"),
    ("Event log", "events", "read"),
    ("Settings", "project-settings", "view"),
]
# The tab that a deeper page lies under, where that is not the question's overview or the project's settings.
UNDER = {
    **dict.fromkeys(["upload", "upload-recordings", "take-out", "build-batch"], "browse"),
    **dict.fromkeys(
        ["grouping", "upload-groups", "perceived-grouping", "cross-groupings", "send-grouping"], "groups"
    ),
    **dict.fromkeys(["suite", "write-templates", "drafter"], "current-suite"),
    "alert": "monitoring",
    **dict.fromkeys(["notes", "agreement", "consensus", "assign", "calibration", "close-batch"], "work"),
    **dict.fromkeys(["item", "recording", "new-question", "guideline", "rubric", "disagreements"], "home"),
    "recordings": "home",
    "try-row": "try-it",
    "job": "jobs",
}


class Link(NamedTuple):
    name: str
    route: str
    url: str


def _link(name: str, route: str, pk: int) -> Link:
    return Link(name, route, reverse(route, args=[pk]))


def _of_question(question: Question) -> Iterator[Link]:
    kind = kind_of(question)
    yield _link("Overview", "question", question.pk)
    yield _link(f"{kind.capitalize()}s", "browse", question.pk)
    if kind == "recording":
        yield _link("Features", "recordings", question.project_id)
    yield _link("Groups", "groups", question.pk)
    if not rates_a_group(question):
        if kind == "text":
            yield _link("Audit suite", "current-suite", question.pk)
        yield _link("Monitoring", "monitoring", question.pk)


@register.simple_tag
def project_links(project: Project, can: dict[str, bool]) -> list[Link]:
    return [_link(name, route, project.pk) for name, route, permission in PROJECT if can[permission]]


@register.inclusion_tag("parts/tabs.html", takes_context=True)
def tabs(context: template.RequestContext) -> dict[str, Any]:
    project, question, can = context["project"], context.get("question"), context["can"]
    if question and can["read"]:
        label, links, otherwise = "Question", list(_of_question(question)), "question"
    else:
        links = [Link("Questions", "home", project.get_absolute_url()), *project_links(project, can)]
        label, otherwise = "Project", "project-settings"
    here, routes = context["request"].resolver_match.url_name, {link.route for link in links}
    current = next(route for route in (here, UNDER.get(here), otherwise) if route in routes)
    return {"label": label, "links": links, "here": here, "current": current}
