"""The starter pack's ready-made questions."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.permissions import Permission
from annotation.models import Gate
from api.base import Strict
from api.resources.batches import BatchResource, BatchSerializer
from api.resources.questions import QuestionSerializer, questions
from engine import starter
from retraining.actions.starter import add_starter
from retraining.starter import offer


class Offer(serializers.Serializer):
    name = serializers.CharField()
    prompt = serializers.CharField()
    guideline = serializers.CharField()
    training = serializers.IntegerField(help_text="Sentences, model-written and model-labelled.")
    gold = serializers.IntegerField()
    suite = serializers.IntegerField()


class StarterChoice(Strict):
    questions = serializers.ListField(
        child=serializers.ChoiceField(list(starter.QUESTIONS)), allow_empty=False, max_length=50
    )


class StarterAdded(serializers.Serializer):
    questions = QuestionSerializer(many=True)
    batches = BatchSerializer(many=True, help_text="Each is shut until it passes a spot check.")


class PackView(BatchResource):
    serializer_class = Offer

    @extend_schema(responses=Offer(many=True))
    def get(self, request: Request) -> Response:
        """The starter pack's questions about workplace feedback."""
        self.require(Permission.ADMINISTER)
        return self.paged([offer(name) for name in starter.QUESTIONS])

    @extend_schema(request=StarterChoice, responses={201: StarterAdded})
    def post(self, request: Request) -> Response:
        """Add starter questions, each with a guideline, training sentences, a gold set and templates."""
        self.require(Permission.ADMINISTER)
        added = add_starter(self.project, self.valid(StarterChoice)["questions"], actor=request.user)
        gates = Gate.objects.filter(question__in=added).select_related("batch").order_by("pk")
        made = questions().filter(pk__in=[question.pk for question in added]).order_by("pk")
        return Response(StarterAdded({"questions": made, "batches": self.described(list(gates))}).data, 201)


urlpatterns = [path("starters/pack/", PackView.as_view(), name="api-starter-pack")]
