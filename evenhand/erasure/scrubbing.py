"""A database keeps old copies of a row in its files until their space is used again. This rewrites them."""

import time

from django.db import OperationalError, connection
from django.db.backends.utils import CursorWrapper

from accounts.errors import Refused
from annotation.models import Label, Masking, Note, Probe
from audits.models import Audit, Comment, Suite, Template
from catalog.models import Extraction, Guideline, Item, Recording, Row
from jobs.models import Job
from jobs.run import Run
from monitoring.models import KeptText
from recordings import files
from recordings.models import Arrival, Assessment
from retraining import encodings

BLANKED = (
    *(Item, Label, Probe, Masking, Note, Guideline, Row, Suite, Template, Audit, Comment, KeptText, Job),
    *(Recording, Extraction, Arrival, Assessment),
)
BUSY = "Something, perhaps a backup, is reading the database. Run this job again once that is done."
PATIENCE_SECONDS = 600
_STILL_NEEDED = """
    SELECT pg_snapshot_xmin(pg_current_snapshot()) <= %(now)s::xid8 OR EXISTS (
        SELECT FROM pg_stat_activity
        WHERE datname = current_database() AND age(backend_xmin) >= age(%(now)s::xid8::xid)
    )
"""


def _outwait_older_transactions(cursor: CursorWrapper) -> None:
    """PostgreSQL copies old rows into the new file while an earlier transaction is open, in any database."""
    cursor.execute("SELECT pg_current_xact_id()::text")
    now = {"now": cursor.fetchone()[0]}
    for _ in range(PATIENCE_SECONDS):
        cursor.execute(_STILL_NEEDED, now)
        if not cursor.fetchone()[0]:
            return
        time.sleep(1)
    raise Refused(BUSY)


def scrub(run: Run, interrupted: bool) -> None:
    files.delete_doomed()
    run.report(0.1, "Rewriting the database's files. Writes wait meanwhile.")
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            if cursor.fetchone()[0]:
                raise Refused(BUSY)
        else:
            _outwait_older_transactions(cursor)
            # Everyone else would queue behind a lock that waits.
            cursor.execute("SET lock_timeout = '5s'")
            try:
                for model in BLANKED:
                    # The planner's statistics hold samples of each column.
                    cursor.execute(
                        f"VACUUM (FULL, ANALYZE) {connection.ops.quote_name(model._meta.db_table)}"
                    )
            except OperationalError as error:
                raise Refused(f"{BUSY} PostgreSQL says: {error}") from None
            finally:
                cursor.execute("RESET lock_timeout")
    if interrupted:
        # A training run may have stored the texts' vectors again before it was stopped.
        encodings.cache_file().unlink(missing_ok=True)
    with run.finishing():
        pass
