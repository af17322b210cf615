"""The statements on slots that every answer runs.

They are SQL because the ORM takes ten times as long to build one as the database takes to run it.
"""

from datetime import datetime
from typing import Any, NamedTuple

from django.db import connection

# With this many slots free, nobody goes without because a colleague loads ahead.
PLENTY = 20


class Hold(NamedTuple):
    slot: int
    batch: int
    item: int
    rater: int
    expired: bool
    aging: bool


def _values(values: tuple[Any, ...]) -> list[Any]:
    return [connection.ops.adapt_datetimefield_value(v) if isinstance(v, datetime) else v for v in values]


def _rows(sql: str, *values: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, _values(values))
        return cursor.fetchall()


def _changed(sql: str, *values: Any) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(sql, _values(values))
        return cursor.rowcount > 0


def holds(rater: int, now: datetime, renew_before: datetime) -> list[Hold]:
    """The rater's holds, and anyone's that have run out."""
    columns = "SELECT id, batch_id, item_id, rater_id, held_until < %s, held_until < %s FROM annotation_slot"
    sql = f"""{columns} WHERE held_until IS NOT NULL AND rater_id = %s
              UNION {columns} WHERE held_until < %s"""
    return [Hold(*row) for row in _rows(sql, now, renew_before, rater, now, renew_before, now)]


def fresh(batch: int, rater: int) -> list[tuple[int, int]]:
    """The id and item of the first few untouched slots past the rater's furthest item.

    Starting there stays quick when they are thousands of items ahead of the rest.
    """
    sql = """SELECT id, item_id FROM annotation_slot
             WHERE batch_id = %s AND NOT done AND rater_id IS NULL AND position > (
                 SELECT COALESCE(MAX(position), 0) FROM annotation_slot WHERE batch_id = %s AND rater_id = %s
             ) ORDER BY position LIMIT %s"""
    return _rows(sql, batch, batch, rater, PLENTY)


def hold(slot: int, rater: int, now: datetime, until: datetime) -> bool:
    """Take a slot if it is still free. Of two people who try at once, one succeeds."""
    sql = """UPDATE annotation_slot SET rater_id = %s, held_until = %s
             WHERE id = %s AND NOT done AND (rater_id IS NULL OR held_until < %s)"""
    return _changed(sql, rater, until, slot, now)


def fill(batch: int, item: int, rater: int, gap: int) -> bool:
    """Finish the rater's slot, if they still hold it."""
    sql = """UPDATE annotation_slot SET done = TRUE, held_until = NULL, gap = %s
             WHERE item_id = %s AND batch_id = %s AND rater_id = %s AND NOT done"""
    return _changed(sql, int(gap), item, batch, rater)


def tally(batch: int, rater: int, *, given: int, skipped: int) -> None:
    sql = """INSERT INTO annotation_tally (batch_id, rater_id, given, skipped) VALUES (%s, %s, %s, %s)
             ON CONFLICT (batch_id, rater_id) DO UPDATE SET
             given = annotation_tally.given + excluded.given,
             skipped = annotation_tally.skipped + excluded.skipped"""
    _changed(sql, batch, rater, given, skipped)
