import socket
import threading
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from engine.errors import BadInput
from engine.outside import calls
from engine.outside.calls import Caller, check_address
from engine.outside.endpoint import ask
from engine.outside.resuming import Resuming
from engine.outside.scores import ModelFailed
from tests.endpoint import serving


@pytest.fixture
def server():
    with serving(lambda text: len(text) / 10) as server:
        yield server


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    monkeypatch.setattr(calls.time, "sleep", (waits := []).append)
    return waits


def scores(server, texts=("a", "bb"), **options):
    with Caller(f"{server.url}?key=hush", allowed=[server.host], secret="hush", **options) as caller:
        return [row[1] for row in ask(caller, texts, batch=2)]


def test_texts_go_in_batches_with_the_token(server):
    assert scores(server, ["a", "bb", "ccc"]) == [0.1, 0.2, 0.3]
    assert server.requests == [
        ("/score?key=hush", "Bearer hush", {"texts": texts}) for texts in (["a", "bb"], ["ccc"])
    ]


def test_a_password_in_the_address_does_not_displace_the_token(server):
    with pytest.raises(BadInput, match="Only one"):
        Caller(server.url.replace("//", "//me:word@"), allowed=None, secret="hush")


def test_a_socks_proxy_that_is_down_is_a_failure_like_any_other(monkeypatch, waits):
    with socket.socket() as proxy:
        proxy.bind(("127.0.0.1", 0))
        monkeypatch.setenv("https_proxy", f"socks5://127.0.0.1:{proxy.getsockname()[1]}")
        with Caller("https://model.invalid/", allowed=None) as caller, pytest.raises(ModelFailed):
            caller.post({})


def test_retries_back_off_and_obey_retry_after(server, waits):
    later = format_datetime(datetime.now(UTC) + timedelta(seconds=100))
    server.faults = [(503, {}, b""), (500, {}, b""), *((429, {"Retry-After": at}, b"") for at in (7, later))]
    assert scores(server) == [0.1, 0.2]
    assert waits[:3] == [0.5, 1, 7] and 60 < waits[3] <= 100


def test_a_reply_that_never_comes_times_out(server):
    over = threading.Event()
    server.faults = [lambda: over.wait() and None] * calls.ATTEMPTS
    with pytest.raises(ModelFailed, match="timed out"):
        scores(server, timeout=0.02)
    over.set()


@pytest.mark.parametrize(
    ("fault", "cause", "tries"),
    [
        ((200, {}, {"scores": [0.5]}), "1 scores for 2 texts", 1),
        ((200, {}, {"scores": [0.5, None]}), "is null", 1),
        ((200, {}, {"scores": [0.5, "hush"]}), "is text", 1),
        ((200, {}, {"scores": [0.5, 7]}), "is 7", 1),
        ((200, {}, b'{"scores": [0.5, NaN]}'), "is nan", 1),
        ((200, {}, {"error": "hush"}), 'no "scores"', 1),
        ((200, {}, b"<html>hush"), "not JSON", 1),
        ((200, {"Content-Length": 99}, b'{"scores'), "broke off", 5),
        ((307, {"Location": "/elsewhere"}, b""), "Redirects are never followed", 1),
        ((401, {}, b"hush"), "Check the token", 1),
        ((500, {}, b"hush"), "HTTP 500", 5),
        ((429, {"Retry-After": 3600}, b""), "wait of 3,600", 1),
    ],
)
def test_a_bad_reply_fails_with_its_cause_and_no_secret(server, fault, cause, tries):
    server.faults = [fault] * 5
    with pytest.raises(ModelFailed, match=cause) as failure:
        scores(server)
    assert "hush" not in str(failure.value) and len(server.requests) == tries


def test_only_allowed_hosts_pass(server):
    check_address(server.url, ["127.0.0.1"])
    for allowed in ([], ["localhost"], [f"{server.host}0"]):
        with pytest.raises(BadInput, match="EVENHAND_MODEL_HOSTS"):
            check_address(server.url, allowed)
    with pytest.raises(BadInput, match="not a web address"):
        check_address(server.host, None)


@pytest.mark.parametrize(("now", "asked_again"), [(0.2, 2 + 2), (0.9, 2 + 6)])
def test_a_rerun_resumes_unless_the_model_has_changed(tmp_path, now, asked_again):
    def failing(texts):
        if "e" in texts:
            raise ModelFailed
        return [[0.8, 0.2]] * len(texts)

    def mended(texts):
        asked.extend(texts)
        return [[1 - now, now]] * len(texts)

    asked = []
    with pytest.raises(ModelFailed), Resuming(failing, tmp_path, "run", batch=2) as scorer:
        scorer("abcdef")
    with Resuming(mended, tmp_path, "run", batch=2) as scorer:
        assert {row[1] for row in scorer("abcdef")} == {now}
    assert len(asked) == asked_again and not list(tmp_path.glob("*.jsonl"))


def test_two_audits_at_once_never_share_scores(tmp_path):
    def by_b(texts):
        return [[0, float(text == "b")] for text in texts]

    with Resuming(lambda texts: [[0, 0]] * len(texts), tmp_path, "run", batch=1) as first:
        first("abcdef")
        with Resuming(by_b, tmp_path, "run", batch=1) as second:
            assert second("abcdef") == by_b("abcdef")
