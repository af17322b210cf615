"""The row of tabs under the masthead: a question's on its pages, and otherwise the project's."""

from collections.abc import Iterator
from typing import Any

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
# The tab that each deeper page lies under.
UNDER = {
    **dict.fromkeys(["item", "recording", "upload", "upload-recordings", "export", "build-batch"], "browse"),
    **dict.fromkeys(["grouping", "upload-groups", "perceived-grouping", "cross-groupings"], "groups"),
    **dict.fromkeys(["suite", "write-templates", "drafter"], "current-suite"),
    "alert": "monitoring",
    "notes": "work",
    "try-row": "try-it",
    "job": "jobs",
}


def _of_question(question: Question) -> Iterator[tuple[str, str, int]]:
    kind = kind_of(question)
    yield "Overview", "question", question.pk
    yield f"{kind.capitalize()}s", "browse", question.pk
    if kind == "recording":
        yield "Features", "recordings", question.project_id
    yield "Groups", "groups", question.pk
    if not rates_a_group(question):
        if kind == "text":
            yield "Audit suite", "current-suite", question.pk
        yield "Monitoring", "monitoring", question.pk


@register.simple_tag
def project_links(project: Project, can: dict[str, bool]) -> list[tuple[str, str, int]]:
    return [(name, route, project.pk) for name, route, permission in PROJECT if can[permission]]


@register.inclusion_tag("parts/tabs.html", takes_context=True)
def tabs(context: template.RequestContext) -> dict[str, Any]:
    question, can = context.get("question"), context["can"]
    if question and can["read"]:
        label, links = "Question", list(_of_question(question))
    else:
        label, links = "Project", project_links(context["project"], can)
    here = context["request"].resolver_match.url_name
    return {
        "label": label,
        "tabs": [
            (
                name,
                reverse(route, args=[pk]),
                "page" if route == here else "true" * (route == UNDER.get(here)),
            )
            for name, route, pk in links
        ],
    }
