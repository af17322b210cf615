"""Comparing mitigation methods, and training the one chosen."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.permissions import Permission
from api.base import Strict
from api.resources.base import Id, Resource, like, name_of
from api.resources.jobs import JobSerializer, started
from catalog.models import Comparison, Dataset
from engine.mitigation.methods import METHODS
from retraining.actions import mitigating
from retraining.mitigation.views import GroupReasonForm


class ComparisonSerializer(serializers.ModelSerializer):
    created_by = name_of("created_by")
    groupings = serializers.ListField(child=serializers.CharField())
    result = serializers.DictField(help_text="As `evenhand mitigate --json` prints it.")

    class Meta:
        model = Comparison
        fields = ["id", "dataset", "number", "groupings", "result", "created_by", "created_at"]


class ComparisonSearch(Strict):
    question = Id(required=False, source="dataset__question")
    dataset = Id(required=False)


class ComparisonsView(Resource):
    serializer_class = ComparisonSerializer

    @extend_schema(parameters=[ComparisonSearch], responses=ComparisonSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Comparisons of mitigation methods, newest first."""
        self.require(Permission.READ)
        rows = Comparison.objects.filter(dataset__question__project=self.project)
        return self.paged(self.narrowed(rows.select_related("created_by"), ComparisonSearch))


class ComparisonView(Resource):
    serializer_class = ComparisonSerializer

    def get(self, request: Request, pk: int) -> Response:
        """Every method's errors by group, the paper's table, and the recommendation if there is one."""
        return self.show(self.load(Comparison, pk, Permission.READ))


class Compare(Strict):
    groupings = serializers.ListField(
        child=serializers.CharField(max_length=200),
        max_length=50,
        help_text="Names, from the dataset's `record.groupings`. Several are crossed.",
    )


class CompareView(Resource):
    @extend_schema(request=Compare, responses={202: JobSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Compare mitigation methods on a training dataset."""
        dataset = self.load(Dataset, pk, Permission.STEER)
        return started(mitigating.compare(dataset, **self.valid(Compare), actor=request.user))


class ChooseMethod(Strict):
    method = serializers.ChoiceField(list(METHODS))
    group_reason = like(
        GroupReasonForm,
        "group_reason",
        required=False,
        help_text="For a method that needs the group at prediction time: why you may use it.",
    )


class ChooseView(Resource):
    @extend_schema(request=ChooseMethod, responses={202: JobSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Train a model by one of the methods compared. It is then scored on gold and audited, unasked."""
        comparison = self.load(Comparison, pk, Permission.ADMINISTER)
        return started(mitigating.choose(comparison, **self.valid(ChooseMethod), actor=request.user))


urlpatterns = [
    path("datasets/<int:pk>/comparisons/", CompareView.as_view(), name="api-compare"),
    path("comparisons/", ComparisonsView.as_view(), name="api-comparisons"),
    path("comparisons/<int:pk>/", ComparisonView.as_view(), name="api-comparison"),
    path("comparisons/<int:pk>/train/", ChooseView.as_view(), name="api-choose-method"),
]
