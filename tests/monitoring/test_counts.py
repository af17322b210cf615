import threading
from concurrent.futures import ThreadPoolExecutor

from django.db import connection

from monitoring import counts
from monitoring.models import Tally
from tests.cast import Cast
from tests.production import Caller, go_live


def test_callers_at_once_lose_no_count_and_count_one_feedback_once(transactional_db, monkeypatch):
    monkeypatch.setattr(counts, "DELAY", 0.02)
    go_live(cast := Cast(), masks=False)
    callers = [Caller(cast) for _ in range(4)]
    (flag,) = callers[0].flags("Such a bossy person.")

    def call(api):
        repeated = api.post("feedback", id=flag["id"], outcome="accepted").json()["repeated"]
        for _ in range(10):
            api.flags("Such a bossy person. They fixed the build.")
        connection.close()
        return repeated

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(call, callers)) == [False, True, True, True]
    # As Python does when it stops.
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer) and not thread.daemon:
            thread.join()
    assert Tally.objects.values_list("sentences", "flagged", "accepted").get() == (81, 41, 1)
