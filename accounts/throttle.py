"""Limits on guessing. They are counted in the database, so they hold across processes and restarts."""

import ipaddress
import math
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from accounts.errors import Refused
from accounts.models import Attempt

WINDOW = timedelta(minutes=15)
# One client's limit for an account is the lowest, so that it cannot lock the account's owner out.
LIMITS = {("account", "client"): 5, ("account",): 25, ("client",): 100}


def _client(request: HttpRequest) -> str:
    # Only the last entry is the proxy's own word; the client wrote any others.
    forwarded = request.headers.get("X-Forwarded-For", "").rpartition(",")[2].strip()
    given = (settings.BEHIND_TLS and forwarded) or request.META.get("REMOTE_ADDR", "")
    try:
        address = ipaddress.IPv6Address(given)
    except ValueError:
        return given
    # One subscriber holds a whole /64.
    return str(address.ipv4_mapped or ipaddress.IPv6Network((address, 64), strict=False))


def _names(request: HttpRequest, purpose: str, email: str) -> dict[str, str]:
    """Hashed, as people type passwords into the wrong field."""
    names = {"account": email.lower(), "client": _client(request)}
    return {
        field: salted_hmac(purpose, name, algorithm="sha256").hexdigest() for field, name in names.items()
    }


def count(request: HttpRequest, purpose: str, email: str) -> None:
    """Note a try, or refuse one too many. It is noted first, so that tries made at once see each other."""
    now, names = timezone.now(), _names(request, purpose, email)
    Attempt.objects.filter(made_at__lte=now - WINDOW).delete()
    attempt = Attempt.objects.create(**names)
    for fields, limit in LIMITS.items():
        tries = Attempt.objects.filter(**{field: names[field] for field in fields}).order_by("-made_at")
        if oldest := tries[limit : limit + 1].first():
            attempt.delete()
            minutes = math.ceil((oldest.made_at + WINDOW - now) / timedelta(minutes=1))
            raise Refused(f"Too many tries. Wait {minutes} min, or ask an admin for a reset link.")


def forgive(request: HttpRequest, purpose: str, email: str) -> None:
    Attempt.objects.filter(**_names(request, purpose, email)).delete()
