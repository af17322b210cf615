"""People at work on a running site, over HTTP, and what they were told had been saved."""

import os
import signal
import threading
from collections import Counter
from contextlib import contextmanager, suppress

import requests
from django.db import transaction
from django.db.models import F

from accounts.models import Event
from annotation.models import Gate, Label, Turn
from catalog import predict
from catalog.models import Dataset, Item, ModelVersion
from catalog.queries import live_version
from evenhand.backups.writing import snapshot
from evenhand.verifying import verify
from jobs.models import ACTIVE, Job
from tests.cast import PASSWORD, csv_file
from tests.server import children, wait_for

RESULTS = {
    "freeze:": Dataset.objects.filter(kind="training"),
    "train:": ModelVersion.objects.exclude(dataset=None),
}
LOGGED = {"audit:": "model.audited", "score:": "model.scored"}


class Browser(requests.Session):
    def __init__(self, site, email):
        super().__init__()
        self.site = site
        self.get(f"{site.url}/login/")
        assert self.send_to("/login/", data={"username": email, "password": PASSWORD}).status_code == 302

    def send_to(self, path, **options):
        headers = {"X-CSRFToken": self.cookies["csrftoken"], "Connection": "close"}
        return self.post(self.site.url + path, headers=headers, allow_redirects=False, timeout=90, **options)


class Team:
    def __init__(self, site, cast):
        self.site, self.cast = site, cast
        self.admin, self.raters = (
            Browser(site, cast.admin.email),
            [Browser(site, user.email) for user in (cast.ann, cast.ben)],
        )
        self.question = cast.ask("Tone")
        self.acknowledged, self.failures = {}, Counter()
        # By name: each file's rows, and whether its import was acknowledged.
        self.imports = {}

    def kill(self, part):
        """kill -9 one of the site's processes. The web server answers from a child, so its group goes too."""
        (pid,) = (pid for command, pid in self.site.children().items() if part in command)
        (os.killpg if part == "granian" else os.kill)(pid, signal.SIGKILL)

    def kill_with_its_worker(self, job):
        """kill -9 a running job and its worker, as when their machine is lost.

        Left alive, the job's process may finish by itself. Its row is held so that it cannot do so meanwhile.
        """
        with transaction.atomic():
            assert Job.objects.filter(pk=job.pk, state="running").update(progress=F("progress"))
            (worker,) = (
                pid for command, pid in self.site.children().items() if f"--queues {job.queue}" in command
            )
            (process,) = (
                pid for command, pid in children(worker).items() if f"jobs.process {job.pk} " in command
            )
            for pid in worker, process:
                os.kill(pid, signal.SIGKILL)

    def answers(self):
        with suppress(requests.RequestException):
            return requests.get(f"{self.site.url}/healthz", timeout=10).ok

    def upload(self, name, count, *, labelled):
        """Returns the status, or None if no answer came."""
        given = [("a", "Yes"), ("b", "Yes")] if labelled else [("", "")]
        rows = [(f"{name}-{n}", f"Text {n} of {name}", *label) for n in range(count) for label in given]
        self.imports[name] = (count, 2 * count * labelled, False)
        form = {"purpose": "training", "raters": 2, "origin": "import"}
        with suppress(requests.RequestException):
            path = f"/questions/{self.question.pk}/upload/"
            status = self.admin.send_to(
                path, data=form, files={"file": (f"{name}.csv", csv_file(rows))}
            ).status_code
            self.imports[name] = (count, 2 * count * labelled, status == 302)
            return status

    def start(self, path):
        response = self.admin.send_to(path)
        return Job.objects.get(pk=response.headers["Location"].split("/")[2])

    def train(self):
        return self.start(f"/datasets/{Dataset.objects.filter(kind='training').latest('pk').pk}/train/")

    def audit(self):
        return self.start(f"/models/{live_version(self.cast.question).pk}/evaluate/")

    def _label(self, browser, stop):
        """As the desk does: an answer is sent again until it is acknowledged."""
        replies = []
        while not stop.wait(0.1) or replies:
            try:
                response = browser.send_to(
                    f"/projects/{self.cast.project.pk}/label/", json={"replies": replies}
                )
            except requests.RequestException:
                self.failures["no answer"] += 1
                continue
            if response.status_code != 200:
                self.failures[response.status_code] += 1
                continue
            for reply, result in zip(replies, response.json()["results"], strict=True):
                self.acknowledged[reply["turn"]] = result.get("refused", reply["given"][0]["answer"])
            replies = [
                {"turn": card["turn"], "given": [{"question": self.question.pk, "answer": card["turn"] % 2}]}
                for card in response.json()["cards"][: not stop.is_set()]
            ]

    def label_more(self):
        wanted = len(self.acknowledged) + 4
        wait_for(lambda: len(self.acknowledged) >= wanted)

    @contextmanager
    def labelling(self):
        """Two raters label before, during and after the fault."""
        stop = threading.Event()
        threads = [threading.Thread(target=self._label, args=(r, stop), daemon=True) for r in self.raters]
        self.failures.clear()
        for thread in threads:
            thread.start()
        try:
            self.label_more()
            yield
            self.label_more()
        finally:
            stop.set()
            for thread in threads:
                thread.join(30)

    def settle(self):
        wait_for(lambda: not Job.objects.filter(state__in=ACTIVE).exists(), 180)

    def check(self):
        """What is required after every fault."""
        self.settle()
        with snapshot():
            self._no_label_is_lost()
            self._no_import_is_half_done()
            self._each_job_ended_once()
            for version in ModelVersion.objects.all():
                predict.check_intact(version)
            assert live_version(self.cast.question) and verify().problems == []

    def _no_label_is_lost(self):
        turns = {(t.rater_id, t.item_id): t.pk for t in Turn.objects.all()}
        stored = Label.objects.filter(origin="person").values_list("rater", "item", "answer")
        assert sorted((turns[rater, item], answer) for rater, item, answer in stored) == sorted(
            self.acknowledged.items()
        )

    def _no_import_is_half_done(self):
        for name, (items, labels, acknowledged) in self.imports.items():
            gates = Gate.objects.filter(batch__name=f"{name}.csv")
            found = (
                Item.objects.filter(source_id__startswith=f"{name}-").count(),
                Label.objects.filter(gate__in=gates, origin="import").count(),
                gates.count(),
            )
            assert found == (items, labels, 1) or (found == (0, 0, 0) and not acknowledged)

    def _each_job_ended_once(self):
        for job in Job.objects.exclude(state__in=ACTIVE):
            assert (job.state, job.log.count("  Done."), bool(job.error)) in {
                ("done", 1, False),
                ("failed", 0, True),
            }
        done = Job.objects.filter(state="done")
        made = RESULTS | {key: Event.objects.filter(action=action) for key, action in LOGGED.items()}
        for key, results in made.items():
            assert results.count() == done.filter(key__startswith=key).count(), key
