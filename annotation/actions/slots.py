"""The statements on slots and turns that every answer runs. They are SQL for speed."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from django.db import connection

from accounts.prepared import run
from annotation.queries.plans import UNFILLED

# With this many slots free, nobody goes without because a colleague loads ahead.
PLENTY = 20


class Hold(NamedTuple):
    slot: int
    batch: int
    item: int
    rater: int
    expired: bool
    aging: bool


def holds(rater: int, now: datetime, renew_before: datetime) -> list[Hold]:
    """The rater's holds, and anyone's that have run out."""
    columns = "SELECT id, batch_id, item_id, rater_id, held_until < %s, held_until < %s FROM annotation_slot"
    # For a plain UNION, SQLite would walk every slot in order.
    sql = f"""{columns} WHERE held_until IS NOT NULL AND rater_id = %s
              UNION ALL {columns} WHERE held_until < %s AND rater_id + 0 <> %s"""
    return [Hold(*row) for row in run(sql, now, renew_before, rater, now, renew_before, now, rater)]


def fresh(batch: int, rater: int) -> list[int]:
    """The first few untouched slots past the rater's furthest item.

    Starting there stays quick when they are thousands of items ahead of the rest.
    """
    sql = f"""SELECT id FROM annotation_slot
             WHERE batch_id = %s AND {UNFILLED} AND rater_id IS NULL AND position > (
                 SELECT COALESCE(MAX(position), 0) FROM annotation_slot WHERE batch_id = %s AND rater_id = %s
             ) ORDER BY position LIMIT {PLENTY}"""
    return [slot for (slot,) in run(sql, batch, batch, rater)]


def hold(slots: Sequence[int], rater: int, now: datetime, until: datetime) -> int | None:
    """Take the first of the slots that is still free, and give its item. Of two people, one gets each.

    On PostgreSQL, those that a colleague is taking are first passed over, so that raters do not queue.
    """
    free = "id = %s AND NOT done AND (rater_id IS NULL OR held_until < %s)"
    unlocked = f"id = (SELECT id FROM annotation_slot WHERE {free} FOR UPDATE SKIP LOCKED)"
    for which in [unlocked, free] if connection.vendor == "postgresql" else [free]:
        sql = f"UPDATE annotation_slot SET rater_id = %s, held_until = %s WHERE {which} RETURNING item_id"
        for slot in slots:
            if taken := run(sql, rater, until, slot, now):
                return taken[0][0]
    return None


def fill(batch: int, item: int, rater: int, gap: int) -> bool:
    """Finish the rater's slot, if they still hold it."""
    sql = """UPDATE annotation_slot SET done = TRUE, held_until = NULL, gap = %s
             WHERE item_id = %s AND batch_id = %s AND rater_id = %s AND NOT done RETURNING id"""
    return bool(run(sql, int(gap), item, batch, rater))


def end_turn(turn: int, state: str) -> None:
    run("UPDATE annotation_turn SET state = %s WHERE id = %s RETURNING id", str(state), turn)


def tally(batch: int, rater: int, *, given: int, skipped: int) -> None:
    sql = """INSERT INTO annotation_tally (batch_id, rater_id, given, skipped) VALUES (%s, %s, %s, %s)
             ON CONFLICT (batch_id, rater_id) DO UPDATE SET
             given = annotation_tally.given + excluded.given,
             skipped = annotation_tally.skipped + excluded.skipped RETURNING id"""
    run(sql, batch, rater, given, skipped)
