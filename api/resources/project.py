"""The token's project: its standards, its people and its event log."""

from collections import defaultdict

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts import events
from accounts.actions.projects import set_standards
from accounts.forms import StandardsForm
from accounts.models import Event, Role
from accounts.permissions import Permission, people_who
from annotation.models import Rater
from api.base import Strict
from api.models import Token
from api.resources.base import Id, Number, Resource, like, name_of

# An organiser chooses among linguists, and a reader among readers.
SEES = {
    Permission.ADMINISTER: Permission.VIEW,
    Permission.ORGANISE: Permission.LABEL,
    Permission.READ: Permission.READ,
}
WITH_PEOPLE = [Token.Purpose.READ, Token.Purpose.WORK, Token.Purpose.PEOPLE]


class Member(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    roles = serializers.ListField(child=serializers.ChoiceField(Role.values))


class ProjectSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    you = Member(help_text="The token's owner.")


class ProjectView(Resource):
    purposes = WITH_PEOPLE
    serializer_class = ProjectSerializer

    def get(self, request: Request) -> Response:
        """The token's project, and the roles that its owner holds there."""
        own = self.project.memberships.filter(user=request.user).order_by("role")
        you = {"id": request.user.pk, "name": request.user.name, "roles": [each.role for each in own]}
        return self.show({"id": self.project.pk, "name": self.project.name, "you": you})


def _share(name: str, *, allow_null: bool = False) -> Number:
    """The page takes percentage points."""
    points = like(StandardsForm, name)
    return Number(
        min_value=points.min_value / 100,
        max_value=points.max_value / 100,
        help_text=f"{StandardsForm.base_fields[name].label}, as a share: 0.02 is two points.",
        required=False,
        allow_null=allow_null,
    )


class Standards(Strict):
    kappa_threshold = like(StandardsForm, "kappa_threshold", required=False)
    min_items = like(StandardsForm, "min_items", required=False)
    rate_margin = _share("rate_margin")
    error_margin = _share("error_margin")
    accuracy_margin = _share("accuracy_margin")
    mae_margin = like(StandardsForm, "mae_margin", required=False)
    selection_margin = _share("selection_margin", allow_null=True)


class StandardsView(Resource):
    serializer_class = Standards

    def get(self, request: Request) -> Response:
        """What the gate and the audit ask for."""
        self.require(Permission.STEER)
        return self.show(self.project)

    def patch(self, request: Request) -> Response:
        """Change standards from now on. Only a manager can loosen one."""
        self.require(Permission.STEER)
        set_standards(self.project, **self.valid(Standards), actor=request.user)
        self.project.refresh_from_db()
        return self.show(self.project)


class MembersView(Resource):
    purposes = WITH_PEOPLE
    serializer_class = Member

    @extend_schema(responses=Member(many=True))
    def get(self, request: Request) -> Response:
        """The people whom you can give work to. An admin gets everyone."""
        self.require_either(Permission.READ, Permission.ORGANISE)
        seen = {role for held in self.held & SEES.keys() for role in SEES[held].roles}
        roles = defaultdict(list)
        for user, role in self.project.memberships.filter(role__in=seen).values_list("user", "role"):
            roles[user].append(role)
        people = people_who(Permission.VIEW, self.project).filter(pk__in=roles).order_by("pk")
        return self.paged([{"id": p.pk, "name": p.name, "roles": sorted(roles[p.pk])} for p in people])


class RaterSerializer(serializers.ModelSerializer):
    class Meta:
        model = Rater
        fields = ["id", "name", "origin", "active"]


class RatersView(Resource):
    serializer_class = RaterSerializer

    @extend_schema(responses=RaterSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Whoever has given labels: members, and names in imported files."""
        self.require(Permission.READ)
        return self.paged(self.project.raters.order_by("pk"))


class LogEntry(serializers.ModelSerializer):
    actor = name_of("actor", help_text="Null for Evenhand's own doing.")

    class Meta:
        model = Event
        fields = [
            *("id", "created_at", "actor", "actor_id", "action", "subject", "summary"),
            *("position", "sha256", "chain_hash"),
        ]


class LogSearch(Strict):
    words = serializers.CharField(required=False, max_length=200)
    actor = Id(required=False)
    action = serializers.CharField(required=False, max_length=50, help_text="Such as model.promoted.")
    since = serializers.DateField(required=False)
    until = serializers.DateField(required=False)


class LogView(Resource):
    serializer_class = LogEntry

    @extend_schema(parameters=[LogSearch], responses=LogEntry(many=True))
    def get(self, request: Request) -> Response:
        """The event log: who did what, newest first."""
        self.require(Permission.READ)
        return self.paged(events.search(self.project, **self.query(LogSearch)).order_by("-pk"))
