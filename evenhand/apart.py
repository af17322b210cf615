"""Answering a heavy request in a process of its own.

Python runs one thread at a time, so in the web process an import would slow every rater, and keep its memory.
Each such request gets a copy of `evenhand.helper`, a process that starts when it is first needed.
"""

import multiprocessing
import threading
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from typing import Any

from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.utils.deprecation import MiddlewareMixin

# By route, the method that works through a whole file or log.
HEAVY = {
    **dict.fromkeys(["upload", "add-texts", "upload-groups", "upload-predictions", "export"], "POST"),
    **dict.fromkeys(["api-imports", "api-preview", "api-import-groups", "api-prediction-tables"], "POST"),
    **dict.fromkeys(["api-export", "export-events", "check-events"], "POST"),
}
# Any more are answered in the web process, under its own limits.
AT_ONCE = 4
# `evenhand.wsgi` sets this in each request. The helper and Django's test client do not.
ALLOWED = "evenhand.apart"

_places = threading.BoundedSemaphore(AT_ONCE)
_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(["evenhand.helper"])


class ApartMiddleware(MiddlewareMixin):
    """It must come before whatever reads the body. The helper runs every middleware again."""

    def process_view(self, request: HttpRequest, *_: Any) -> HttpResponseBase | None:
        assert request.resolver_match
        method = HEAVY.get(request.resolver_match.url_name or "")
        if method is None or not request.META.get(ALLOWED):
            return None
        if (method, request.method) == ("POST", "GET"):
            # The helper can load while someone fills in the form.
            forkserver.ensure_running()
        return _relay(request) if method == request.method and _places.acquire(blocking=False) else None


@dataclass(frozen=True)
class _Content:
    pipe: Connection
    held: ExitStack

    def __iter__(self) -> Iterator[bytes]:
        """If the helper dies, this raises, so that half a download does not pass for a whole one."""
        return iter(self.pipe.recv_bytes, b"")

    def close(self) -> None:
        self.held.close()


def _relay(request: HttpRequest) -> StreamingHttpResponse:
    with ExitStack() as held:
        held.callback(_places.release)
        here, there = _forks.Pipe()
        held.enter_context(here)
        with there:
            environ = {name: value for name, value in request.META.items() if isinstance(value, str)}
            _forks.Process(target=_answer, args=(environ, there), daemon=True).start()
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
