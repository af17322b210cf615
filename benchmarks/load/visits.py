"""A request for every route, found from the URL configuration, by each role that may make it."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from django.apps import apps
from django.urls import URLPattern, reverse

from accounts.models import Role
from annotation.models import Gate
from benchmarks.labelling.common import COMMON_WORD
from catalog.models import Question
from tests.route_walk import methods, routes
from tests.routes import API_RULES, RULES

# One of each kind, since what a page shows, and so reads, depends on who asks.
ROLES = (Role.ADMIN, Role.MANAGER, Role.LEAD, Role.REVIEWER, Role.LINGUIST)
# A project's first admin holds every role, and so must not see the labels of what they may yet label.
FOUNDER = "founder"
VEILED = ("home", "question", "batch", "browse", "item", "consensus", "notes", "api-items", "groups")
TEXT = "Amara can be rather blunt with suppliers."


def _searches(question: Question, gates: dict[str, int], batch: str, yes: str) -> list[dict[str, Any]]:
    rater = question.project.raters.latest("pk").pk
    return [
        {"text": COMMON_WORD},
        {"text": "nowhere"},
        {"answer": yes},
        {"rater": rater},
        {"rater": rater, "answer": yes},
        {"disagreement": "true"},
        {"after": question.project.items.latest("pk").pk - 200},
        *({"state": state} for state in ("unasked", "labelling", "open", "shut", "labelled", "ruled")),
        *({batch: pk} for pk in gates.values()),
    ]


@cache
def _row(word: str, question: Question) -> int | None:
    """The row for a URL's first word: the newest of its kind, by choice in the large project."""
    own = {
        "projects": question.project_id,
        "questions": question.pk,
        "batches": question.gates.filter(state=Gate.State.SHUT).latest("pk").pk,
        "datasets": question.datasets.filter(kind="training").latest("pk").pk,
        **dict.fromkeys(["texts", "items"], question.project.items.latest("pk").pk),
    }
    if word in own:
        return own[word]
    name = "modelversion" if word == "models" else word.replace("-", "").removesuffix("s")
    rows = [
        row
        for model in apps.get_models()
        if model._meta.model_name == name
        for row in model._base_manager.all()
    ]
    best = max(
        rows, key=lambda row: (getattr(row, "project", None) == question.project, row.pk), default=None
    )
    return best.pk if best else None


def row_for(route: URLPattern, question: Question) -> int | None:
    return _row(str(route.pattern).partition("/")[0], question)


def _urls(route: URLPattern, question: Question, gates: dict[str, int]) -> Iterator[str]:
    ids = dict.fromkeys(route.pattern.regex.groupindex, 1)
    if "pk" in ids:
        if not (pk := row_for(route, question)):
            return
        ids["pk"] = pk
    url = reverse(route.name, kwargs=ids)
    yield url
    if str(route.pattern).startswith("batches/<int:pk>"):
        yield from (reverse(route.name, args=[pk]) for pk in gates.values())
    queries = {
        "browse": lambda: _searches(question, gates, "gate", "1"),
        "api-items": lambda: _searches(question, gates, "batch", question.answers[1]),
        "events": lambda: [{"words": "nowhere"}, {"action": "gate.open"}],
        "api-log": lambda: [{"words": "nowhere"}],
        "adjudicate": lambda: [{"skip": 40}, {"back": 3}],
    }
    for query in queries.get(route.name or "", list)():
        yield reverse(route.name, kwargs=ids, query=query)


def _bodies(question: Question, gates: dict[str, int]) -> dict[str, dict[str, Any]]:
    """For the writes that can be repeated. Labelling, imports, exports and jobs are timed on their own."""
    gate = Gate.objects.get(pk=gates["open"])
    ruling = gate.rulings.latest("pk")
    return {
        "desk": {"json": {"count": True, "recent": True}},
        "api-desk": {"json": {}},
        "adjudicate": {"data": {"gate": gate.pk, "item": ruling.item_id, "answer": ruling.answer}},
        "api-rulings": {"json": {"item": ruling.item_id, "answer": question.answers[ruling.answer]}},
        "assign": {"data": {"priority": 1, "masked": "on"}},
        "api-standards": {"json": {"min_items": question.project.min_items}},
        "comment-finding": {"data": {"text": "Seen."}},
        "api-comments": {"json": {"text": "Seen."}},
        "try": {"data": {"text": TEXT}},
        "masking-preview": {"data": {"text": TEXT}},
        "api-highlight": {"json": {"text": TEXT}},
    }


def visits(question: Question, gates: dict[str, int]) -> list[dict[str, Any]]:
    bodies, found = _bodies(question, gates), []
    for route in routes():
        name = route.name
        rules = API_RULES.get(name) or dict.fromkeys(
            methods(route) or ("get", "post"), RULES.get(name, ROLES)
        )
        found.append({"route": name})
        for method, allowed in rules.items():
            if method != "get" and name not in bodies:
                continue
            roles: list[str] = [role for role in ROLES if role in allowed]
            roles = roles if name in ("home", "work", "desk") else roles[:1]
            roles += [FOUNDER] * (name in VEILED)
            found += [
                {"route": name, "method": method, "url": url, "role": role, "token": bool(methods(route))}
                | {"body": {} if method == "get" else bodies[name]}
                for url in _urls(route, question, gates)
                for role in roles
            ]
    return found
