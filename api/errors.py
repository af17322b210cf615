"""Every error has one shape: {"error": {"code", "message", "fields"}}."""

import logging
import traceback
from collections.abc import Iterator
from typing import Any

from django.core import exceptions as django
from django.http import Http404
from rest_framework import exceptions, serializers
from rest_framework.response import Response
from rest_framework.views import exception_handler

from accounts.errors import Refused, is_outage
from catalog.highlights import Unavailable
from engine.errors import BadInput

logger = logging.getLogger(__name__)
CODES = {
    400: "bad_input",
    401: "not_authenticated",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    406: "not_acceptable",
    409: "refused",
    411: "length_required",
    413: "too_large",
    415: "unsupported_media_type",
    429: "too_many_requests",
    500: "server_error",
    503: "unavailable",
}
# The first that fits decides.
_STATUSES: list[tuple[type[Exception], int]] = [
    (Unavailable, 503),
    (Refused, 409),
    (BadInput, 400),
    (django.PermissionDenied, 403),
    (django.RequestDataTooBig, 413),
    (django.SuspiciousOperation, 400),
]
_MOST_FIELDS = 20
_WAYS = {
    "application/json": "as JSON, with Content-Type: application/json (curl --json)",
    "multipart/form-data": "as multipart/form-data (curl -F)",
}


class Problem(serializers.Serializer):
    code = serializers.ChoiceField(list(CODES.values()))
    message = serializers.CharField()
    fields = serializers.DictField(
        child=serializers.CharField(),
        help_text="What is wrong with each field, by a path such as events.3.id.",
    )


class Error(serializers.Serializer):
    error = Problem()


def body(status: int, message: str, fields: dict[str, str] | None = None) -> dict[str, Any]:
    return {"error": {"code": CODES[status], "message": message, "fields": fields or {}}}


def respond(error: Exception, context: dict[str, Any]) -> Response:
    if status := next((status for kind, status in _STATUSES if isinstance(error, kind)), None):
        return Response(body(status, str(error)), status)
    if isinstance(error, Http404):
        return Response(body(404, "This project has nothing at that address."), 404)
    response = exception_handler(error, context)
    if response is None:
        # An exception's message can quote the text that was being served, so only its place is logged.
        where = "".join(traceback.format_tb(error.__traceback__))
        logger.error("An API request failed with %s:\n%s", type(error).__name__, where)
        if is_outage(error):
            return Response(body(503, "The database or storage is out of reach, or the disk is full."), 503)
        return Response(body(500, "Evenhand failed. The server's log says where."), 500)
    if isinstance(error, exceptions.ValidationError):
        fields = dict(list(_flattened(error.detail, ()))[:_MOST_FIELDS])
        message = " ".join(f"{path}: {why}" if path else why for path, why in list(fields.items())[:3])
        response.data = body(400, message, {path: why for path, why in fields.items() if path})
    elif isinstance(error, exceptions.NotAuthenticated):
        response.data = body(401, "Send a token in the header Authorization: Bearer TOKEN.")
    elif isinstance(error, exceptions.UnsupportedMediaType):
        ways = (_WAYS[parser.media_type] for parser in context["view"].parser_classes)
        response.data = body(415, f"Send the body {', or '.join(ways)}.")
    elif isinstance(error, exceptions.MethodNotAllowed):
        allowed = [name for name in context["view"].allowed_methods if name not in ("HEAD", "OPTIONS")]
        response.data = body(405, f"This address takes {' or '.join(allowed)}.")
    else:
        response.data = body(response.status_code, str(response.data["detail"]))
    return response


def _flattened(detail: Any, path: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    if isinstance(detail, str):
        yield ".".join(path), str(detail)
    elif isinstance(detail, dict):
        for key, inner in detail.items():
            yield from _flattened(inner, path if key == "non_field_errors" else (*path, str(key)))
    else:
        for index, inner in enumerate(detail):
            yield from _flattened(inner, path if isinstance(inner, str) else (*path, str(index)))
