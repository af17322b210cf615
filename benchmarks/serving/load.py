"""The callers. They use the standard library's client, which takes the least from the server's cores."""

import json
import statistics
import threading
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection
from itertools import cycle
from urllib.parse import urlsplit

from benchmarks.harness import seconds
from benchmarks.labelling.common import expect
from benchmarks.serving.servers import Site

PATH = "/api/v1/highlight/"
FLOODERS, FLOOD_LABELS = 32, 100
HUNG_UP = 0


@dataclass(frozen=True)
class Timing:
    times: list[float]
    rate: float

    def percentile(self, share: int) -> float:
        return 1000 * statistics.quantiles(self.times, n=100, method="inclusive")[share - 1]


def _connect(url: str) -> closing[HTTPConnection]:
    return closing(HTTPConnection(urlsplit(url).netloc, timeout=300))


def _headers(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}


def _post(connection: HTTPConnection, token: str, texts: Sequence[str]) -> int:
    connection.request(
        "POST", PATH, json.dumps({"texts": texts, "company": "acme"}).encode(), _headers(token)
    )
    response = connection.getresponse()
    body = json.loads(response.read())
    expect(response.status == 429 or len(body.get("results", ())) == len(texts), f"results, not {body}")
    return response.status


def send(url: str, token: str, requests: Sequence[Sequence[str]], callers: int) -> Timing:
    def call(some: Sequence[Sequence[str]]) -> list[float]:
        times = []
        with _connect(url) as connection:
            for texts in some:
                start = time.perf_counter()
                expect(_post(connection, token, texts) == 200, "no refusal")
                times.append(time.perf_counter() - start)
        return times

    call([["Ask Maria.", "Will said that Hope is bossy."]] * 3)
    start = time.perf_counter()
    with ThreadPoolExecutor(callers) as pool:
        parts = list(pool.map(call, [requests[first::callers] for first in range(callers)]))
    return Timing([each for part in parts for each in part], len(requests) / (time.perf_counter() - start))


def oversized(url: str, token: str) -> float:
    """Milliseconds until a request that announces a gigabyte is refused."""

    def announce() -> None:
        with _connect(url) as connection:
            connection.request("POST", PATH, b"{", _headers(token) | {"Content-Length": str(1 << 30)})
            expect(connection.getresponse().status == 413, "a 413")

    return 1000 * seconds(announce, 9)


def flood(site: Site, batches: Sequence[Sequence[str]]) -> tuple[Timing, float]:
    """A linguist's times while callers send batches without pause, on a token with the usual rate; and the
    share of the flood that was refused."""
    stop, times = threading.Event(), []

    def call() -> Counter[int]:
        statuses, endless = Counter[int](), cycle(batches)
        with _connect(site.url) as connection:
            while not stop.is_set():
                try:
                    statuses[_post(connection, site.usual_token, next(endless))] += 1
                except ConnectionError:
                    # The server may hang up after refusing a request whose body it has not read.
                    statuses[HUNG_UP] += 1
                    connection.close()
        return statuses

    site.desk.wait()
    with ThreadPoolExecutor(FLOODERS) as pool:
        calls = [pool.submit(call) for _ in range(FLOODERS)]
        try:
            for number in range(FLOOD_LABELS):
                times.append(seconds(lambda: site.desk.answer(number % 2)))  # noqa: B023
        finally:
            stop.set()
    statuses = sum((call.result() for call in calls), Counter[int]())
    expect(statuses[429], "a 429")
    return Timing(times, len(times) / sum(times)), statuses[429] / statuses.total()
