"""`evenhand serve` with three live starter models, and the peer behind the same web server."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import granian

from benchmarks.harness import tell
from benchmarks.labelling import common
from benchmarks.labelling.ours import ROOT, Desk
from benchmarks.language import models, presidio

# A bare WSGI function: the peer is spared tokens, limits, counts, feedback ids and driving words.
APPLICATION = """
from engine.sentences import split

def application(environ, start_response):
    body = environ["wsgi.input"].read()
    texts = json.loads(body)["texts"] if body else []
    places = [(row, *span) for row, text in enumerate(texts) for span in split(text)]
    results = [{"highlights": []} for _ in texts]
    if places:
        for (row, start, end), scores in zip(places, score([texts[row][a:b] for row, a, b in places])):
            results[row]["highlights"].append({"start": start, "end": end, "scores": scores.tolist()})
    start_response("200 OK", [("Content-Type", "application/json")])
    return [json.dumps({"results": results}).encode()]
"""


@dataclass(frozen=True)
class Site:
    """`token` has no rate to speak of, and `usual_token` has the default."""

    url: str
    token: str
    usual_token: str
    desk: Desk


@contextmanager
def ours(folder: Path) -> Iterator[Site]:
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("DATABASE_", "CELERY_"))
    } | {
        "EVENHAND_DATA_DIR": str(folder / "workspace"),
        "DJANGO_SETTINGS_MODULE": "evenhand.settings",
        "PYTHONPATH": str(ROOT),
    }
    tell("Timing Evenhand")
    with common.serving([sys.executable, ROOT / "manage.py", "serve"], environment, folder, "/healthz") as (
        url,
        _,
    ):
        command = [sys.executable, "-m", "benchmarks.serving.workspace"]
        made = json.loads(subprocess.check_output(command, env=environment))
        with common.client(url) as linguist:
            linguist.cookies.update(made["cookies"])
            yield Site(url, made["token"], made["usual_token"], Desk(linguist, *made["desk"]))


@contextmanager
def peer(folder: Path) -> Iterator[str]:
    python = presidio.with_transformers()
    scoring = models.PROGRAM.partition("texts = json.load")[0]
    (folder / "peer.py").write_text(
        scoring.replace("sys.argv[1]", repr(str(presidio.spacy_pipeline()))) + APPLICATION
    )
    # The very files of our own server.
    (folder / "granian").symlink_to(Path(granian.__file__).parent)
    options = ["--interface", "wsgi", "--blocking-threads", "32", "--no-ws", "--workers-kill-timeout", "3"]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(folder), str(ROOT)])}
    tell("Timing Presidio with sentence-transformers")
    with common.serving(
        [python, "-m", "granian", *options, "peer:application"], environment, folder, "/"
    ) as (url, _):
        yield url
