"""Findings: disparities that wait for a manager's decision."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.permissions import Permission, people_who
from api.base import Strict
from api.resources.audits import ByModel
from api.resources.base import Id, Reason, Resource, like, name_of, pick
from audits.actions import findings, mismatches
from audits.forms import CommentForm
from audits.models import Comment, Finding
from audits.queries import in_project


class FindingSerializer(serializers.ModelSerializer):
    model = serializers.IntegerField(source="version_id", allow_null=True, help_text="Null for a table.")
    batch = serializers.IntegerField(source="gate_id", allow_null=True, help_text="Sent to repair it.")
    waiting = serializers.BooleanField(help_text="A manager has yet to decide.")

    class Meta:
        model = Finding
        fields = [
            *("id", "kind", "model", "table", "audit", "dimension", "state", "waiting", "assignee"),
            *("decided_by", "reason", "batch", "created_at"),
        ]


class FindingSearch(ByModel):
    state = serializers.ChoiceField(Finding.State.choices, required=False)
    assignee = Id(required=False)


class FindingResource(Resource):
    serializer_class = FindingSerializer

    def show_finding(self, pk: int) -> Response:
        """As it stands after an action."""
        return self.show(Finding.objects.get(pk=pk))


class FindingsView(FindingResource):
    @extend_schema(parameters=[FindingSearch], responses=FindingSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Findings, newest first."""
        self.require(Permission.READ)
        rows = Finding.objects.filter(in_project(self.project))
        return self.paged(self.narrowed(rows, FindingSearch))


class FindingDetail(FindingSerializer):
    result = serializers.DictField(help_text="The audit's figures for this dimension.")
    mismatches = serializers.ListField(child=serializers.DictField(), help_text="From open templates.")

    class Meta(FindingSerializer.Meta):
        fields = [*FindingSerializer.Meta.fields, "result", "mismatches"]


class FindingView(Resource):
    serializer_class = FindingDetail

    def get(self, request: Request, pk: int) -> Response:
        """A finding, with its figures and examples."""
        return self.show(self.load(Finding, pk, Permission.READ))


class Assignee(Strict):
    assignee = Id(allow_null=True, help_text="A member who reads evidence, or null for nobody.")


class AssignView(FindingResource):
    @extend_schema(request=Assignee)
    def post(self, request: Request, pk: int) -> Response:
        """Name who looks into it. The decision stays a manager's."""
        finding, chosen = self.load(Finding, pk, Permission.STEER), self.valid(Assignee)["assignee"]
        members = people_who(Permission.VIEW, self.project)
        findings.assign(
            finding, None if chosen is None else pick(members, chosen, "assignee"), actor=request.user
        )
        return self.show_finding(pk)


class SendView(FindingResource):
    @extend_schema(request=None)
    def post(self, request: Request, pk: int) -> Response:
        """Send its mismatches to blind labelling, to feed the next retrain."""
        mismatches.send_to_labelling(self.load(Finding, pk, Permission.DECIDE), actor=request.user)
        return self.show_finding(pk)


class DismissView(FindingResource):
    @extend_schema(request=Reason)
    def post(self, request: Request, pk: int) -> Response:
        """Close it without repair. The audit's verdict still bars promotion."""
        finding = self.load(Finding, pk, Permission.DECIDE)
        findings.dismiss(finding, **self.valid(Reason), actor=request.user)
        return self.show_finding(pk)


class CommentSerializer(serializers.ModelSerializer):
    author = name_of("author")

    class Meta:
        model = Comment
        fields = ["id", "author", "text", "created_at"]


class NewComment(Strict):
    text = like(CommentForm, "text")


class CommentsView(Resource):
    serializer_class = CommentSerializer

    @extend_schema(responses=CommentSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """A finding's discussion, oldest first."""
        finding = self.load(Finding, pk, Permission.READ)
        return self.paged(finding.comments.select_related("author").order_by("pk"))

    @extend_schema(request=NewComment, responses={201: CommentSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Add to the discussion."""
        finding = self.load(Finding, pk, Permission.READ)
        return self.show(findings.comment(finding, **self.valid(NewComment), actor=request.user), 201)
