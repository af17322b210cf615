"""Comparing mitigation methods on a dataset, and choosing the one that trains a model."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

from django.db.models import Q

from accounts.errors import Refused
from accounts.evidence import digest
from accounts.models import User
from accounts.permissions import Permission, require
from catalog.models import Comparison, Dataset, Item, ModelVersion, Question
from catalog.predict import masker_hash
from catalog.queries import live_version
from engine.formats.spelling import listed, quoted
from engine.mitigation.methods import MAJORITY, METHODS, UNMITIGATED
from jobs.actions import enqueue
from jobs.models import Job


@dataclass(frozen=True)
class Choice:
    """A method, and the groupings that it protects. `why` goes on the model's record."""

    method: str
    why: str
    groupings: list[str] = field(default_factory=list)
    comparison_id: int | None = None


def check_trainable(dataset: Dataset) -> None:
    if dataset.kind != Dataset.Kind.TRAINING:
        raise Refused("A gold set is for scoring. Freeze a dataset to train on.")
    if dataset.of_text and dataset.preprocessing != masker_hash(dataset.word_list_id):
        raise Refused("Name masking has changed since this dataset was frozen. Freeze a new one.")


def protectable(dataset: Dataset) -> list[str]:
    """The groupings that its rows record. A crossed one is had by choosing its parts."""
    recorded = {each["name"]: each["crossing"] for each in dataset.record["groupings"]}
    return [name for name, parts in recorded.items() if not parts or set(parts) - set(recorded)]


def why_not_comparable(dataset: Dataset) -> str:
    if dataset.question.kind == Question.Kind.UNORDERED:
        return "Methods are compared by how many levels they are off, so the answers need an order."
    if not protectable(dataset):
        return "This dataset records no groups. Import or rate some, then freeze another."
    return ""


def compare(dataset: Dataset, groupings: Sequence[str], *, actor: User) -> Job:
    """Try every method that suits the scale. Several `groupings` are crossed."""
    require(actor, Permission.STEER, dataset.project)
    check_trainable(dataset)
    if obstacle := why_not_comparable(dataset):
        raise Refused(obstacle)
    offered = protectable(dataset)
    if not groupings or set(groupings) - set(offered):
        raise Refused(f"Choose one or more of this dataset's groupings: {listed(offered)}.")
    chosen = [name for name in offered if name in groupings]
    return enqueue(
        "retraining.mitigation.handlers.compare",
        {"dataset_id": dataset.pk, "groupings": chosen},
        project=dataset.project,
        title=f"Compare mitigation methods for {dataset.question} on {str(dataset).lower()}",
        key=f"compare:{dataset.pk}:{digest(chosen)[:16]}",
        topic=dataset.question.topic,
        actor=actor,
    )


def why_not_trainable(dataset: Dataset, method: str) -> str:
    if method == MAJORITY:
        return "It is a baseline to beat, and could never be promoted."
    if METHODS[method].needs_group and dataset.item_kind != Item.Kind.ROW:
        return f"It needs the group with each {dataset.item_kind} that it answers, and none is asked for."
    return ""


def choose(comparison: Comparison, method: str, *, group_reason: str = "", actor: User) -> Job:
    """Train one of the methods compared. One that needs the group is refused without a `group_reason`."""
    dataset, result = comparison.dataset, comparison.result
    require(actor, Permission.ADMINISTER, dataset.project)
    check_trainable(dataset)
    if method not in (compared := [each["name"] for each in result["methods"]]):
        raise Refused(f"{quoted(method)} was not compared. Choose from {', '.join(compared)}.")
    if obstacle := why_not_trainable(dataset, method):
        raise Refused(f"{METHODS[method].title} cannot be trained here. {obstacle}")
    why = f"{comparison} {'recommended it' if method == result['recommended'] else 'did not recommend it'}."
    if method == UNMITIGATED and not result["recommended"]:
        why = f"{comparison} found no method that is clearly better."
    if METHODS[method].needs_group:
        if not group_reason.strip():
            raise Refused(
                f"{METHODS[method].title} treats people differently by their group, which the law may "
                "forbid. Choose another method, or give the reason why you may."
            )
        why += f" It uses each person's group, because: {group_reason.strip()}"
    return start_training(dataset, Choice(method, why, comparison.groupings, comparison.pk), actor=actor)


def standard_choice(dataset: Dataset) -> Choice | None:
    """None stands for the classifier of text."""
    return None if dataset.of_text else Choice(UNMITIGATED, "No mitigation method was chosen.")


def usual_choice(dataset: Dataset) -> Choice | None:
    """What trains when nobody chooses. It is never a method that needs the group.

    That is this dataset's latest recommendation, else the live model's method, else the standard.
    """
    latest = dataset.comparisons.order_by("pk").last()
    # On text a comparison leaves the standard classifier out, so it cannot speak against it.
    if latest and not dataset.of_text and _unasked(method := latest.result["recommended"]):
        return Choice(method, f"{latest} recommended it.", latest.groupings, latest.pk)
    live = live_version(dataset.question)
    if live and _unasked(live.method) and _fits(live, dataset):
        why = f"It keeps the method of {str(live).lower()}, which was live."
        return Choice(live.method, why, live.groupings, live.comparison_id)
    return standard_choice(dataset)


def _unasked(method: str | None) -> bool:
    return bool(method and not METHODS[method].needs_group)


def _fits(version: ModelVersion, dataset: Dataset) -> bool:
    return version.item_kind == dataset.item_kind and set(version.groupings) <= set(protectable(dataset))


def training_of(dataset: Dataset) -> Q:
    """True of the jobs that train on it, by any method."""
    return Q(key=f"train:{dataset.pk}") | Q(key__startswith=f"train:{dataset.pk}:")


def start_training(dataset: Dataset, choice: Choice, *, actor: User) -> Job:
    """For the actions that have checked their own permission."""
    title = METHODS[choice.method].title
    return enqueue(
        "retraining.mitigation.handlers.train",
        {"dataset_id": dataset.pk, **asdict(choice)},
        project=dataset.project,
        title=f"Train a model for {dataset.question} on {str(dataset).lower()}: {title}",
        key=f"train:{dataset.pk}:{choice.method}:{digest(choice.groupings)[:16]}",
        topic=dataset.question.topic,
        actor=actor,
    )
