"""A project's people: their roles, invitations, and who is handed work."""

from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.actions import links, projects
from accounts.forms import InviteForm
from accounts.models import Link, Role, User
from accounts.pages import site_address
from accounts.permissions import Permission, people_who
from annotation.actions import organising
from annotation.queries import overview
from annotation.queries.work import active_linguists
from api.base import Strict
from api.models import Token
from api.resources.base import Id, Resource, like, name_of, pick
from api.resources.project import Member


class PeopleResource(Resource):
    # Access that is given here outlives the token, so a `work` token may not give it.
    purposes = [Token.Purpose.PEOPLE]


def _roles(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.ChoiceField(Role.values), max_length=50, **options)


class Roles(Strict):
    roles = _roles(help_text="With none they leave the project, and their work stays.")


class RolesView(PeopleResource):
    serializer_class = Member

    @extend_schema(request=Roles)
    def put(self, request: Request, member: int) -> Response:
        """Replace a member's roles. It takes a `people` token."""
        self.require(Permission.ADMINISTER)
        person: User = get_object_or_404(people_who(Permission.VIEW, self.project), pk=member)
        roles = sorted(set(self.valid(Roles)["roles"]))
        projects.set_roles(self.project, person, roles, actor=request.user)
        return self.show({"id": person.pk, "name": person.name, "roles": roles})


class Invitation(serializers.ModelSerializer):
    roles = _roles()
    created_by = name_of("made_by")

    class Meta:
        model = Link
        fields = ["id", "note", "roles", "created_by", "expires_at"]


class NewInvitation(Strict):
    roles = _roles(allow_empty=False)
    note = like(InviteForm, "note", default="", help_text="Who it is for.")


class Invited(Invitation):
    url = serializers.SerializerMethodField(help_text="It works once, for seven days, and is given only now.")

    class Meta(Invitation.Meta):
        fields = [*Invitation.Meta.fields, "url"]

    def get_url(self, link: Link) -> str:
        return self.context["url"]


class InvitationsView(PeopleResource):
    serializer_class = Invitation

    @extend_schema(responses=Invitation(many=True))
    def get(self, request: Request) -> Response:
        """Invitations that are still open, newest first. It takes a `people` token."""
        self.require(Permission.ADMINISTER)
        return self.paged(links.waiting(self.project).select_related("made_by").order_by("-pk"))

    @extend_schema(request=NewInvitation, responses={201: Invited})
    def post(self, request: Request) -> Response:
        """Make a link that gives roles to whoever uses it first. It takes a `people` token."""
        self.require(Permission.ADMINISTER)
        given = self.valid(NewInvitation)
        made = links.invite(self.project, sorted(set(given["roles"])), given["note"], actor=request.user)
        url = site_address(request._request) + made
        return Response(Invited(links.at(made), context={"url": url}).data, 201)


class InvitationView(PeopleResource):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, invitation: int) -> Response:
        """Withdraw an invitation. It takes a `people` token."""
        self.require(Permission.ADMINISTER)
        link = get_object_or_404(links.waiting(self.project), pk=invitation)
        links.withdraw(self.project, link.pk, actor=request.user)
        return Response(status=204)


class Linguist(serializers.Serializer):
    id = serializers.IntegerField(source="person.pk", help_text="As in `members`.")
    name = serializers.CharField(source="person.name")
    active = serializers.BooleanField(help_text="Whether they are handed work.")
    answered = serializers.IntegerField()
    skipped = serializers.IntegerField()


class LinguistsView(Resource):
    serializer_class = Linguist

    @extend_schema(responses=Linguist(many=True))
    def get(self, request: Request) -> Response:
        """Whoever labels here, or has done, with their counts."""
        self.require(Permission.ORGANISE)
        return self.paged(overview.people(self.project))


class LinguistResource(Resource):
    serializer_class = Linguist

    def line(self, member: int) -> dict[str, Any]:
        self.require(Permission.ORGANISE)
        for line in overview.people(self.project):
            if line["person"].pk == member:
                return line
        raise Http404


class Activity(Strict):
    active = serializers.BooleanField()


class LinguistView(LinguistResource):
    @extend_schema(request=Activity)
    def put(self, request: Request, member: int) -> Response:
        """Stop handing someone work, or start again. Their labels stay, and still count."""
        person = self.line(member)["person"]
        organising.set_active(self.project, person, **self.valid(Activity), actor=request.user)
        return self.show(self.line(member))


class Successor(Strict):
    successor = Id(help_text="An active linguist.")


class HandOnView(LinguistResource):
    @extend_schema(request=Successor, responses={204: None})
    def post(self, request: Request, member: int) -> Response:
        """Put someone else in their place in each unfinished batch. Their labels stay."""
        leaver = self.line(member)["person"]
        successor = pick(active_linguists(self.project), self.valid(Successor)["successor"], "successor")
        organising.reassign(self.project, leaver, successor, actor=request.user)
        return Response(status=204)


urlpatterns = [
    path("members/<int:member>/roles/", RolesView.as_view(), name="api-roles"),
    path("invitations/", InvitationsView.as_view(), name="api-invitations"),
    path("invitations/<int:invitation>/", InvitationView.as_view(), name="api-invitation"),
    path("linguists/", LinguistsView.as_view(), name="api-linguists"),
    path("linguists/<int:member>/", LinguistView.as_view(), name="api-linguist"),
    path("linguists/<int:member>/hand-on/", HandOnView.as_view(), name="api-hand-on"),
]
