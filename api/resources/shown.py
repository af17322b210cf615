"""An item as the desk and the disputes give it, and the file of one that is a recording."""

from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from accounts.permissions import Permission
from annotation.actions.sitting import require_desk
from annotation.queries.cards import Shown, plain
from api.base import Strict
from api.resources.base import Id, Resource, files
from catalog.models import Item, Recording
from recordings.queries import handed_to
from recordings.streaming import stream


def spans(**options: Any) -> serializers.ListField:
    return serializers.ListField(
        child=serializers.ListField(child=Id(), min_length=2, max_length=2), **options
    )


class Playable(serializers.Serializer):
    url = serializers.CharField(help_text="Its file, for the same token. It takes a Range header.")
    has_picture = serializers.BooleanField()


class ShownItem(serializers.Serializer):
    kind = serializers.CharField(help_text="text, row or recording.")
    text = serializers.CharField(
        allow_null=True, help_text="A text, with each hidden name as [Name]. Null until they are found."
    )
    hidden = spans(allow_null=True, help_text="Where those names were, in the text before masking.")
    values = serializers.DictField(allow_null=True, help_text="A row's features.")
    recording = Playable(allow_null=True)


def described(seen: Shown | None, route: str, query: str) -> dict[str, Any]:
    """The fields of ShownItem. A recording's file is at that route."""
    found: dict[str, Any] = {"kind": seen.kind if seen else Item.Kind.TEXT.value}
    found |= dict.fromkeys(["text", "hidden", "values", "recording"])
    if seen is None:
        return found
    if seen.kind == Item.Kind.RECORDING:
        return found | {"recording": {"url": f"{reverse(route)}?{query}", "has_picture": seen.has_picture}}
    if seen.kind == Item.Kind.ROW:
        return found | {"values": seen.values}
    return found | {"text": plain(seen.text, seen.names), "hidden": seen.names}


class ByTurn(Strict):
    turn = Id()


class TurnRecordingView(Resource):
    @extend_schema(parameters=[ByTurn], responses=files("application/octet-stream"))
    def get(self, request: Request) -> HttpResponseBase:
        """The recording of one of your turns."""
        require_desk(request.user, self.project, self.held)
        own = handed_to(request.user, self.project, self.query(ByTurn)["turn"])
        return stream(request._request, get_object_or_404(own))


class ByItem(Strict):
    item = Id()


class DisputedRecordingView(Resource):
    @extend_schema(parameters=[ByItem], responses=files("application/octet-stream"))
    def get(self, request: Request) -> HttpResponseBase:
        """The recording of an item that you are to rule on."""
        self.require(Permission.ADJUDICATE)
        ours = Recording.objects.filter(item__project=self.project)
        return stream(request._request, get_object_or_404(ours, item=self.query(ByItem)["item"]))
