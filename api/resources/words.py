"""A project's own names to mask and words to keep."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.permissions import Permission
from api.base import Strict
from api.resources.base import Resource
from catalog.words import current_list, words_in
from engine.language.own_words import MAX_ENTRIES
from retraining.actions.words import set_words


def _entries(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), max_length=MAX_ENTRIES, help_text=help_text)


class Words(Strict):
    names = _entries("People whom the masker misses.")
    keep = _entries("Products, teams and places that it takes for people.")
    sha256 = serializers.CharField(
        source="seen",
        required=False,
        allow_blank=True,
        max_length=64,
        help_text="Send it back as it was read, so that someone else's change is not overwritten.",
    )


class WordsView(Resource):
    serializer_class = Words

    def get(self, request: Request) -> Response:
        """The project's names to mask, and words to keep."""
        self.require(Permission.ADMINISTER)
        word_list = current_list(self.project.pk)
        return self.show(words_in(word_list).to_json() | {"seen": word_list or ""})

    @extend_schema(request=Words)
    def put(self, request: Request) -> Response:
        """Replace both lists. The desk follows at once, and models from the next freeze."""
        self.require(Permission.ADMINISTER)
        set_words(self.project, **self.valid(Words), actor=request.user)
        return self.get(request)


urlpatterns = [path("project/words/", WordsView.as_view(), name="api-words")]
