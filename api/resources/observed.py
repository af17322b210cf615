"""Audits of observed groups: tables of any model's predictions, and more ratings for a group."""

from django.forms import ValidationError
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.permissions import Permission
from api.base import Strict
from api.resources.base import MOST_FILE_BYTES, Resource, like, name_of
from api.resources.findings import FindingResource
from api.resources.jobs import JobSerializer, started
from audits.actions import observed
from audits.actions.ratings import ask_for_ratings
from audits.models import Finding, PredictionTable
from audits.table_forms import ColumnsForm, parse_cuts
from engine.formats import MAX_BYTES, fold


class TableSerializer(serializers.ModelSerializer):
    uploaded_by = name_of("uploaded_by")

    class Meta:
        model = PredictionTable
        fields = ["id", "name", "sha256", "record", "uploaded_by", "created_at"]


def _repeated(help_text: str) -> serializers.ListField:
    return serializers.ListField(
        child=serializers.CharField(max_length=500),
        max_length=50,
        default=list,
        help_text=f"{help_text} Repeat the field for each.",
    )


class NewTable(Strict):
    file = serializers.FileField(max_length=255, help_text="CSV, TSV or xlsx. Only its counts are kept.")
    name = like(ColumnsForm, "name")
    truth = serializers.CharField(max_length=500, help_text="The column of right answers.")
    prediction = serializers.CharField(max_length=500, help_text="The column of the model's answers.")
    self_reported = _repeated("Columns of groups that people gave for themselves.")
    perceived = _repeated("Columns of groups that others judged.")
    cuts = _repeated("To band a numeric group, as in age=35. A cut starts the band above it.")
    order = _repeated("Each level, lowest first. Numbers and familiar scales need none.")
    selected_from = like(ColumnsForm, "selected_from", default="")

    def validate_order(self, given: list[str]) -> list[str]:
        if len(given) == 1:
            raise ValidationError("Repeat the field for each level: -F order=low -F order=high.")
        return given

    def validate_cuts(self, given: list[str]) -> dict[str, list[float]]:
        parts = [each.rpartition("=") for each in given]
        if not all(column for column, _, _ in parts):
            raise ValidationError("Give a column and numbers, as in age=35.")
        return {column: parse_cuts(text) for column, _, text in parts}


class TablesView(Resource):
    serializer_class = TableSerializer
    parser_classes = [MultiPartParser]
    most_bytes = MOST_FILE_BYTES

    @extend_schema(responses=TableSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Uploaded tables of predictions, newest first. `audits/?table=ID` gives their audits."""
        self.require(Permission.READ)
        tables = self.project.prediction_tables.defer("counts").select_related("uploaded_by")
        return self.paged(tables.order_by("-pk"))

    @extend_schema(request=NewTable, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Audit any model's predictions by observed groups. The job's result is the audit."""
        self.require(Permission.STEER)
        given = self.valid(NewTable)
        sources = [(column, source) for source in observed.SOURCES for column in given.pop(source)]
        if not sources:
            raise serializers.ValidationError("Name the columns of groups, in self_reported or perceived.")
        if len({fold(column) for column, _ in sources}) < len(sources):
            raise serializers.ValidationError({"perceived": "Name each group column once."})
        data = given.pop("file").read(MAX_BYTES + 1)
        return started(
            observed.upload_table(self.project, data, sources=dict(sources), **given, actor=request.user)
        )


class AuditTableView(Resource):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Audit a table again, by today's standards."""
        table = self.load(PredictionTable, pk, Permission.STEER)
        return started(observed.audit_table(table, actor=request.user))


class RatingsView(FindingResource):
    @extend_schema(request=None)
    def post(self, request: Request, pk: int) -> Response:
        """For a finding of observed groups: send items of the worst-served group to labelling."""
        ask_for_ratings(self.load(Finding, pk, Permission.DECIDE), actor=request.user)
        return self.show_finding(pk)


urlpatterns = [
    path("prediction-tables/", TablesView.as_view(), name="api-prediction-tables"),
    path("prediction-tables/<int:pk>/audit/", AuditTableView.as_view(), name="api-audit-table"),
    path("findings/<int:pk>/ratings/", RatingsView.as_view(), name="api-more-ratings"),
]
