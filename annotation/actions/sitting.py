"""A rater and the work open to them, read once for all the steps of a request."""

from dataclasses import dataclass, field
from functools import cached_property

from django.db.models import QuerySet

from accounts.errors import Refused
from accounts.models import Project, User
from accounts.permissions import Permission, denied, permissions
from accounts.prepared import prepared, prepared_first
from annotation.models import Gate, Origin, Rater, Turn
from annotation.queries.work import open_batches, open_turns
from catalog.models import Guideline


@prepared_first
def _locked_rater(project: Project, user: User) -> QuerySet[Rater]:
    return Rater.objects.select_for_update(no_key=True).filter(project=project, user=user)


@prepared
def _guidelines(project: Project) -> QuerySet[Guideline, tuple[int, int, int]]:
    return Guideline.objects.filter(question__project=project).values_list("question", "version", "pk")


def rater_for(project: Project, user: User) -> Rater:
    """This person as a rater, locked so that their own requests take turns."""
    if rater := _locked_rater(project, user):
        return rater
    origin = Origin.SIMULATION if user.simulated else Origin.PERSON
    raters = Rater.objects.select_for_update(no_key=True)
    return raters.get_or_create(project=project, user=user, defaults={"name": user.name, "origin": origin})[0]


def require_desk(actor: User, project: Project, held: set[Permission]) -> None:
    """The desk is for linguists, and for a reviewer who has been given a sample."""
    if Permission.LABEL in held:
        return
    sampled = Turn.objects.filter(rater__project=project, rater__user=actor, kind=Turn.Kind.REVIEW)
    if not (held and sampled.exists()):
        raise denied(Permission.LABEL)


@dataclass
class Sitting:
    project: Project
    rater: Rater
    batches: dict[int, list[Gate]]
    # The batches that may just have had their last label.
    ending: set[int] = field(default_factory=set)

    @classmethod
    def begin(cls, project: Project, actor: User) -> Sitting:
        held = permissions(actor, project)
        require_desk(actor, project, held)
        rater = rater_for(project, actor)
        if not rater.active:
            raise Refused("You have been deactivated as a rater in this project. A lead can undo that.")
        return cls(project, rater, open_batches(actor, project, held))

    def asked(self, turn: Turn) -> list[Gate]:
        """The gates whose questions come with this turn. There are none once its batch is out of reach."""
        if turn.kind != Turn.Kind.REVIEW:
            return self.batches.get(turn.batch_id, [])
        gates = Gate.objects.filter(batch=turn.batch_id, question__in=list(turn.expected or ()))
        return list(gates.select_related("batch", "question").order_by("pk"))

    @cached_property
    def turns(self) -> dict[int, Turn]:
        """Those that were open when the request came, by id, in order."""
        return {turn.pk: turn for turn in sorted(open_turns(self.rater), key=lambda turn: turn.pk)}

    @cached_property
    def guidelines(self) -> dict[int, dict[int, int]]:
        """Each question's guideline ids, by version."""
        found: dict[int, dict[int, int]] = {}
        for question, version, pk in _guidelines(self.project):
            found.setdefault(question, {})[version] = pk
        return found
