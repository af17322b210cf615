"""Answering rows, or a mitigated model's texts, with what each feature did."""

from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import OpenApiExample, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.base import Endpoint, Strict
from api.limits import TooLarge
from api.models import Token
from api.resources.serving import MOST_CHARACTERS, MOST_TEXTS, LiveModel, check_count, company_field
from catalog.predict import Case
from engine.formats import MAX_TEXT
from monitoring import tickets
from monitoring.actions import rating
from monitoring.actions.feedback import Questions

# Each value comes back with a sentence.
MOST_VALUES = 50_000


@extend_schema_field({"type": "object", "additionalProperties": {"nullable": True}})
class Values(serializers.Field):
    """Values keep their JSON type, so that the model can say which of them is wrong."""

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        if not isinstance(data, dict):
            raise serializers.ValidationError("Give an object, of values by name.")
        try:
            "".join(each for each in (*data, *data.values()) if isinstance(each, str)).encode()
        except UnicodeEncodeError:
            raise serializers.ValidationError("Surrogate characters are not allowed.") from None
        return data


class Predicting(Strict):
    question = serializers.CharField(help_text="Its name.")
    rows = serializers.ListField(
        child=Values(), required=False, help_text="Every feature by name, with null for a missing value."
    )
    texts = serializers.ListField(
        child=serializers.CharField(max_length=MAX_TEXT),
        required=False,
        help_text="Instead of `rows`, for a mitigated model of text. Each is answered whole.",
    )
    groups = serializers.ListField(
        child=Values(),
        required=False,
        help_text="Only for a method that needs the group: each row's, by grouping, with null if unknown.",
    )
    company = company_field()

    def to_internal_value(self, data: Any) -> Any:
        for field in ("rows", "texts", "groups"):
            check_count(data, field, MOST_TEXTS)
        return super().to_internal_value(data)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("rows" in attrs) == ("texts" in attrs):
            raise serializers.ValidationError("Give either rows or texts.")
        rows, texts = attrs.get("rows", []), attrs.get("texts", [])
        if sum(map(len, rows)) > MOST_VALUES or sum(map(len, texts)) > MOST_CHARACTERS:
            most = f"{MOST_VALUES:,} values" if rows else f"{MOST_CHARACTERS:,} characters"
            raise TooLarge(f"A request can hold at most {most}. Send it in parts.")
        cases = [*(Case(values=row) for row in rows), *map(Case, texts)]
        if len(groups := attrs.get("groups", [None] * len(cases))) != len(cases):
            raise serializers.ValidationError({"groups": "Give one for each row, in the same order."})
        for case, given in zip(cases, groups, strict=True):
            case.groups = given
        return attrs | {"cases": cases}


class Contribution(serializers.Serializer):
    feature = serializers.CharField()
    value = serializers.CharField(allow_null=True)
    effect = serializers.FloatField(help_text="Up the scale if above zero, in log-odds for each level.")
    sentence = serializers.CharField(help_text="The same, in plain words.")


class Prediction(serializers.Serializer):
    id = serializers.CharField(help_text="For feedback.")
    answer = serializers.CharField()
    probabilities = serializers.DictField(child=serializers.FloatField(), help_text="Not calibrated.")
    contributions = Contribution(many=True, help_text="Every feature, the strongest first.")
    note = serializers.CharField(help_text="Says if a group was used, or a category was never learnt.")


class Predicted(LiveModel):
    method = serializers.CharField()
    results = Prediction(many=True, help_text="One for each row or text, in order.")


class PredictView(Endpoint):
    purposes = [Token.Purpose.SERVE]

    @extend_schema(
        operation_id="predict",
        tags=["serving"],
        request=Predicting,
        responses=Predicted,
        examples=[
            OpenApiExample(
                "A row", {"question": "Confidence", "rows": [{"pace": 2.4, "room": None}]}, request_only=True
            )
        ],
    )
    def post(self, request: Request) -> Response:
        """The live model's answer to each row, and why. The rows are neither stored nor logged."""
        given = self.valid(Predicting)
        question, cases, company = (
            Questions(self.project).find(given["question"]),
            given["cases"],
            given["company"],
        )
        rated = rating.rate(question, cases, company=company)
        results = [
            {"id": tickets.issue(rated.version, company, case.text), **asdict(explanation)}
            for case, explanation in zip(cases, rated.explanations, strict=True)
        ]
        model = {"question": question.name, "model_version": rated.version.number}
        return Response({**model, "method": rated.version.method, "results": results})
