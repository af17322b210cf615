"""The overview by groups reads all of a question's labels, so a job works out that of a large question.

Its page shows the last one that is still true of the groupings, and of what its reader may see.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Max
from django.urls import reverse
from django.utils import timezone

from accounts.evidence import digest
from accounts.models import User
from annotation.models import Gate, Label, Ruling, Summary
from annotation.queries import counts, distributions
from annotation.queries.browsing import View
from annotation.queries.distributions import Division, Overview, Rated
from annotation.queries.groups import all_groupings, groupings, groups_revision, shape
from annotation.summaries import stored
from annotation.summaries.ahead import LARGE, RENEW_AFTER
from catalog.erased import is_erased
from catalog.models import Grouping, Question
from jobs.actions import enqueue
from jobs.models import Job, Queue
from jobs.run import Run


@dataclass(frozen=True)
class Latest:
    """An overview; when it was `counted`, if labels may have come since; and any `job` that counts again."""

    overview: Overview
    counted: datetime | None = None
    job: Job | None = None


class _Kept:
    """Where one reader's overview is stored. Readers from whom nothing is veiled share theirs."""

    def __init__(self, view: View) -> None:
        project = view.project
        self.view, self.gate = view, next(iter(view.gates.values()))
        self.name = f"{Summary.OF_GROUPS}{view.user.pk if view.veils else ''}"
        # A crossing that is in use follows its parts, even those that are not.
        shapes = [(each.used, shape(each)) for each in all_groupings(project)]
        self.version = digest([shapes, project.items.filter(is_erased()).count(), view.in_hand_revision()])
        # Other questions' gates too, since a group may be rated.
        gates = stored.with_attempt(Gate.objects.filter(question__project=project)).order_by("pk")
        moves = [*gates.values_list("pk", "state", "attempt", "batch__size")]
        busy = any(state == Gate.State.LABELLING for _, state, *_ in moves)
        labelled = Label.objects.aggregate(Max("pk")) if busy else None
        ruled = Ruling.objects.filter(gate__in=list(view.gates)).count()
        self.state = digest([moves, labelled, ruled, view.question.consensus, groups_revision(project)])

    def read(self) -> dict[str, Any] | None:
        found = self.gate.summaries.filter(name=self.name, version=self.version).first()
        return found.value if found else None

    def write(self, overview: Overview) -> None:
        divisions = [
            {
                "grouping": each.grouping.crossing or each.grouping.name,
                # As pairs, since PostgreSQL does not keep the order of keys.
                "found": each.found and vars(each.found) | {"counts": [*each.found.counts.items()]},
                "problem": each.problem,
                "rated": each.rated and vars(each.rated),
            }
            for each in overview.divisions
        ]
        value = {"state": self.state, "at": timezone.now().isoformat()}
        shown = vars(overview) | {"divisions": divisions}
        stored.store(self.gate, self.name, self.version, value | {"overview": shown})

    def restored(self, value: dict[str, Any]) -> Overview:
        from engine.groups import Distribution

        used = groupings(self.view.project)
        named = {each.name: each for each in used}

        def grouping(name: str | list[str]) -> Grouping:
            if isinstance(name, str):
                return named[name]
            saved = (each for each in used if each.crossing == name)
            return next(saved, None) or Grouping.crossed([named[part] for part in name])

        divisions = [
            Division(
                grouping(each["grouping"]),
                Distribution(**each["found"] | {"counts": dict(each["found"]["counts"])})
                if each["found"]
                else None,
                each["problem"],
                Rated(**each["rated"]) if each["rated"] else None,
            )
            for each in value["overview"]["divisions"]
        ]
        return Overview(**value["overview"] | {"divisions": divisions})


def _is_large(view: View) -> bool:
    return (
        counts.asked(view.question) > LARGE and bool(groupings(view.project)) and not view.question.perceives
    )


def latest(view: View) -> Latest:
    """What can be shown at once. If it is behind, this asks for a new count, at most every few minutes."""
    if not _is_large(view):
        return Latest(distributions.overview(view))
    kept = _Kept(view)
    if (value := kept.read()) is None:
        return Latest(Overview("The labels are being counted by group."), job=_ask(kept))
    if value["state"] == kept.state:
        return Latest(kept.restored(value))
    counted = datetime.fromisoformat(value["at"])
    return Latest(
        kept.restored(value), counted, _ask(kept) if timezone.now() - counted > RENEW_AFTER else None
    )


def _ask(kept: _Kept) -> Job:
    question = kept.view.question
    key = f"{kept.name}:{question.pk}:{kept.version}"
    last = Job.objects.filter(key=key).order_by("pk").last()
    # One that failed or was cancelled waits for a person.
    if last and last.state != Job.State.DONE:
        return last
    return enqueue(
        f"{__name__}.work_out",
        {"question_id": question.pk, "reader_id": kept.view.user.pk},
        project=question.project,
        title=f"Count the labels of {question} by group",
        key=key,
        lane=f"summaries:{question.project_id}",
        queue=Queue.SHORT,
        actor=None,
    )


def work_out(run: Run, question_id: int, reader_id: int) -> None:
    kept = _Kept(View(Question.objects.get(pk=question_id), User.objects.get(pk=reader_id)))
    found = distributions.overview(kept.view)
    with run.finishing():
        kept.write(found)
        run.leads_to(reverse("groups", args=[question_id]))
