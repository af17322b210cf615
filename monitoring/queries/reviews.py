"""The live model's record on gold labels that were given after it went live."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import Count, Q, QuerySet

from accounts.models import Project
from accounts.prepared import prepared
from annotation.models import Gate, Slot
from annotation.queries.answers import disputed, outcomes
from catalog.models import Item, Question
from engine.monitoring.reviewed import Errors, errors, rose
from monitoring.models import KeptText, Review

# Older batches no longer wait for a review, so an inbox stays quick.
LATEST = 10


@dataclass(frozen=True)
class Record:
    """Each pair holds misses, then wrong flags. `before` is on the gold set before this batch joined it."""

    review: Review
    now: tuple[Errors, Errors]
    before: tuple[Errors, Errors] | None

    @property
    def columns(self) -> list[tuple[Errors, Errors | None]]:
        return list(zip(self.now, self.before or (None, None), strict=True))

    @property
    def risen(self) -> list[tuple[str, Errors, Errors]]:
        kinds = zip(("misses", "wrong flags"), self.columns, strict=True)
        return [(name, before, now) for name, (now, before) in kinds if before and rose(before, now)]

    @cached_property
    def opinions(self) -> dict[str, int]:
        return self.review.opinions.aggregate(all=Count("pk"), wrong=Count("pk", filter=Q(model_wrong=True)))


@dataclass(frozen=True)
class Disagreement:
    review: Review
    item: Item
    labelled: int
    predicted: int


def reviews(question: Question) -> QuerySet[Review]:
    return Review.objects.filter(gate__question=question, gate__state=Gate.State.OPEN).select_related(
        "gate__batch", "gate__question", "version"
    )


def _pairs(review: Review) -> dict[int, tuple[int, int]]:
    """By item, people's answer and the model's."""
    return {
        item: (answer, review.answers[str(item)])
        for item, answer in outcomes(review.gate, ungated=False)
        if isinstance(answer, int) and str(item) in review.answers
    }


def record_of(review: Review) -> Record:
    flagged = review.gate.question.flagged
    scores = review.version.scores.order_by("pk")
    score = scores.filter(created_at__lt=review.gate.attempts.latest("pk").created_at).last()
    before = score and zip(score.truth, score.answers, strict=True)
    return Record(
        review,
        errors((truth in flagged, said in flagged) for truth, said in _pairs(review).values()),
        errors((truth in flagged, said in flagged) for truth, said in before) if before else None,
    )


@prepared
def _latest_closed(project: Project) -> QuerySet[Review]:
    closed = Review.objects.filter(gate__question__project=project, gate__state=Gate.State.OPEN)
    return closed.select_related("gate__question", "version").order_by("-pk")[:LATEST]


def disagreements(project: Project) -> list[Disagreement]:
    """Those in sampled batches that nobody has reviewed. A text that people still have to label or rule on
    is held back, since the model's answer would sway them."""
    found = []
    for review in _latest_closed(project):
        sampled = KeptText.objects.filter(question__project=project, kind=KeptText.Kind.SAMPLE, admitted=True)
        differing = {item: pair for item, pair in _pairs(review).items() if pair[0] != pair[1]}
        items = (
            Item.objects.filter(pk__in=sampled.values("item"))
            .filter(pk__in=differing)
            .exclude(pk__in=review.opinions.values("item"))
            .exclude(pk__in=[row["item"] for row in disputed(review.gate)])
            .exclude(pk__in=Slot.objects.filter(done=False, item__in=differing).values("item"))
        )
        found += [Disagreement(review, item, *differing[item.pk]) for item in items.order_by("pk")]
    return found
