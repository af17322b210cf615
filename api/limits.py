"""How much a caller may ask for: bytes in a request, requests a minute, and requests at once."""

import threading
import time
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db import transaction
from rest_framework.exceptions import APIException, Throttled
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from accounts.locks import locked
from api.models import Token

MOST_BYTES = 2 << 20


class TooLarge(APIException):
    status_code, default_code = 413, "too_large"


class LengthRequired(APIException):
    status_code, default_code = 411, "length_required"
    default_detail = "Send the body with a Content-Length header, and not in chunks."


def check_size(request: Request, most: int) -> None:
    """From the headers alone: nothing of an oversized body is read."""
    length = request.META.get("CONTENT_LENGTH") or ""
    if not length and "HTTP_TRANSFER_ENCODING" in request.META:
        raise LengthRequired
    if length.isdecimal() and int(length) > most:
        raise TooLarge(f"A request can be at most {most >> 20} MB. Send it in parts.")


@dataclass
class Allowance:
    """This process's part of a token's requests for one minute."""

    minute: int
    left: int = 0
    last: bool = False


class TokenRate(BaseThrottle):
    """The database holds each token's count, so the limit is one limit across processes and machines."""

    allowances: dict[str, Allowance] = {}
    lock = threading.Lock()

    def allow_request(self, request: Request, view: Any) -> bool:
        token, minute = request.auth, int(time.time() // 60)
        if token is None:
            return True
        with self.lock:
            held = self.allowances.get(token.secret_hash)
            if held is None or held.minute != minute:
                held = self.allowances[token.secret_hash] = Allowance(minute)
            if not held.left and not held.last:
                held.left = _draw(token, minute)
                held.last = not held.left
            held.left -= not held.last
            return not held.last

    def wait(self) -> float:
        return 60 - time.time() % 60


@transaction.atomic
def _draw(token: Token, minute: int) -> int:
    token = locked(token)
    # A process whose clock is behind draws on the later minute, and does not start the count again.
    if minute > token.minute:
        token.minute, token.spent = minute, 0
    part = min(max(1, int(token.per_minute * settings.API_ALLOWANCE_SHARE)), token.per_minute - token.spent)
    token.spent += part
    token.save(update_fields=["minute", "spent"])
    return part


# Keeps some of a process's threads free for pages. Nothing waits for a seat, since that would hold a thread.
seats = threading.BoundedSemaphore(settings.API_AT_ONCE)


def take_seat() -> None:
    if not seats.acquire(blocking=False):
        raise Throttled(1, "The server is busy. Send fewer requests at once.")
