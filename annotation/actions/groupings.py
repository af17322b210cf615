"""Making and changing groupings. A frozen dataset keeps the groups that it was frozen with."""

from collections.abc import Collection, Mapping, Sequence

from django.db import transaction

from accounts.errors import Refused
from accounts.events import record
from accounts.locks import locked
from accounts.models import Project, User
from accounts.permissions import Permission, require
from annotation.actions import batches
from annotation.actions.admitting import keep_groups_from_features
from annotation.actions.making_way import long_write
from annotation.actions.organising import assign
from annotation.models import Batch, Gate
from annotation.queries.groups import FEWEST_RATERS, given_values
from annotation.queries.plans import item_among
from annotation.reading import numeric
from catalog.actions import create_question
from catalog.erased import is_erased
from catalog.groups import MOST_GROUPINGS
from catalog.models import Grouping, Purpose, Question
from engine.formats import MAX_NAME, fold
from engine.formats.rows import written
from engine.formats.spelling import check, listed

Source = Grouping.Source
GUIDELINE = (
    "Give your own first impression of the person. There is no right answer, and you need not agree with "
    "anyone. It is stored as perceived, never as a fact about them, and serves only to check that ratings "
    "and models treat groups alike."
)


def _add(grouping: Grouping) -> None:
    """Call it with the project locked."""
    check(grouping.name, "name", "The grouping")
    names = [fold(name) for name in grouping.project.groupings.values_list("name", flat=True)]
    if fold(grouping.name) in names:
        raise Refused(f"This project already has a grouping named {grouping.name}.")
    if len(names) >= MOST_GROUPINGS:
        raise Refused(f"A project may have at most {MOST_GROUPINGS} groupings.")
    grouping.save()


@transaction.atomic
def rate_by(question: Question, *, name: str, combine: str, actor: User) -> Grouping:
    """Take a question's answers as perceived groups."""
    project = question.project
    require(actor, Permission.ADMINISTER, project)
    locked(project)
    if not (name := fold(name)) or combine not in Grouping.Combine.values:
        raise Refused("Name the grouping, and combine its ratings by their mode or their mean.")
    if Grouping.objects.filter(question=question).exists():
        raise Refused(f"{question} already gives a grouping.")
    if question.datasets.exists() or question.versions.exists():
        raise Refused(
            f"{question} has datasets or models, and no model may state a group. Ask a new question."
        )
    if combine == Grouping.Combine.MEAN and question.kind != Question.Kind.ORDERED:
        raise Refused("A mean needs answers on a scale, such as bands of age. Take the commonest answer.")
    keep_groups_from_features(project, [name], ())
    grouping = Grouping(
        project=project, name=name, source=Source.PERCEIVED, question=question, combine=combine
    )
    _add(grouping)
    record(actor, "grouping.created", grouping, f"Made {grouping} from the {combine} of {question}.")
    return grouping


@transaction.atomic
def ask_for(project: Project, *, name: str, answers: Sequence[str], combine: str, actor: User) -> Grouping:
    """A perceived grouping, with a new question on which people will rate it."""
    question = create_question(
        project,
        name=f"Perceived {name}",
        prompt=f"What is your impression of this person's {name}?",
        kind=Question.Kind.ORDERED if combine == Grouping.Combine.MEAN else Question.Kind.UNORDERED,
        answers=answers,
        # Every question has a flag. Only models use it, and this question has none.
        flagged=[len(answers) - 1],
        guideline=GUIDELINE,
        actor=actor,
    )
    return rate_by(question, name=name, combine=combine, actor=actor)


