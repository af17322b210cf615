"""Letting raters work on through a long write. SQLite has one write lock, and an import is one transaction.

Before it, each rater at work is handed enough texts. During it, their answers are kept on disk. After it, or
at the next sweep if its process died, those are saved as any others.
PostgreSQL has no such lock. There the write is only slowed, the more so the more raters are at work.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.errors import Refused
from annotation import kept
from annotation.actions import queue
from annotation.actions.dealing import HOLD, RENEW_AFTER
from annotation.models import Rater, Slot
from annotation.queries.work import waiting_for
from catalog.bulk import paced

# Fewer rows than this are written before a rater would notice.
FEWEST_ROWS = 500
# What a small machine writes, besides its other work, while a quick rater answers once.
ROWS_AN_ANSWER = 3_000
FEWEST_TEXTS, MOST_TEXTS = 8, 200
# Answers go on arriving while the kept ones are saved.
PASSES = 3
# With this many raters at work, a write to PostgreSQL goes at half speed.
A_CROWD = 50


@contextmanager
def making_way(rows: int) -> Iterator[None]:
    """Put this round a transaction that writes about that many rows. It cannot be nested."""
    if connection.in_atomic_block or rows < FEWEST_ROWS:
        yield
        return
    if connection.vendor == "postgresql":
        with paced(min(1, _at_work().count() / A_CROWD)):
            yield
        return
    with kept.announced():
        _stock(min(FEWEST_TEXTS + rows // ROWS_AN_ANSWER, MOST_TEXTS))
        # Outside the line, a busy desk in this process could overtake it for good.
        with queue.line:
            yield
        for _ in range(PASSES):
            _save_kept()


def long_write[**Arguments, Result](
    rows: Callable[[Any], int],
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """`transaction.atomic` for an action that may be long. `rows` takes its first argument."""

    def decorate(action: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        @wraps(action)
        def act(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
            with making_way(rows(args[0])), transaction.atomic():
                return action(*args, **kwargs)

        return act

    return decorate


def _at_work() -> QuerySet[Rater]:
    lately = Slot.objects.filter(held_until__gt=timezone.now() + HOLD - RENEW_AFTER)
    return Rater.objects.filter(pk__in=lately.values("rater"))


def _stock(texts: int) -> None:
    raters = _at_work().select_related("project", "user")
    for rater in raters:
        assert rater.user
        # Near a batch's end, nobody takes more than their share.
        share = waiting_for(rater.user, rater.project) // (2 * len(raters))
        with suppress(Refused, PermissionDenied):
            queue.write(rater.project, [], wanted=min(texts, share), actor=rater.user)


def _save_kept() -> None:
    waiting = kept.waiting()
    for rater in Rater.objects.filter(pk__in=waiting).select_related("project", "user"):
        assert rater.user
        try:
            queue.write(rater.project, [], wanted=0, actor=rater.user)
        except (Refused, PermissionDenied) as refusal:
            with transaction.atomic():
                queue.report_unsaved(rater, str(refusal))
            kept.discard(rater.pk, waiting[rater.pk])


def sweep() -> None:
    if not kept.is_announced():
        _save_kept()
