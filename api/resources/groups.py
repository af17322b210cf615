"""Groupings, and how a question's labels fall across them."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.errors import Refused
from accounts.permissions import Permission, people_who
from annotation.actions import group_files, groupings
from annotation.forms import groups as forms
from annotation.models import Gate
from annotation.queries.browsing import View
from annotation.summaries.groups import latest
from api.base import Strict
from api.resources.base import MOST_FILE_BYTES, Id, Ids, Number, Resource, like, pick, pick_each
from api.resources.batches import BatchResource, BatchSerializer
from api.resources.jobs import JobSerializer, started
from catalog.models import Grouping, Question
from engine.formats import MAX_BYTES, MAX_NAME
from engine.formats.keyed import read_groups


def _names(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(max_length=MAX_NAME), max_length=100, **options)


class GroupingSerializer(serializers.ModelSerializer):
    source = serializers.CharField(help_text="self_reported, perceived, unstated, or for a crossing mixed.")
    crossing = _names(help_text="The names of the groupings that it crosses.")
    bins = serializers.ListField(child=Number())
    merges = serializers.DictField(child=serializers.CharField())

    class Meta:
        model = Grouping
        fields = [
            "id",
            "name",
            "source",
            "used",
            "question",
            "combine",
            "crossing",
            "bins",
            "merges",
            "others",
        ]


class PerceivedGrouping(Strict):
    name = like(forms.PerceivedForm, "name")
    combine = serializers.ChoiceField(Grouping.Combine.choices, default=Grouping.Combine.MODE.value)
    question = Id(required=False, help_text="The question on which people rate it.")
    answers = _names(required=False, help_text="Or the answers of a new question.")

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if ("question" in given) == ("answers" in given):
            raise serializers.ValidationError({"answers": "Give either these or a question."})
        return super().validate(given)


class GroupingsView(Resource):
    serializer_class = GroupingSerializer

    @extend_schema(responses=GroupingSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The project's groupings. Each says whether it is self-reported or perceived."""
        self.require(Permission.READ)
        return self.paged(self.project.groupings.order_by("pk"))

    @extend_schema(request=PerceivedGrouping, responses={201: GroupingSerializer})
    def post(self, request: Request) -> Response:
        """Add a grouping that people rate, as they perceive it."""
        self.require(Permission.ADMINISTER)
        given = self.valid(PerceivedGrouping)
        if "answers" in given:
            return self.show(groupings.ask_for(self.project, **given, actor=request.user), 201)
        question = pick(self.project.questions.all(), given.pop("question"), "question")
        return self.show(groupings.rate_by(question, **given, actor=request.user), 201)


class GroupingChange(Strict):
    source = serializers.ChoiceField([source.value for source, _ in forms.STATED], required=False)
    used = serializers.BooleanField(required=False, help_text="Whether datasets and audits take it.")
    bins = serializers.ListField(
        child=Number(), max_length=49, required=False, help_text="Each is the lowest value of the band above."
    )
    merges = serializers.DictField(
        child=serializers.CharField(max_length=MAX_NAME), required=False, help_text="New names, by old name."
    )
    others = like(forms.GroupingForm, "others", required=False, help_text="For known values not in `merges`.")


class GroupingView(Resource):
    serializer_class = GroupingSerializer

    def get(self, request: Request, pk: int) -> Response:
        """A grouping."""
        return self.show(self.load(Grouping, pk, Permission.READ))

    @extend_schema(request=GroupingChange)
    def patch(self, request: Request, pk: int) -> Response:
        """State its source, bin it, merge its groups, or take it out of use."""
        grouping = self.load(Grouping, pk, Permission.STEER)
        return self.show(groupings.change(grouping, **self.valid(GroupingChange), actor=request.user))


class Crossing(Strict):
    groupings = Ids()


class CrossView(Resource):
    serializer_class = GroupingSerializer

    @extend_schema(request=Crossing, responses={201: GroupingSerializer})
    def post(self, request: Request) -> Response:
        """Add a grouping of the intersections of others."""
        self.require(Permission.STEER)
        parts = pick_each(self.project.groupings.all(), self.valid(Crossing)["groupings"], "groupings")
        return self.show(groupings.cross(self.project, parts, actor=request.user), 201)


class GroupRaters(Strict):
    raters = like(forms.SendForm, "raters", default=3)
    people = Ids(help_text="The members who rate it. With none, everyone who labels.")


