"""What the benchmark does inside a workspace. Each step runs in a process of its own."""

# ruff: noqa: E402
import json
import os
import random
import sys
import time
from typing import Any

import django

django.setup()

from django.conf import settings
from django.test import Client
from django.utils.module_loading import import_string

from accounts.actions.projects import create_project, grant
from accounts.models import Role, User
from annotation.actions import uploads
from annotation.models import Gate, Label, Turn
from annotation.queries.agreement import measured
from annotation.queries.answers import each_compared
from annotation.queries.browsing import View
from annotation.summaries.groups import latest
from api.actions import create_token
from benchmarks.harness import seconds
from benchmarks.labelling.common import ANSWERS, NAMES, expect, table
from benchmarks.load import filling, visits
from benchmarks.load.asking import finish_jobs
from benchmarks.load.journeys import journeys
from benchmarks.load.sites import megabytes
from benchmarks.load.writes import writes as time_writes
from catalog.actions import create_question
from catalog.models import Dataset, Question
from engine.formats import read_sheet
from evenhand.demo import cast, texts
from jobs.models import Job
from jobs.runner import claim, perform
from retraining.actions import training


def _question() -> Question:
    question = cast.question()
    assert question
    return question


def fill(size: int) -> dict[str, int]:
    gates = filling.fill(_question(), size)
    finish_jobs()
    return gates


def _cookies(user: User) -> dict[str, str]:
    (browser := Client()).force_login(user)
    return {name: morsel.value for name, morsel in browser.cookies.items()}


def plan(gates: dict[str, int]) -> dict[str, Any]:
    """Who is who, and what they will ask for."""
    question, admin = _question(), cast.member(Role.ADMIN)

    founder = User.objects.get_or_create(
        name="Simulated founder", email="founder@demo.invalid", simulated=True
    )[0]
    grant(question.project, founder, list(Role))
    people = [*Role.values, visits.FOUNDER]
    # The first look at the groups starts a job, which is timed with the others.
    for reader in admin, founder:
        latest(View(question, reader))
    finish_jobs()

    def token(user: User, purpose: str) -> str:
        made, secret = create_token(question.project, name="Load", purpose=purpose, actor=user)
        type(made).objects.filter(pk=made.pk).update(per_minute=100_000)
        return secret

    return {
        "project": question.project_id,
        "question": question.pk,
        "gates": gates,
        "cookies": {role: _cookies(cast.member(role)) for role in people},
        "tokens": {role: token(cast.member(role), "work") for role in people},
        "serve": token(admin, "serve"),
        "raters": [_cookies(user) for user in User.objects.filter(email__endswith="@load.invalid")],
        "visits": visits.visits(question, gates),
    }


def writes(gates: dict[str, int]) -> list[dict[str, Any]]:
    founder, times = cast.member(visits.FOUNDER), list[dict[str, Any]]()
    time_writes(_question(), gates, founder, times)
    journeys(founder, times)
    return times


def judge(gate: int) -> dict[str, float]:
    """Measure a batch as its gate does. The megabytes are what that adds to the process's peak."""
    judged = Gate.objects.get(pk=gate)
    measured(judged, [])
    before, start = megabytes(os.getpid())["peak"], time.perf_counter()
    labels = measured(judged, each_compared(judged)).labels
    took = time.perf_counter() - start
    return {"labels": labels, "seconds": took, "megabytes": megabytes(os.getpid())["peak"] - before}


def sweeps() -> dict[str, float]:
    """Each sweep's milliseconds, with nothing to do."""
    return {path: 1000 * seconds(import_string(path), 5) for path in settings.SWEEPS}


def _new_question(name: str) -> Question:
    admin = cast.member(Role.ADMIN)
    return create_question(
        create_project(name, actor=admin),
        name="Personality",
        prompt="Does this comment on personality?",
        kind="yes_no",
        answers=ANSWERS,
        flagged=[1],
        guideline="Character, not conduct.",
        actor=admin,
    )


def _labelled(count: int) -> bytes:
    """Texts that are no duplicates of each other: two of the demo's sentences each, under a name."""
    draw, sentences = random.Random(count), texts.sentences("training")
    plain = [(text.replace("<PERSON>", draw.choice(NAMES)), answer) for text, answer in sentences]
    plain = [(text, answer) for text, answer in plain if "<" not in text]
    rows = [
        (f"{one[0]} {other[0]}", *2 * [ANSWERS[one[1] or other[1]]])
        for one, other in (draw.sample(plain, 2) for _ in range(count))
    ]
    return table(["text", "rater:simulated 1", "rater:simulated 2"], rows)


def gated(*counts: int) -> list[int]:
    """A question with that many gated texts, for each count, in a project of its own."""
    admin, questions = cast.member(Role.ADMIN), [_new_question(f"Assembly of {count}") for count in counts]
    for question, count in zip(questions, counts, strict=True):
        sheet = read_sheet(_labelled(count), "labels.csv")
        uploads.upload(question, sheet, name="labels.csv", purpose="training", raters=2, actor=admin)
    finish_jobs()
    return [question.pk for question in questions]


def assemble(*questions: int) -> dict[str, Any]:
    """Freeze each one's dataset. The first only loads the language models."""
    admin, found = cast.member(Role.ADMIN), []
    for question in Question.objects.filter(pk__in=questions).order_by("pk"):
        job, start = training.freeze(question, actor=admin), time.perf_counter()
        run = claim(job.pk)
        assert run
        perform(run)
        found.append({"seconds": time.perf_counter() - start, "megabytes": megabytes(os.getpid())["peak"]})
        job.refresh_from_db()
        expect(job.state == Job.State.DONE, f"a dataset, not: {job.error}")
    finish_jobs()
    return {"costs": found[1:], "dataset": question.datasets.get(kind=Dataset.Kind.TRAINING).pk}


def answers(turns: list[int]) -> list[tuple[int, int]]:
    """Each label that those turns led to, as its turn and answer."""
    places = {
        (item, rater): pk
        for pk, item, rater in Turn.objects.filter(pk__in=turns).values_list("pk", "item", "rater")
    }
    labels = Label.objects.filter(item__in={item for item, _ in places}).values_list(
        "item", "rater", "answer"
    )
    return sorted((places[item, rater], answer) for item, rater, answer in labels if (item, rater) in places)


def jobs() -> dict[str, float]:
    """The longest that each kind of job has taken, in seconds, with any wait for its turn."""
    found: dict[str, float] = {}
    for handler, start, end in Job.objects.filter(state="done").values_list(
        "handler", "created_at", "ended_at"
    ):
        assert end
        found[handler] = max(found.get(handler, 0), (end - start).total_seconds())
    return found


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*json.loads(sys.argv[2]))))
