"""Signs of life from the workers and the scheduler, kept in the database for any machine to read."""

import logging
import socket
import threading
import time
from collections.abc import Collection
from datetime import timedelta

from django.conf import settings
from django.db import Error, close_old_connections
from django.utils import timezone

from jobs.models import Pulse, Queue

logger = logging.getLogger(__name__)

# A sweep goes from the scheduler through the broker to a worker, so it also shows a broker that is down.
PARTS = (*Queue.values, "scheduler", "sweeps")


def beat(part: str) -> None:
    pulse = Pulse(part=part, host=socket.gethostname(), seen_at=timezone.now())
    Pulse.objects.bulk_create(
        [pulse], update_conflicts=True, unique_fields=["part", "host"], update_fields=["seen_at"]
    )


def keep_beating(parts: Collection[str]) -> None:
    """Beat for as long as this process lives, however busy its jobs keep it."""

    def loop() -> None:
        while True:
            try:
                close_old_connections()
                for part in parts:
                    beat(part)
            except Error:
                logger.warning("Cannot reach the database to record a sign of life.")
            time.sleep(settings.JOB_LOST_AFTER / 4)

    threading.Thread(target=loop, daemon=True).start()


def alive(host: str = "") -> dict[str, bool]:
    """Whether each part has been heard from lately: on `host`, or on any machine."""
    recent = Pulse.objects.filter(seen_at__gt=timezone.now() - timedelta(seconds=settings.JOB_LOST_AFTER))
    try:
        heard = {"database", *(recent.filter(host=host) if host else recent).values_list("part", flat=True)}
    except Error:
        heard = set()
    return {part: part in heard for part in ("database", *PARTS)}


def sweep() -> None:
    """Forget machines that have gone. Each new container has a new name."""
    if (old := Pulse.objects.filter(seen_at__lt=timezone.now() - timedelta(days=1))).exists():
        old.delete()