@long_write(lambda grouping: grouping.project.items.count())
def send_to_raters(grouping: Grouping, *, raters: int, people: Collection[User] = (), actor: User) -> Gate:
    """Queue every item whose group has not been asked for, gold ones too, since audits need theirs."""
    project, question = grouping.project, grouping.question
    require(actor, Permission.STEER, project)
    if question is None:
        raise Refused(f"{grouping.name} is not rated by people.")
    if raters < FEWEST_RATERS or 0 < len(people) < raters:
        raise Refused(f"A perceived group takes {FEWEST_RATERS} or more raters, and that many people to ask.")
    locked(project)
    asked = question.gates.exclude(state=Gate.State.WITHDRAWN).values("batch")
    waiting = project.items.exclude(is_erased()).exclude(purpose=Purpose.AUDIT)
    waiting = waiting.exclude(item_among(Batch.items.through.objects.filter(batch__in=asked), "pk"))
    if not (items := list(waiting.values_list("pk", flat=True))):
        raise Refused("No item is waiting to be sent. Upload some first.")
    gate = batches.start_batch(
        question, name=question.name, purpose=Purpose.TRAINING, raters=raters, actor=actor
    )
    batch = gate.batch
    batches.queue_items(batch, items)
    record(
        actor, "grouping.sent", gate, f"Sent {len(items):,} items to {raters} raters each, for {grouping}."
    )
    if people:
        assign(batch, people=people, priority=batch.priority, masked=batch.masked, actor=actor)
    return gate


@transaction.atomic
def cross(project: Project, parts: Sequence[Grouping], *, actor: User) -> Grouping:
    """A grouping whose groups are the intersections of others'."""
    require(actor, Permission.STEER, project)
    locked(project)
    parts = list(project.groupings.filter(pk__in=[part.pk for part in parts]).order_by("pk"))
    if len(parts) < 2 or any(part.crossing for part in parts):
        raise Refused("Choose two or more of this project's groupings that are not themselves crossed.")
    crossed = Grouping.crossed(parts)
    _add(crossed)
    record(actor, "grouping.created", crossed, f"Made the crossing {crossed}.")
    return crossed


@transaction.atomic
def change(
    grouping: Grouping,
    *,
    source: str | None = None,
    used: bool | None = None,
    bins: Sequence[float] | None = None,
    merges: Mapping[str, str] | None = None,
    others: str | None = None,
    actor: User,
) -> Grouping:
    """Change what is given. Numbers are binned first, and the bands can then be merged."""
    require(actor, Permission.STEER, grouping.project)
    locked(grouping.project)
    grouping = locked(grouping)
    if grouping.crossing and (bins or merges or others):
        raise Refused("A crossing follows its groupings. Merge or bin those.")
    if source not in (None, grouping.source):
        if not grouping.imported or source not in (Source.SELF_REPORTED, Source.PERCEIVED):
            raise Refused("Only an imported grouping's source can be stated: self-reported or perceived.")
        grouping.restate(source)
    if used is not None:
        grouping.used = used
    if bins is not None:
        grouping.bins = _bins(grouping, bins)
    if merges is not None:
        tidy = ((old, " ".join(new.split())) for old, new in merges.items())
        grouping.merges = {old: new for old, new in tidy if new}
    if others is not None:
        grouping.others = " ".join(others.split())
    _respell(grouping)
    grouping.save()
    record(actor, "grouping.changed", grouping, f"Changed {grouping}: {_in_words(grouping)}.")
    return grouping


def _bins(grouping: Grouping, cuts: Sequence[float]) -> list[float]:
    from engine.groups import band

    if cuts:
        band([], cuts, column=grouping.name)
        values = list(given_values(grouping))
        if values and not numeric(values):
            raise Refused(f"Only numbers can be binned, and these are {listed(values)}. Merge them instead.")
    return list(cuts)


def _respell(grouping: Grouping) -> None:
    """New names that differ only in case are one group."""
    usual = dict[str, str]()
    for name in (*grouping.merges, *grouping.merges.values(), grouping.others):
        check(name, "group's name", "The merges", MAX_NAME)
    grouping.merges = {old: usual.setdefault(fold(new), new) for old, new in grouping.merges.items()}
    grouping.others = usual.get(fold(grouping.others), grouping.others)


def _in_words(grouping: Grouping) -> str:
    """Without the old values, which can be rare enough to name someone, and which a log cannot erase."""
    parts = [
        "in use" if grouping.used else "not in use",
        grouping.bins and f"cut at {', '.join(map(written, grouping.bins))}",
        grouping.merges and f"{len(grouping.merges)} values renamed or merged",
        grouping.others and f"the rest as {grouping.others}",
    ]
    return "; ".join(part for part in parts if part)
