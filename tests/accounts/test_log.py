import csv
import hashlib
import io
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from accounts import chain
from accounts.actions.projects import create_project
from accounts.events import record
from accounts.models import Chain, Event
from engine.formats.formulas import as_typed
from tests.cast import Cast, signed_in

raw = Event._base_manager


@pytest.fixture
def log(cast):
    record(cast.manager, "test.noted", cast.project, "=SUM(A1) for Zoë")
    record(cast.admin, "test.noted", cast.project, "Last of all")
    chain.sweep()
    assert chain.check_chains() == chain.Checked(Event.objects.count(), [])
    return raw.filter(project=cast.project).order_by("position")


def rewrite(event):
    event.summary = "Nothing happened."
    raw.filter(pk=event.pk).update(summary=event.summary, sha256=chain.fingerprint(event))


@pytest.mark.parametrize(
    ("alter", "found"),
    [
        (lambda log: log.filter(position=2).update(summary="Nothing happened."), "has been changed"),
        (lambda log: log.filter(position=2).update(actor=None), "has been changed"),
        (lambda log: rewrite(log[1]), "breaks at"),
        (lambda log: log.filter(position=1).delete(), "missing before"),
        (lambda log: log.filter(position=log.count()).delete(), "missing from the end"),
        (lambda log: log.delete(), "missing from the end"),
        (lambda log: Chain.objects.update(head="0"), "breaks at"),
    ],
)
def test_an_altered_log_is_found(cast, log, alter, found):
    alter(log)
    chain.sweep()
    assert found in " ".join(chain.check_chains().problems)
    assert found in signed_in(cast.reviewer).post(f"/projects/{cast.project.pk}/log/check/", follow=True).text


def test_writers_at_once_make_one_unbroken_chain_and_an_open_transaction_holds_none_up(transactional_db):
    cast, recorded, others_done = Cast(), threading.Event(), threading.Event()
    before = Event.objects.count()

    def write(number):
        with transaction.atomic():
            record(cast.admin, "test.noted", cast.project, str(number))
            transaction.set_rollback(number % 10 == 0)
        assert chain.check_chains().ok
        connection.close()

    def write_slowly():
        with transaction.atomic():
            record(cast.admin, "test.noted", cast.project, "slow")
            recorded.set()
            # SQLite has one writer at a time, whatever the log does.
            assert connection.vendor == "sqlite" or others_done.wait(30)
        connection.close()

    with ThreadPoolExecutor(7) as pool:
        slow = pool.submit(write_slowly)
        recorded.wait()
        list(pool.map(write, range(40)))
        others_done.set()
        slow.result()
    assert chain.check_chains() == chain.Checked(before + 37, [])
    assert Chain.objects.get().length == before + 37


def test_the_log_is_searched_by_words_person_action_and_day(cast, log):
    create_project("Zoë elsewhere", actor=cast.admin)

    def found(**query):
        page = signed_in(cast.reviewer).get(f"/projects/{cast.project.pk}/log/", query).context["page"]
        return [event.summary[:4] for event in page]

    assert found(words="zoë") == found(words="manager sum") == found(actor=cast.manager.pk) == ["=SUM"]
    assert found(action="test.noted", since="2001-01-01") == ["Last", "=SUM"]
    assert found(until="2001-01-01") == found(since="soon") == found(words="%") == []


def test_an_export_is_safe_in_a_spreadsheet_and_can_be_checked_without_evenhand(cast, log):
    response = signed_in(cast.reviewer).post(f"/projects/{cast.project.pk}/log/export/", {"format": "csv"})
    rows = list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))
    assert [row["summary"] for row in rows[-3:]] == [
        "'=SUM(A1) for Zoë",
        "Last of all",
        "Exported the event log.",
    ]
    head = ""
    for row in rows:
        covered = ["action", "actor_id", "project_id", "subject", "summary", "time", "url"]
        own = hashlib.sha256(json.dumps({name: as_typed(row[name]) for name in covered}).encode()).hexdigest()
        head = hashlib.sha256((head + own).encode()).hexdigest()
    assert head == rows[-1]["chain_hash"] == Chain.objects.get(log=cast.project.pk).head