class SendView(BatchResource):
    serializer_class = BatchSerializer

    @extend_schema(request=GroupRaters, responses={201: BatchSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Have people rate a perceived group, for every item that has not been sent yet."""
        grouping, given = self.load(Grouping, pk, Permission.STEER), self.valid(GroupRaters)
        given["people"] = pick_each(people_who(Permission.LABEL, self.project), given["people"], "people")
        return self.show(
            self.described([groupings.send_to_raters(grouping, **given, actor=request.user)])[0], 201
        )


class GroupFile(Strict):
    file = serializers.FileField(max_length=255, help_text="A table with a column of the items' ids.")
    source = serializers.ChoiceField([source.value for source, _ in forms.STATED])
    id_column = like(forms.GroupFileForm, "id_column", default="")
    columns = _names(default=list, help_text="Those of groups. If left out, every other column.")
    batch = Id(required=False, help_text="Match ids in this batch alone.")
    replace = serializers.BooleanField(default=False, help_text="Replace the groups that differ.")


class GroupsAdded(serializers.Serializer):
    summary = serializers.CharField()
    items = serializers.IntegerField()
    groupings = _names()
    unmatched = serializers.IntegerField(help_text="Ids in the file that no item has.")
    warnings = serializers.ListField(child=serializers.CharField())


class GroupFileView(Resource):
    serializer_class = GroupsAdded
    parser_classes = [MultiPartParser]
    most_bytes = MOST_FILE_BYTES

    @extend_schema(request=GroupFile, responses={201: GroupsAdded})
    def post(self, request: Request) -> Response:
        """Give groups to items that are already here, from a table keyed by their ids."""
        self.require(Permission.ADMINISTER)
        given = self.valid(GroupFile)
        file, told = given.pop("file"), {name: given.pop(name) for name in ("id_column", "columns")}
        if "batch" in given:
            gates = Gate.objects.filter(question__project=self.project)
            given["batch"] = pick(gates, given["batch"], "batch").batch
        sheet = read_groups(file.read(MAX_BYTES + 1), file.name, **told)
        added = group_files.add_groups(self.project, sheet, name=file.name, **given, actor=request.user)
        return self.show(vars(added) | {"summary": added.summary, "warnings": sheet.warnings}, 201)


class LabelsByGroup(serializers.Serializer):
    headline = serializers.CharField()
    contrast = serializers.CharField(help_text="The widest gap, where labels differ.")
    levels = _names()
    counts = serializers.DictField(child=serializers.ListField(child=serializers.IntegerField()))
    unknown = serializers.IntegerField()
    test = serializers.CharField(allow_null=True, help_text="chi-squared or permutation.")
    statistic = serializers.FloatField(allow_null=True)
    p = serializers.FloatField(allow_null=True, help_text="Null if there is nothing to compare.")
    small = serializers.ListField(child=_names(), help_text="The group and level of each small cell.")
    warning = serializers.CharField()


class GroupRatings(serializers.Serializer):
    items = serializers.IntegerField()
    tied = serializers.IntegerField()
    agreement = serializers.FloatField(allow_null=True, help_text="The mean share of the commonest answer.")
    overlap = serializers.IntegerField(help_text="Items on which one person answered both questions.")
    gate_shut = serializers.BooleanField()


class GroupDivision(serializers.Serializer):
    name = serializers.CharField(source="grouping.name")
    source = serializers.CharField(source="grouping.source")
    distribution = LabelsByGroup(source="found", allow_null=True)
    problem = serializers.CharField(help_text="Why there is no distribution, if there is none.")
    rated = GroupRatings(allow_null=True)


class GroupsOverview(serializers.Serializer):
    headline = serializers.CharField()
    items = serializers.IntegerField()
    ungated = serializers.IntegerField(help_text="Those of them that have not passed the gate.")
    held_back = serializers.IntegerField(help_text="Not counted, as you may yet rate them.")
    groupings = GroupDivision(source="divisions", many=True)
    counted_at = serializers.DateTimeField(allow_null=True, help_text="Set if labels may have come since.")


class DistributionView(Resource):
    serializer_class = GroupsOverview

    @extend_schema(responses={200: GroupsOverview, 202: JobSerializer})
    def get(self, request: Request, pk: int) -> Response:
        """The question's labels by group and intersection, each with its test.

        A job counts those of a large question. Until it first has, this gives the job, with status 202.
        """
        found = latest(View(self.load(Question, pk, Permission.READ), request.user))
        if found.job and not found.counted:
            if not found.job.active:
                raise Refused(
                    f"Job {found.job.pk}, which counts them, has stopped. An admin can run it again."
                )
            return started(found.job)
        return self.show(vars(found.overview) | {"counted_at": found.counted})


urlpatterns = [
    path("groupings/", GroupingsView.as_view(), name="api-groupings"),
    path("groupings/crossings/", CrossView.as_view(), name="api-cross-groupings"),
    path("groupings/imports/", GroupFileView.as_view(), name="api-import-groups"),
    path("groupings/<int:pk>/", GroupingView.as_view(), name="api-grouping"),
    path("groupings/<int:pk>/send/", SendView.as_view(), name="api-send-grouping"),
    path("questions/<int:pk>/groups/", DistributionView.as_view(), name="api-groups"),
]
