"""The process that `evenhand.apart` copies for each heavy request. It loads ahead what all of them need."""

import gc
import io
import os
from contextlib import closing, suppress
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection

# Below raters, and above jobs: someone is waiting for it.
os.nice(10)
application = get_wsgi_application()
import_module(settings.ROOT_URLCONF)
import_module("evenhand.celery")
# A copy answers one request, so it must take no more than that of a token's allowance.
settings.API_ALLOWANCE_SHARE = 0
gc.freeze()


class Body(io.RawIOBase):
    """The request's body, read from the web process."""

    def __init__(self, pipe: Connection) -> None:
        self.pipe = pipe

    def read(self, size: int = -1) -> bytes:
        self.pipe.send(size)
        return self.pipe.recv_bytes()


def answer(environ: dict[str, Any], pipe: Connection) -> None:

    def start_response(*status_and_headers: Any) -> Any:
        pipe.send(status_and_headers)

    response = application(environ | {"wsgi.input": Body(pipe)}, start_response)
    # Someone may give a download up halfway.
    with closing(response), suppress(ConnectionError):
        for chunk in filter(None, response):
            pipe.send_bytes(chunk)
        pipe.send_bytes(b"")
    connection.close()
