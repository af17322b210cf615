"""Highlighting, and what users say of it."""

from typing import Any

from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.base import Endpoint, Strict
from api.limits import TooLarge
from api.models import Token
from engine import sentences
from monitoring.actions import feedback, serving
from monitoring.models import Outcome

MOST_TEXTS = 1_000
MOST_CHARACTERS = 200_000
MOST_SENTENCES = 2_000
LONGEST_REPORT = 2_000


def company_field() -> serializers.CharField:
    return serializers.CharField(
        max_length=100,
        default="",
        allow_blank=True,
        help_text="Your own id for the customer. Never a person's.",
    )


def _text_field(**options: Any) -> serializers.CharField:
    # Trimming would shift every offset.
    return serializers.CharField(allow_blank=True, trim_whitespace=False, **options)


def check_count(given: Any, field: str, most: int) -> None:
    """Before validation, which would take long over a list that is far too long."""
    if isinstance(given, dict) and isinstance(given.get(field), list) and len(given[field]) > most:
        raise TooLarge(f"A request can hold at most {most:,} {field}. Send them in parts.")


class Highlighting(Strict):
    text = _text_field(required=False, help_text="One text. Give this or `texts`.")
    texts = serializers.ListField(child=_text_field(), required=False, max_length=MOST_TEXTS)
    company = company_field()
    questions = serializers.ListField(
        child=serializers.CharField(), default=list, max_length=100, help_text="Names. All, if left out."
    )

    def to_internal_value(self, data: Any) -> Any:
        check_count(data, "texts", MOST_TEXTS)
        return super().to_internal_value(data)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("text" in attrs) == ("texts" in attrs):
            raise serializers.ValidationError("Give either text or texts.")
        texts = attrs["texts"] = [attrs.pop("text")] if "text" in attrs else attrs["texts"]
        if sum(map(len, texts)) > MOST_CHARACTERS:
            raise TooLarge(f"A request can hold at most {MOST_CHARACTERS:,} characters. Send it in parts.")
        if sum(len(sentences.split(text)) for text in texts) > MOST_SENTENCES:
            raise TooLarge(f"A request can hold at most {MOST_SENTENCES:,} sentences. Send it in parts.")
        return attrs


class Span(serializers.Serializer):
    text = serializers.CharField()
    start = serializers.IntegerField(help_text="In code points of the text as it was sent.")
    end = serializers.IntegerField()


class Word(Span):
    weight = serializers.FloatField(help_text="How far it moved the flag's log-odds.")


class LiveModel(serializers.Serializer):
    question = serializers.CharField()
    model_version = serializers.IntegerField()


class Highlight(LiveModel, Span):
    id = serializers.CharField(help_text="For feedback.")
    answer = serializers.CharField()
    score = serializers.FloatField()
    words = Word(many=True, help_text="What drove the flag, the strongest first.")


class Result(serializers.Serializer):
    highlights = Highlight(many=True)


class Highlighted(serializers.Serializer):
    results = Result(many=True, help_text="One for each text, in order.")
    models = LiveModel(many=True, help_text="The models that answered.")


class HighlightView(Endpoint):
    purposes = [Token.Purpose.SERVE]

    @extend_schema(
        operation_id="highlight",
        tags=["serving"],
        request=Highlighting,
        responses=Highlighted,
        examples=[OpenApiExample("A text", {"text": "Maria is too abrasive."}, request_only=True)],
    )
    def post(self, request: Request) -> Response:
        """The sentences that the project's live models flag. The text is neither stored nor logged."""
        return Response(serving.serve(self.project, **self.valid(Highlighting)))


class Feedback(Strict):
    outcome = serializers.ChoiceField(Outcome.values)
    id = serializers.CharField(
        required=False, max_length=2_000, help_text="The highlight's. Not for `missed`."
    )
    text = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=MOST_CHARACTERS,
        help_text="The sentence, for `wrongly_flagged` or `missed`. It is kept masked, to be labelled.",
    )
    question = serializers.CharField(required=False, help_text="For `missed`.")
    company = company_field()

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        missed = attrs["outcome"] == Outcome.MISSED
        if lacking := [name for name in (("question", "text") if missed else ("id",)) if not attrs.get(name)]:
            raise serializers.ValidationError(dict.fromkeys(lacking, f"{attrs['outcome']} needs this field."))
        if missed and len(attrs["text"]) > LONGEST_REPORT:
            raise serializers.ValidationError({"text": "Send only the sentence that was missed."})
        return attrs


class Recorded(serializers.Serializer):
    outcome = serializers.ChoiceField(Outcome.values)
    repeated = serializers.BooleanField(help_text="It had been counted already.")


class FeedbackView(Endpoint):
    purposes = [Token.Purpose.SERVE]

    @extend_schema(operation_id="feedback", tags=["serving"], request=Feedback, responses=Recorded)
    def post(self, request: Request) -> Response:
        """What a user made of a highlight, or a sentence that lacked one.

        A repeat counts once. Another outcome for the same highlight replaces the first.
        """
        given = self.valid(Feedback)
        outcome, text = given["outcome"], given["text"]
        if outcome == Outcome.MISSED:
            news = feedback.report_missed(
                self.project, given["question"], text, company=given["company"], actor=request.user
            )
        else:
            news = feedback.answer_highlight(
                self.project, given["id"], outcome, text=text, actor=request.user
            )
        return Response({"outcome": outcome, "repeated": not news})
