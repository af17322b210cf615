"""Log lines that say where a fault arose, and hold neither anyone's text nor a link's secret."""

import logging
import re
import traceback
from typing import Any

LINK = re.compile(r"/link/[\w-]+")


def _named(error: BaseException) -> str:
    """An exception's message often quotes the value that caused it. Those about the machine do not."""
    name = type(error).__name__
    if isinstance(error, OSError) and error.strerror:
        return f"{name}: {error.strerror}"
    if name in ("OperationalError", "ConnectionError", "ModuleNotFoundError", "ImproperlyConfigured"):
        return f"{name}: {str(error).partition(chr(10))[0]}"
    return name


class Discreet(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        record = logging.makeLogRecord({**vars(record), "exc_text": None})
        if isinstance(record.args, tuple):
            record.args = tuple(_named(arg) if isinstance(arg, BaseException) else arg for arg in record.args)
        elif record.args and "exc" in record.args:
            # Celery quotes a task's exception in its own line.
            record.args = {**record.args, "exc": "an exception"}
        return LINK.sub("/link/...", super().format(record))

    def formatException(self, ei: Any) -> str:
        errors: list[BaseException] = []
        error = ei[1]
        while error is not None and error not in errors:
            errors.append(error)
            error = error.__cause__ or error.__context__
        return "\nwhich led to\n".join(
            "".join(traceback.format_tb(each.__traceback__)) + _named(each) for each in reversed(errors)
        )
