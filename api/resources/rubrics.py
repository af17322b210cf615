"""Rating on a scale: the starter rubric, consensus, and merging levels."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.permissions import Permission
from annotation.actions.merging import merge_levels
from annotation.models import Gate
from annotation.queries import consensus
from api.base import Strict
from api.resources.base import Resource, like
from api.resources.questions import NewQuestion, QuestionSerializer, answer_names, consensus_rule, questions
from api.resources.shown import DisputedRecordingView, TurnRecordingView
from catalog import actions, speaker_confidence
from catalog.forms import MergeForm
from catalog.models import Question


class StarterView(Resource):
    serializer_class = NewQuestion

    def get(self, request: Request) -> Response:
        """A question on speaker confidence, with its rubric. Post it to `questions`, changed or not."""
        self.require_either(Permission.READ, Permission.GUIDE)
        return self.show(speaker_confidence.QUESTION)


class ConsensusChoice(Strict):
    consensus = consensus_rule()


class RuleView(Resource):
    serializer_class = QuestionSerializer

    @extend_schema(request=ConsensusChoice)
    def put(self, request: Request, pk: int) -> Response:
        """Choose how raters' answers become one. No gate or frozen dataset changes."""
        question = self.load(questions(), pk, Permission.STEER)
        actions.choose_consensus(question, self.valid(ConsensusChoice)["consensus"], actor=request.user)
        return self.show(question)


class Merge(Strict):
    name = like(MergeForm, "name", help_text="Of the new question.")
    levels = answer_names("What each present level becomes. Neighbours with one name merge.", required=True)


class MergeView(Resource):
    serializer_class = QuestionSerializer

    @extend_schema(request=Merge, responses={201: QuestionSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Merge levels as a new question, which takes every label and is gated afresh. It is done once."""
        question = self.load(Question, pk, Permission.STEER)
        merged = merge_levels(question, **self.valid(Merge), actor=request.user)
        return self.show(questions().get(pk=merged.pk), 201)


class ItemConsensus(serializers.Serializer):
    item = serializers.IntegerField()
    answer = serializers.CharField(allow_null=True, help_text="A lead's ruling, else the consensus.")
    ruled = serializers.BooleanField()
    left_out = serializers.CharField(allow_null=True, help_text="Why it has no answer, if it has none.")
    consensus = serializers.CharField(allow_null=True, help_text="The raters' own. Null in a tie.")
    confidence = serializers.FloatField(
        help_text="In `consensus`: the share of raters who gave it, or by Dawid-Skene its probability."
    )
    votes = serializers.DictField(child=serializers.IntegerField(), help_text="Raters, by answer.")


class ConsensusView(Resource):
    serializer_class = ItemConsensus

    @extend_schema(responses=ItemConsensus(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """A judged batch's items with two or more raters, least sure first. A spot check has none."""
        gate = self.load(Gate, pk, Permission.READ)
        consensus.require_judged(gate, request.user)
        return self.paged(consensus.Verdicts(gate, request.user))


class RaterReliability(serializers.Serializer):
    rater = serializers.IntegerField(help_text="In a spot check, 0 is the import.")
    name = serializers.CharField()
    labels = serializers.IntegerField()
    shared = serializers.IntegerField(help_text="Those on an item that someone else rated too.")
    agreement = serializers.FloatField(
        allow_null=True, help_text="How often they gave the others' commonest answer."
    )
    lean = serializers.FloatField(allow_null=True, help_text="On a scale: levels above the others' mean.")


class ReliabilityView(Resource):
    serializer_class = RaterReliability

    @extend_schema(responses=RaterReliability(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The raters of a judged batch, least reliable first."""
        gate = self.load(Gate, pk, Permission.VIEW)
        self.require_either(Permission.READ, Permission.ADJUDICATE)
        consensus.require_judged(gate, request.user)
        return self.paged(consensus.raters(gate))


urlpatterns = [
    path("starters/speaker-confidence/", StarterView.as_view(), name="api-starter-rubric"),
    path("questions/<int:pk>/consensus/", RuleView.as_view(), name="api-consensus-rule"),
    path("questions/<int:pk>/merge/", MergeView.as_view(), name="api-merge-levels"),
    path("batches/<int:pk>/consensus/", ConsensusView.as_view(), name="api-consensus"),
    path("batches/<int:pk>/reliability/", ReliabilityView.as_view(), name="api-reliability"),
    path("desk/recording/", TurnRecordingView.as_view(), name="api-desk-recording"),
    path("disputes/recording/", DisputedRecordingView.as_view(), name="api-disputed-recording"),
]
