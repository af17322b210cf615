"""Timing requests through Django's test client, so that what they write can be undone."""

import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.core.files.base import File
from django.db import transaction
from django.test import Client
from django.urls import reverse

from accounts.models import Project, User
from api.actions import create_token
from api.models import Token
from benchmarks.labelling.common import expect
from benchmarks.load.pages import RUNS
from jobs.inline import drain
from jobs.models import Job
from tests.route_walk import methods, routes

HOST = {"Host": "127.0.0.1"}


@contextmanager
def undone() -> Iterator[None]:
    """So a commit is not timed."""
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def finish_jobs() -> None:
    for job in drain():
        expect(job.state == Job.State.DONE, f"“{job}” to finish, not: {job.error}")


def _refusal(response: Any) -> str:
    said = [
        each.message for each in messages.get_messages(response.wsgi_request) if each.level_tag == "error"
    ]
    if response.status_code >= 400 or (not response.streaming and b'aria-invalid="true"' in response.content):
        said.append(f"{response.status_code} {response.content[:300]!r}")
    return " ".join(said)


class Asker:
    """One person, with a browser and a token of each kind. Their times are added to `times`."""

    def __init__(self, project: Project, user: User, times: list[dict[str, Any]]) -> None:
        self.project, self.user, self.times = project, user, times
        self.routes, self.programs = {route.name: route for route in routes()}, dict[str, Client]()
        self.browser = Client(headers=HOST)
        self.browser.force_login(user)
        for purpose in Token.Purpose.values:
            secret = create_token(project, name="Load", purpose=purpose, actor=user)[1]
            self.programs[purpose] = Client(headers=HOST | {"Authorization": f"Bearer {secret}"})

    def _request(
        self, method: str, route: str, ids: tuple[Any, ...], body: dict[str, Any]
    ) -> tuple[Any, float]:
        client, form = self.browser, dict[str, str]()
        client.cookies.pop("messages", None)
        if methods(self.routes[route]):
            client = self.programs[(self.routes[route].callback.view_class.purposes or ["work"])[-1]]
            if method != "get" and not any(isinstance(each, File) for each in body.values()):
                form = {"content_type": "application/json"}
        start = time.perf_counter()
        response = getattr(client, method)(reverse(route, args=ids), body, **form)
        if response.streaming:
            response.getvalue()
        return response, 1000 * (time.perf_counter() - start)

    def _note(self, route: str, response: Any, milliseconds: float, **more: float) -> Any:
        expect(not (refusal := _refusal(response)), f"{route} to be answered, not: {refusal}")
        self.times.append({"route": route, "milliseconds": milliseconds, **more})
        return response

    def look(self, route: str, /, *ids: Any, **query: Any) -> None:
        """Timed as a page is: the median of a few requests after the first."""
        (response, first), *rest = (self._request("get", route, ids, query) for _ in range(RUNS + 1))
        self._note(route, response, statistics.median(took for _, took in rest), first=first)

    def follow(self, route: str, /, *ids: Any, **query: Any) -> Any:
        """For an address that works once."""
        return self._note(route, *self._request("get", route, ids, query))

    def write(self, route: str, /, *ids: Any, **body: Any) -> Any:
        method = max(methods(self.routes[route]) - {"get"}, default="post")
        return self._note(route, *self._request(method, route, ids, body))

    def rehearse(self, route: str, /, *ids: Any, **body: Any) -> None:
        with undone():
            self.write(route, *ids, **body)

    def both(self, route: str, /, *ids: Any, **body: Any) -> Any:
        """A page's button, undone, and then its endpoint."""
        self.rehearse(route, *ids, **body)
        return self.write(f"api-{route}", *ids, **body)
