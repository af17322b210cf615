"""What can be done with a batch: organising its work, and the ways on from a shut gate."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.permissions import Permission, people_who
from annotation.actions import batches, organising, samples
from annotation.actions.gate import set_rater_aside
from annotation.forms.labelling import RelabelForm, ReviewForm, RoundForm
from annotation.models import Batch, Gate
from annotation.queries.work import active_linguists
from api.base import Strict
from api.resources.base import Id, Reason, like, pick, pick_each
from api.resources.batches import BatchResource, BatchSerializer


class SetAside(Reason):
    rater = Id(help_text="From the batch's agreement.")


class SetAsideView(BatchResource):
    @extend_schema(request=SetAside)
    def post(self, request: Request, pk: int) -> Response:
        """Set one rater's labels aside in a shut batch, and check its gate again."""
        gate, given = self.load(Gate, pk, Permission.DECIDE), self.valid(SetAside)
        rater = pick(self.project.raters.all(), given["rater"], "rater")
        set_rater_aside(gate, rater, given["reason"], actor=request.user)
        return self.show_batch(gate)


class Relabel(Strict):
    raters = like(RelabelForm, "raters", default=2)


class FreshRound(Relabel):
    guideline = like(RoundForm, "guideline", help_text="Made clearer where raters differed.")


class FreshRoundView(BatchResource):
    @extend_schema(request=FreshRound, responses={201: BatchSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Have a shut batch's texts labelled again under a revised guideline. Gives the new batch."""
        gate = self.load(Gate, pk, Permission.STEER)
        return self.show_batch(batches.fresh_round(gate, **self.valid(FreshRound), actor=request.user), 201)


class SpotCheckView(BatchResource):
    @extend_schema(request=None)
    def post(self, request: Request, pk: int) -> Response:
        """Have linguists label a sample of an import that has one label a text. Gives the sample's batch."""
        return self.show_batch(samples.spot_check(self.load(Gate, pk, Permission.STEER), actor=request.user))


class RelabelView(BatchResource):
    @extend_schema(request=Relabel, responses={201: BatchSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Replace an import that failed its spot check with linguists' labels. Gives the new batch."""
        gate = self.load(Gate, pk, Permission.STEER)
        return self.show_batch(samples.relabel(gate, **self.valid(Relabel), actor=request.user), 201)


class Close(Reason):
    withdraw = serializers.BooleanField(
        default=False, help_text="Use none of its labels, and free its texts."
    )


class CloseView(BatchResource):
    @extend_schema(request=Close)
    def post(self, request: Request, pk: int) -> Response:
        """End a batch early, and judge it on the labels that it has."""
        gate = self.load(Gate, pk, Permission.ORGANISE)
        organising.close(gate.batch, **self.valid(Close), actor=request.user)
        return self.show_batch(gate)


class ResumeView(BatchResource):
    @extend_schema(request=None)
    def post(self, request: Request, pk: int) -> Response:
        """Take the rest of the labels of a batch that was closed early and stayed shut."""
        gate = self.load(Gate, pk, Permission.ORGANISE)
        organising.resume(gate, actor=request.user)
        return self.show_batch(gate)


class Assignment(Strict):
    people = serializers.ListField(
        child=Id(), max_length=500, required=False, help_text="Members' ids. With none, every linguist."
    )
    priority = serializers.ChoiceField(Batch.Priority.choices, required=False)
    masked = serializers.BooleanField(required=False, help_text="Whether names are hidden from its raters.")


class AssignView(BatchResource):
    @extend_schema(request=Assignment)
    def post(self, request: Request, pk: int) -> Response:
        """Say who labels a batch, and how. What is left out stays as it is."""
        gate = self.load(Gate, pk, Permission.ORGANISE)
        batch, given, linguists = gate.batch, self.valid(Assignment), active_linguists(self.project)
        # An assignee who has left is refused by name: dropping the last would open the batch to everyone.
        people = given.pop("people", batch.assignees.values_list("pk", flat=True))
        given = {"priority": batch.priority, "masked": batch.masked} | given
        organising.assign(batch, people=pick_each(linguists, people, "people"), **given, actor=request.user)
        return self.show_batch(gate)


class Review(Strict):
    reviewer = Id(help_text="A member's id.")
    size = like(ReviewForm, "size")


class ReviewView(BatchResource):
    @extend_schema(request=Review)
    def post(self, request: Request, pk: int) -> Response:
        """Give an outside reviewer a blind sample of an open batch."""
        gate, given = self.load(Gate, pk, Permission.STEER), self.valid(Review)
        reviewer = pick(people_who(Permission.VIEW, self.project), given["reviewer"], "reviewer")
        samples.send_for_review(gate, reviewer, given["size"], actor=request.user)
        return self.show_batch(gate)
