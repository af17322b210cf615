"""Adding to the roll-ups. Served traffic is counted in memory and written about once a second."""

import logging
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from typing import Any

from django.db import DatabaseError, connection, transaction
from django.db.models import Q

from catalog.bulk import chunks
from monitoring.models import KeptText, Outcome, Policy, Scores, Tally, Watch

DELAY = 1.0
logger = logging.getLogger(__name__)
# A question's id, the week, the model, and the company or the bin.
Key = tuple[int, date, str, Any]


def week_of(moment: datetime) -> date:
    day = moment.astimezone(UTC).date()
    return day - timedelta(days=day.weekday())


def hold(questions: Iterable[int]) -> None:
    """Take these questions' locks until the transaction ends, always in the same order."""
    ids = sorted(set(questions))
    watches = Watch.objects.select_for_update().filter(pk__in=ids).order_by("pk").values_list("pk")
    if len(watches.all()) < len(ids):
        Watch.objects.bulk_create([Watch(question_id=pk) for pk in ids], ignore_conflicts=True)
        len(watches.all())


@dataclass
class Counts:
    tallies: dict[Key, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    scores: dict[Key, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    samples: list[KeptText] = field(default_factory=list)

    def absorb(self, other: Counts) -> None:
        for mine, theirs in ((self.tallies, other.tallies), (self.scores, other.scores)):
            for key, counts in theirs.items():
                mine[key].update(counts)
        self.samples += other.samples

    @transaction.atomic
    def save(self) -> None:
        hold(key[0] for key in self.tallies)
        _add(Tally, "company", ["sentences", "flagged", *Outcome.values], self.tallies)
        _add(Scores, "bin", ["sentences"], self.scores)
        for question, week in {key[:2] for key, counts in self.tallies.items() if counts["sentences"]}:
            later = Q(unchecked_from=None) | Q(unchecked_from__gt=week)
            Watch.objects.filter(later, pk=question).update(unchecked_from=week)
        if self.samples:
            # An admin may have opted out in the moment since these were drawn.
            sampling = Policy.objects.filter(sample_percent__gt=0).values_list(
                "project__questions", flat=True
            )
            allowed = set(sampling)
            kept = [sample for sample in self.samples if sample.question_id in allowed]
            KeptText.objects.bulk_create(kept, ignore_conflicts=True)


def _add(table: Any, last: str, columns: list[str], additions: dict[Key, Counter[str]]) -> None:
    names = ["question_id", "week", "model", last]
    for keys in chunks(additions):
        wanted = {f"{name}__in": set(part) for name, part in zip(names, zip(*keys, strict=True), strict=True)}
        stored = {row[:4]: row[4:] for row in table.objects.filter(**wanted).values_list(*names, *columns)}
        rows = []
        for key in keys:
            before = dict(zip(columns, stored.get(key, [0] * len(columns)), strict=True))
            after = {column: count + additions[key][column] for column, count in before.items()}
            rows.append(table(**dict(zip(names, key, strict=True)), **after))
        table.objects.bulk_create(rows, update_conflicts=True, unique_fields=names, update_fields=columns)


_lock = threading.Lock()
_waiting: list[Counts] = []


def save_soon(counts: Counts) -> None:
    if connection.in_atomic_block:
        # The writer's own connection could not see what this transaction has made.
        counts.save()
        return
    with _lock:
        if not _waiting:
            timer = threading.Timer(DELAY, _flush)
            # Python waits for a thread that is no daemon, so a clean stop loses no count.
            timer.daemon = False
            timer.start()
            _waiting.append(Counts())
        _waiting[0].absorb(counts)


def _flush() -> None:
    with _lock:
        counts = _waiting.pop()
    try:
        counts.save()
    except DatabaseError as error:
        # A database's own message can quote a row.
        logger.warning("Usage counts could not be saved (%s).", type(error).__name__)
        if threading.main_thread().is_alive():
            save_soon(counts)
    finally:
        connection.close()
