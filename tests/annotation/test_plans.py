"""Busy pages use their indexes. SQLite counts its own steps, so nothing is timed."""

import itertools

from django.db import connection

from annotation.actions import queue
from annotation.actions.answering import Given, Reply
from tests.cast import signed_in

__test__ = connection.vendor == "sqlite"


def steps(work):
    work()
    counted = itertools.count()
    connection.connection.set_progress_handler(lambda: next(counted) < 0, 10)
    try:
        work()
    finally:
        connection.connection.set_progress_handler(None, 0)
    return next(counted)


def test_the_desk_and_its_pages_do_no_more_work_in_a_larger_batch(cast):
    ann, admin = signed_in(cast.ann), signed_in(cast.admin)

    def label():
        [turn] = queue.exchange(cast.project, [], wanted=1, actor=cast.ann).turns
        queue.exchange(cast.project, [Reply(turn.pk, [Given(cast.question.pk, 0)])], wanted=1, actor=cast.ann)

    def costs(size):
        gate = cast.upload_texts([f"Text {n} of {size}" for n in range(size)])
        gate.batch.priority, gate.batch.masked = size, False
        gate.batch.save()
        return {
            "label": steps(label),
            "queue": steps(lambda: ann.get("/")),
            "home": steps(lambda: admin.get("/")),
            "question": steps(lambda: admin.get(cast.question.get_absolute_url())),
            "batch": steps(lambda: admin.get(gate.get_absolute_url())),
        }

    small, large = costs(500), costs(10_000)
    # By then there are two batches, and twenty times the items.
    assert not {name: (small[name], cost) for name, cost in large.items() if cost > 3 * small[name]}
