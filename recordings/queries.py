from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from accounts.models import Project, User
from annotation.models import Turn
from annotation.queries.sight import Sight
from catalog.bulk import chunks
from catalog.erased import is_erased
from catalog.features import extraction_lane
from catalog.models import Extraction, Item, Recording
from engine.recordings.results import FEATURES, SPEECH_FEATURES, Analysis
from jobs.models import Job

STATES = {
    "waiting": "Not measured yet",
    "failed": "Failed",
    "partial": "Partly measurable",
    "measured": "Measured",
    "hidden": "Hidden from you",
}


def recorded() -> QuerySet[Item]:
    """Items of any project that have a recording. An erased one has none."""
    return (
        Item.objects.filter(recording__isnull=False)
        .exclude(is_erased())
        .select_related("recording", "project")
    )


def kept_in(project: Project) -> QuerySet[Recording]:
    # Given a join, SQLite would start from all of the project's items.
    kept = Item.objects.filter(pk=OuterRef("item"), project=project).exclude(is_erased())
    return Recording.objects.filter(Exists(kept)).select_related("item")


def handed_to(user: User, project: Project, turn: int) -> QuerySet[Recording]:
    """The recording of that turn, if the turn is theirs."""
    own = Turn.objects.filter(pk=turn, rater__user=user, rater__project=project)
    return kept_in(project).filter(item__in=own.values("item"))


def unmeasured(project: Project) -> QuerySet[Recording]:
    measured = Extraction.objects.filter(recording=OuterRef("pk"))
    return kept_in(project).filter(~Exists(measured), problem="").order_by("pk")


def latest(recording: Recording) -> Extraction | None:
    return recording.extractions.filter(analysis__isnull=False).order_by("pk").last()


def analysis_of(extraction: Extraction) -> Analysis:
    assert extraction.analysis is not None, "It was erased."
    return Analysis.from_json(extraction.analysis)


def measuring_jobs(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(lane=extraction_lane(project.pk)).order_by("pk")


def veiled(project: Project, user: User, item_ids: Iterable[int]) -> set[int]:
    """Those that this person may yet be given to rate."""
    sight = Sight(project, user)
    found = (Item.objects.filter(sight.veiled(), pk__in=ids) for ids in chunks(item_ids) if sight.veils)
    return {pk for items in found for pk in items.values_list("pk", flat=True)}


@dataclass(frozen=True)
class Line:
    """A recording as one reader may see it. Of a `hidden` one, that is its id and its label."""

    id: int
    label: str
    hidden: bool = False
    name: str | None = None
    consent: str | None = None
    has_picture: bool | None = None
    problem: str = ""
    features: dict[str, float | None] | None = None
    quality: dict[str, float] | None = None
    checked: bool = False

    @property
    def state(self) -> str:
        if self.features is None:
            return "hidden" if self.hidden else "failed" if self.problem else "waiting"
        return "partial" if self.found < self.expected else "measured"

    @property
    def expected(self) -> int:
        """Sound alone is not expected to show a gaze."""
        return len(FEATURES if self.has_picture else SPEECH_FEATURES)

    @property
    def state_name(self) -> str:
        return STATES[self.state]

    @property
    def found(self) -> int:
        return sum(value is not None for value in (self.features or {}).values())


def lines(project: Project, user: User, **only: Any) -> list[Line]:
    """The project's recordings, newest first."""
    recordings = kept_in(project).filter(**only).order_by("-pk")
    fields = ("recording", "values", "quality", "corrected_by")
    extractions = Extraction.objects.filter(recording__in=recordings).order_by("pk").values_list(*fields)
    measured = {pk: (values, quality, bool(person)) for pk, values, quality, person in extractions}
    hidden = veiled(project, user, [each.item_id for each in recordings])

    def line(each: Recording) -> Line:
        item = each.item
        if item.pk in hidden:
            return Line(item.pk, item.text, hidden=True)
        known = item.source_id, each.consent, each.has_picture, each.problem
        return Line(item.pk, item.text, False, *known, *measured.get(each.pk, (None, None, False)))

    return [line(each) for each in recordings]


def transcripts(project: Project, item_ids: Iterable[int] | None = None) -> Iterator[tuple[int, str]]:
    """Every version of each recording's transcript, with its item's id."""
    rows = Extraction.objects.filter(recording__item__project=project, analysis__isnull=False)
    parts = [rows] if item_ids is None else (rows.filter(recording__item__in=ids) for ids in chunks(item_ids))
    for part in parts:
        analyses: QuerySet[Any, tuple[int, Any]] = part.values_list("recording__item", "analysis")
        for item, analysis in analyses.iterator(20):
            yield item, Analysis.from_json(analysis).transcript
