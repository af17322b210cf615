"""Freezing datasets, and training on them."""

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.permissions import Permission
from api.base import Strict
from api.resources.base import ByQuestion, Resource, files, name_of
from api.resources.jobs import JobSerializer, started
from audits.actions.outside import export_training
from audits.views.results import download
from catalog.models import Dataset, Question
from retraining.actions import training


class DatasetSerializer(serializers.ModelSerializer):
    created_by = name_of("created_by")

    class Meta:
        model = Dataset
        fields = [
            *("id", "question", "kind", "item_kind", "number", "trial", "gold", "sha256", "record"),
            *("created_by", "created_at"),
        ]


class DatasetSearch(ByQuestion):
    kind = serializers.ChoiceField(Dataset.Kind.choices, required=False)


class DatasetsView(Resource):
    serializer_class = DatasetSerializer

    @extend_schema(parameters=[DatasetSearch], responses=DatasetSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Training datasets and gold sets, newest first."""
        self.require(Permission.READ)
        datasets = Dataset.objects.filter(question__project=self.project).select_related("created_by")
        return self.paged(self.narrowed(datasets, DatasetSearch))


class DatasetView(Resource):
    serializer_class = DatasetSerializer

    def get(self, request: Request, pk: int) -> Response:
        """A dataset's counts and provenance."""
        return self.show(self.load(Dataset, pk, Permission.READ))


class Freeze(Strict):
    trial = serializers.BooleanField(
        default=False, help_text="Take ungated labels too. A model trained on it can never be promoted."
    )
    balance = serializers.ChoiceField(
        training.BALANCES,
        required=False,
        help_text="How supplied groups are evened out. As last time, if left out.",
    )


class FreezeView(Resource):
    @extend_schema(request=Freeze, responses={202: JobSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Freeze the gated labels as a dataset. The first freeze sets gold and templates aside if need be."""
        question = self.load(Question, pk, Permission.ADMINISTER)
        return started(training.freeze(question, **self.valid(Freeze), actor=request.user))


class Train(Strict):
    standard = serializers.BooleanField(
        default=False, help_text="Use no mitigation method, whatever was recommended or is live."
    )


class TrainView(Resource):
    @extend_schema(request=Train, responses={202: JobSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Start a training run. Its model is then scored on gold and audited, unasked."""
        dataset = self.load(Dataset, pk, Permission.ADMINISTER)
        return started(training.train(dataset, **self.valid(Train), actor=request.user))


class ExportView(Resource):
    @extend_schema(request=None, responses=files("text/csv"))
    def post(self, request: Request, pk: int) -> HttpResponse:
        """A gated dataset as CSV, to train an outside model on. It is logged."""
        dataset = self.load(Dataset, pk, Permission.ADMINISTER)
        return download(export_training(dataset, actor=request.user), f"{dataset.question} {dataset}", "csv")
