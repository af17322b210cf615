"""Answering a heavy request in a process of its own.

Python runs one thread at a time, so in the web process an import would slow every rater, and keep its memory.
Each such request gets a copy of `evenhand.helper`, a process that starts with the first request.
"""

import logging
import multiprocessing
import threading
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from typing import Any

from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.utils.deprecation import MiddlewareMixin

from catalog.models import Item, Question

# The routes whose write works through a whole file or log.
HEAVY = {
    *("upload", "add-texts", "upload-groups", "upload-predictions", "export-events", "check-events"),
    *("api-imports", "api-preview", "api-import-groups", "api-prediction-tables"),
}
# These work through a batch, a question or a project, so they are heavy in a workspace with many items.
MANY_ITEMS = 50_000
GROWING = {
    *("erase", "masking-words", "api-words"),
    *(
        f"{prefix}{route}"
        for prefix in ("", "api-")
        for route in (
            *("export", "build-batch", "take-out", "close-batch", "resume-batch", "calibration"),
            *("fresh-round", "spot-check", "send-for-review", "merge-levels", "send-grouping"),
            *("gather-reports", "send-mismatches", "more-ratings", "relabel"),
        )
    ),
}
# A copy starts cold, which doubles a small export's time. So for these, only their own project's items count.
EXPORTS = {"export", "api-export"}
# As a PDF, these load a typesetter that nothing else needs.
REPORTS = {"audit-report-pdf", "project-report-pdf", "api-audit-report", "api-project-report"}
# Any more are answered in the web process, under its own limits.
AT_ONCE = 4
# With this many copies alive, no more are made to tell the broker of a job. The sweep sends those.
MOST_COPIES = 12
# `evenhand.wsgi` sets this in each request. The helper and Django's test client do not.
ALLOWED = "evenhand.apart"

_places = threading.BoundedSemaphore(AT_ONCE)
_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(["evenhand.helper"])
logger = logging.getLogger(__name__)


@cache
def _start_helper() -> bool:
    """It loads in the background, which takes over a second. Without it, requests are answered here."""
    try:
        forkserver.ensure_running()
    except OSError:
        logger.exception("The helper did not start, so imports will slow other requests")
        return False
    return True


class ApartMiddleware(MiddlewareMixin):
    """It must come before whatever reads the body. The helper runs every middleware again."""

    def process_view(self, request: HttpRequest, *_: Any) -> HttpResponseBase | None:
        apart = request.META.get(ALLOWED) and _start_helper() and _is_heavy(request)
        return _relay(request) if apart and _places.acquire(blocking=False) else None


def _is_heavy(request: HttpRequest) -> bool:
    assert request.resolver_match
    route = request.resolver_match.url_name
    if request.method not in ("POST", "PUT"):
        return route in REPORTS and "pdf" in request.get_full_path()
    if route not in GROWING:
        return route in HEAVY
    items = Item.objects.all()
    if route in EXPORTS:
        question = Question.objects.filter(pk=request.resolver_match.kwargs["pk"])
        items = items.filter(project=question.values_list("project", flat=True).first())
    return items[MANY_ITEMS:].exists()


def send(task: str, *arguments: int, queue: str) -> None:
    """Tell the broker of a job. The web process leaves that to a copy, so no request waits for the broker."""
    if not (_start_helper.cache_info().currsize and _start_helper()):
        _send(task, arguments, queue)
    elif len(multiprocessing.active_children()) < MOST_COPIES:
        _forks.Process(target=_send, args=(task, arguments, queue), daemon=True).start()


def _send(task: str, arguments: tuple[int, ...], queue: str) -> None:
    from evenhand import celery

    celery.send(task, *arguments, queue=queue)


@dataclass(frozen=True)
class _Content:
    pipe: Connection
    held: ExitStack

    def __iter__(self) -> Iterator[bytes]:
        """If the helper dies, this raises, so that half a download does not pass for a whole one."""
        return iter(self.pipe.recv_bytes, b"")

    def close(self) -> None:
        self.held.close()


def _relay(request: HttpRequest) -> StreamingHttpResponse | None:
    with ExitStack() as held:
        held.callback(_places.release)
        here, there = _forks.Pipe()
        held.enter_context(here)
        with there:
            environ = {name: value for name, value in request.META.items() if isinstance(value, str)}
            try:
                _forks.Process(target=_answer, args=(environ, there), daemon=True).start()
            except OSError, EOFError:
                logger.exception("The helper is out of reach, so this request is answered in the web process")
                return None
        # The helper asks for the body a part at a time, so one that it refuses is never read.
        while isinstance(said := here.recv(), int):
            here.send_bytes(request.read(said))
        status, headers = said
        response = StreamingHttpResponse(_Content(here, held.pop_all()), status=int(status[:3]))
    for name, value in headers:
        if name == "Set-Cookie":
            response.cookies.load(value)
        else:
            response[name] = value
    return response


def _answer(environ: dict[str, Any], pipe: Connection) -> None:
    from evenhand.helper import answer

    answer(environ, pipe)
