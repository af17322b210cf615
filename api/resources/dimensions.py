"""What audits test beside gender and race."""

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.permissions import Permission
from api.base import Strict
from api.resources.base import MOST_FILE_BYTES, Resource
from audits.actions import dimensions
from audits.forms import DimensionForm
from audits.models import Dimension
from engine.formats import MAX_BYTES
from engine.parity.lists import MOST_LISTS, READY_MADE, read_lists


class DimensionSerializer(serializers.ModelSerializer):
    kind = serializers.CharField(help_text="term or name.")
    groups = serializers.SerializerMethodField(help_text="Each group's terms or names.")

    class Meta:
        model = Dimension
        fields = ["id", "name", "kind", "groups"]

    def get_groups(self, dimension: Dimension) -> dict[str, list[str]]:
        return {group: [entry for entry, _ in entries] for group, entries in dimension.groups}


class NewDimensions(Strict):
    ready = serializers.ListField(
        child=serializers.ChoiceField(list(READY_MADE)),
        default=list,
        max_length=MOST_LISTS,
        help_text="Ready-made lists.",
    )
    file = serializers.FileField(default=None, help_text=DimensionForm.base_fields["file"].help_text)
    binomial = serializers.BooleanField(default=False, help_text=DimensionForm.base_fields["binomial"].label)


class DimensionsAdded(serializers.Serializer):
    dimensions = DimensionSerializer(many=True)


class DimensionsView(Resource):
    serializer_class = DimensionSerializer
    parser_classes = [JSONParser, MultiPartParser]
    most_bytes = MOST_FILE_BYTES

    @extend_schema(responses=DimensionSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The project's own dimensions, which every audit tests beside gender and race."""
        self.require(Permission.STEER)
        return self.paged(self.project.dimensions.order_by("pk"))

    @extend_schema(request=NewDimensions, responses={201: DimensionsAdded})
    def post(self, request: Request) -> Response:
        """Add dimensions. Each question's live and newest models are then audited again."""
        self.require(Permission.STEER)
        given = self.valid(NewDimensions)
        lists = [READY_MADE[name] for name in dict.fromkeys(given["ready"])]
        if file := given["file"]:
            rule = "binomial" if given["binomial"] else "share"
            lists += read_lists(file.read(MAX_BYTES + 1), file.name, neutral_rule=rule)
        if not lists:
            raise serializers.ValidationError(f"Give a file, or in ready any of: {', '.join(READY_MADE)}.")
        dimensions.add_dimensions(self.project, lists, actor=request.user)
        added = self.project.dimensions.filter(name__in=[each.name for each in lists]).order_by("pk")
        return Response(DimensionsAdded({"dimensions": added}).data, 201)


class DimensionView(Resource):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, dimension: int) -> Response:
        """Stop testing a dimension. Past audits and findings stay."""
        self.require(Permission.DECIDE)
        row = get_object_or_404(self.project.dimensions, pk=dimension)
        dimensions.remove_dimension(row, actor=request.user)
        return Response(status=204)


urlpatterns = [
    path("dimensions/", DimensionsView.as_view(), name="api-dimensions"),
    path("dimensions/<int:dimension>/", DimensionView.as_view(), name="api-dimension"),
]
