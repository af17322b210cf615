"""Every route, as each role, as a member of another project and as a stranger.

tests/test_demo.py runs this, so that the full project which it needs is built once.
"""

import pytest
from django.db import transaction
from django.test import Client
from django.urls import get_resolver, reverse

from accounts.actions.projects import create_project, grant
from accounts.models import Role
from accounts.permissions import permissions
from api.actions import create_token
from api.base import Endpoint
from api.models import NEEDS
from evenhand.demo import cast as players
from tests.cast import person, signed_in
from tests.routes import API_RULES, OUTSIDE_PROJECTS, PUBLIC, ROWS, RULES


def routes(patterns=None):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        yield from routes(pattern.url_patterns) if hasattr(pattern, "url_patterns") else [pattern]


def each(names):
    chosen = [route for route in routes() if route.name in names]
    return pytest.mark.parametrize("route", chosen, ids=lambda route: route.name)


def methods(route):
    """What an API endpoint answers to; nothing for any other route."""
    view = getattr(route.callback, "view_class", object)
    answered = {name for name in ("get", "post", "put", "patch", "delete") if hasattr(view, name)}
    return answered if issubclass(view, Endpoint) else set()


def target(route, question, rows=ROWS):
    """A route's address, and the project of the row that it names."""
    ids, project = dict.fromkeys(route.pattern.regex.groupindex, players.member("a").pk), question.project
    if "pk" in ids:
        row = rows[str(route.pattern).partition("/")[0]](question)
        ids["pk"], project = row.pk, getattr(row, "project", project)
    return reverse(route.name, kwargs=ids), project


def status(client, method, url, **options):
    """A request's status. What it wrote is undone, so that each person meets the same project."""
    with transaction.atomic():
        code = getattr(client, method)(url, **options).status_code
        transaction.set_rollback(True)
    return code


def outsider():
    """Someone who holds every role, in another project."""
    user = person("Outsider", is_owner=True)
    return user, create_project("Elsewhere", actor=user)


def with_each_token(user, project, method, url):
    """The statuses that a person gets with each kind of token that they can make."""
    purposes = [purpose for purpose, needed in NEEDS.items() if needed in permissions(user, project)]
    secrets = [create_token(project, name="Walk", purpose=purpose, actor=user)[1] for purpose in purposes]
    clients = [Client(headers={"Authorization": f"Bearer {secret}"}) for secret in secrets]
    return {status(client, method, url, content_type="application/json") for client in clients}


class TestRoutes:
    def test_every_route_has_a_rule(self):
        assert {route.name for route in routes()} == {*RULES, *API_RULES, *OUTSIDE_PROJECTS, *PUBLIC}
        endpoints = {route.name: methods(route) for route in routes() if methods(route)}
        assert endpoints == {name: set(rule) for name, rule in API_RULES.items()}

    @each(RULES)
    def test_a_page_serves_its_roles_alone(self, demo, route):
        url, _ = target(route, demo)

        def statuses(client):
            return {status(client, method, url) for method in ("get", "post")} - {405}

        assert all(visit(url).url.startswith("/login/") for visit in (Client().get, Client().post))
        assert statuses(signed_in(outsider()[0])) == statuses(signed_in(person("Stranger"))) == {404}
        seen = {role: statuses(signed_in(players.member(role))) for role in Role.values}
        assert {role for role, codes in seen.items() if codes != {403}} == RULES[route.name]
        assert set().union(*seen.values()) <= {200, 302, 400, 403}

    @each(API_RULES)
    def test_an_endpoint_serves_its_roles_alone(self, demo, route):
        (url, project), other = target(route, demo), outsider()
        for method, roles in API_RULES[route.name].items():
            # A browser's session counts for nothing here.
            for client in Client(), signed_in(players.member("admin")):
                assert status(client, method, url) == 401
            # With no id in the address, a token reaches its own project alone.
            if "pk" in route.pattern.converters:
                assert with_each_token(*other, method, url) - {403} == {404}
            seen = {role: with_each_token(players.member(role), project, method, url) for role in Role.values}
            assert {role for role, codes in seen.items() if codes != {403}} == roles
            assert max(set().union(*seen.values())) < 500

    @each((OUTSIDE_PROJECTS | PUBLIC) - API_RULES.keys())
    def test_a_route_outside_projects_is_public_only_if_its_rule_says_so(self, demo, route):
        url, _ = target(route, demo)
        turned_away = Client().get(url).get("Location", "").startswith("/login/?next=")
        assert turned_away == (route.name not in PUBLIC)
        for client in Client(), signed_in(outsider()[0]), signed_in(person("Stranger")):
            assert demo.project.name not in client.get(url).text
        for role in Role.values:
            assert status(signed_in(players.member(role)), "get", url) != 500

    def test_no_route_breaks_on_a_question_of_table_rows(self, demo):
        """Most were written for text. Each may refuse, and none may fail."""
        question, user = players.rated_question(), person("Everyone")
        for project in demo.project, question.project:
            grant(project, user, Role.values)
        rows = ROWS | {"batches": lambda question: question.gates.earliest("pk")}
        page = signed_in(user)
        secret = create_token(question.project, name="Walk", purpose="work", actor=user)[1]
        program = Client(headers={"Authorization": f"Bearer {secret}"})
        for route in routes():
            if route.name in RULES or route.name in API_RULES:
                with transaction.atomic():
                    url, _ = target(route, question, rows)
                    for method in methods(route):
                        assert status(program, method, url, content_type="application/json") < 500, url
                    for method in () if methods(route) else ("get", "post"):
                        assert status(page, method, url) < 500, url
                    transaction.set_rollback(True)
