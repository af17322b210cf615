# ruff: noqa: E402
from evenhand.processes import look_here_last

look_here_last()

import os
import sys
import threading
from importlib import import_module
from typing import Any

from django.core.wsgi import get_wsgi_application
from django.db import connections

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evenhand.settings")
_site = get_wsgi_application()

from evenhand.apart import ALLOWED

# A request gives the interpreter up hundreds of times. Beside a slow one, it would wait 5 ms to get it back.
sys.setswitchinterval(0.001)
_thread = threading.local()


class _Connected:
    """Granian ends a thread that is idle, and Django would leave that thread's connection open."""

    def __init__(self) -> None:
        self.database = connections["default"]

    def __del__(self) -> None:
        if self.database.connection is not None:
            self.database.connection.close()


def application(environ: dict[str, Any], start_response: Any) -> Any:
    if not hasattr(_thread, "connected"):
        _thread.connected = _Connected()
    return _site(environ | {ALLOWED: True}, start_response)


# REST framework imports these whenever it can, for features that Evenhand does not use.
unused = {"requests", "pygments", "psycopg"} - sys.modules.keys()
sys.modules.update(dict.fromkeys(unused))  # type: ignore[arg-type]
import_module("rest_framework.compat")
for name in unused:
    del sys.modules[name]
