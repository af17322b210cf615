"""Answers for a request that is too large, and for a database or disk that is failing."""

import sys
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.views import defaults

from accounts.errors import is_outage
from engine.formats import MAX_BYTES

# For the form's other fields, beside its file.
SLACK = 1 << 20


def _problem(status: int, heading: str, advice: str) -> HttpResponse:
    """Made without the request, whose user would have to be read from the database."""
    return HttpResponse(render_to_string("refusal.html", {"title": heading, "advice": advice}), status=status)


class SizeMiddleware(MiddlewareMixin):
    """Refuse from the headers. The CSRF check would first spool any upload to disk, even a stranger's.

    A view that takes larger files says so in its `most_bytes`. The API answers for itself, in JSON.
    """

    def process_view(self, request: HttpRequest, view: Callable[..., Any], *_: Any) -> HttpResponse | None:
        length = request.META.get("CONTENT_LENGTH") or ""
        if not length.isdecimal() or getattr(view, "csrf_exempt", False):
            return None
        if request.content_type == "multipart/form-data":
            most, kind, slack = getattr(view, "most_bytes", MAX_BYTES), "file", SLACK
        else:
            most, kind, slack = settings.DATA_UPLOAD_MAX_MEMORY_SIZE, "request", 0
        if int(length) <= most + slack:
            return None
        advice = f"The {kind} is larger than the limit of {most / 2**20:g} MB. Split it, and send each part."
        return _problem(413, "That is too large", advice)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's `handler500`. Unlike a middleware, it also hears of a failure in reading the session."""
    if not is_outage(sys.exception()):
        return defaults.server_error(request)
    return _problem(
        503,
        "Evenhand cannot save just now",
        "Its database or storage is out of reach, or its disk is full. Earlier work is safe. Tell whoever "
        "runs Evenhand, and try again once that is mended.",
    )
