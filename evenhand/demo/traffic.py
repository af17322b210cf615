"""Simulated production traffic for the demo. Its alert is raised by the ordinary watch, like any other."""

from datetime import UTC, datetime, time, timedelta
from typing import Any

from django.utils import timezone

from accounts.models import Role
from catalog.models import Question
from engine.monitoring.weekly import BINS
from evenhand.demo import cast, texts
from jobs.run import Run
from monitoring.actions.feedback import Questions, Response, Usage, take_in
from monitoring.counts import Counts
from monitoring.models import Outcome
from monitoring.queries.traffic import WEEK, weeks_ago

WEEKS, FALLEN_WEEKS, FALL = 14, 2, 0.12
REPORTS = 12


def simulate(run: Run, question: Question) -> None:
    from engine.monitoring.simulation import Stream, Traffic

    run.report(
        0.1, f"Simulating {WEEKS} weeks of traffic, in which acceptance falls for the last {FALLEN_WEEKS}."
    )
    stream = Stream(Traffic(companies=24, questions=1, monthly=2_000, size_spread=1.6), seed=0)
    common: dict[str, Any] = {"question": question.pk, "model": Questions(question.project).model(question)}
    events: list[Usage | Response] = []
    scores = Counts()
    for back in range(WEEKS, 0, -1):
        week, monday = stream.week(FALL if back <= FALLEN_WEEKS else 0), weeks_ago(back)
        start = datetime.combine(monday, time(), UTC)
        for company, (flagged, read) in week.usage.items():
            name = f"simulated-{company}"
            events.append(
                Usage(**common, key=f"{back}:{name}", company=name, at=start, sentences=read, flagged=flagged)
            )
        for number, (company, accepted) in enumerate(week.feedback):
            events.append(
                Response(
                    **common,
                    key=f"{back}:{number}",
                    company=f"simulated-{company}",
                    at=start + WEEK * number / len(week.feedback),
                    outcome=Outcome.ACCEPTED if accepted else Outcome.DISMISSED,
                )
            )
        for number in range(BINS):
            scores.scores[question.pk, monday, common["model"], number]["sentences"] = week.scores[number]
    # Training sentences, so that none is sealed and the simulated raters know them.
    missed = [
        text
        for text, answer in texts.sentences("training")
        if answer and "<PRON" not in text and "|" not in text
    ]
    events += [
        Response(
            **common,
            key=f"missed:{number}",
            outcome=Outcome.MISSED,
            text=text,
            at=timezone.now() - timedelta(days=7),
        )
        for number, text in enumerate(missed[:REPORTS])
    ]
    with run.finishing():
        take_in(question.project, events, actor=cast.member(Role.ADMIN))
        scores.save()
