"""What the resources that mirror the pages share: lists, ids in a body, and answers by name."""

import math
from collections.abc import Collection
from functools import cached_property
from typing import Any

from django import forms
from django.db.models import Model, QuerySet
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.forms import ReasonForm
from accounts.permissions import Permission, denied, permissions
from api.base import Endpoint, Strict
from catalog.models import Question
from engine.formats import MAX_BYTES, fold

# Room for a form's other fields.
MOST_FILE_BYTES = MAX_BYTES + (1 << 19)


class Id(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=2**62, **options)


class Ids(serializers.ListField):
    def __init__(self, **options: Any) -> None:
        super().__init__(child=Id(), max_length=500, default=list, **options)


class Number(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        if not math.isfinite(number := super().to_internal_value(data)):
            self.fail("invalid")
        return number


def like(form: type[forms.Form], name: str, **options: Any) -> serializers.Field:
    """A field with the limits of a page's text or number field, so that the two cannot drift apart."""
    field: Any = form.base_fields[name]
    options.setdefault("help_text", field.help_text or None)
    if isinstance(field, forms.CharField):
        return serializers.CharField(max_length=field.max_length, allow_blank=not field.required, **options)
    kind = Number if isinstance(field, forms.FloatField) else serializers.IntegerField
    return kind(min_value=field.min_value, max_value=field.max_value, **options)


def name_of(source: str, **options: Any) -> serializers.Field:
    """A person's name, or null where there is nobody."""
    return serializers.CharField(source=f"{source}.name", allow_null=True, read_only=True, **options)


def files(*media_types: str) -> dict[tuple[int, str], Any]:
    """The `responses` of an endpoint that gives a file."""
    kinds = [kind.partition(";")[0] for kind in media_types]
    return {
        (200, kind): OpenApiTypes.ANY if kind == "application/json" else OpenApiTypes.BINARY for kind in kinds
    }


def pick[Row: Model](rows: QuerySet[Row], pk: int, field: str) -> Row:
    """The row that a field names. Another project's gets the same error as one that does not exist."""
    if row := rows.filter(pk=pk).first():
        return row
    raise serializers.ValidationError({field: f"There is none with the id {pk} to choose here."})


def pick_each[Row: Model](rows: QuerySet[Row], ids: Collection[int], field: str) -> list[Row]:
    return [pick(rows, pk, field) for pk in dict.fromkeys(ids)]


def answer_index(question: Question, answer: str, field: str) -> int:
    """Answers go by name here. They are stored by their place."""
    for index, name in enumerate(question.answers):
        if fold(name) == fold(answer):
            return index
    raise serializers.ValidationError({field: f"The answers are: {', '.join(question.answers)}."})


class Reason(Strict):
    reason = like(ReasonForm, "reason", help_text="It goes on the record.")


class ByQuestion(Strict):
    question = Id(required=False)


class Resource(Endpoint):
    _searched = False

    @cached_property
    def held(self) -> set[Permission]:
        return permissions(self.request.user, self.project)

    def require_either(self, usual: Permission, other: Permission) -> None:
        if not self.held & {usual, other}:
            raise denied(usual)

    def query(self, serializer: type[serializers.Serializer]) -> dict[str, Any]:
        """The address's parameters, less those of paging."""
        self._searched, given = True, self.request.query_params.copy()
        for name in (self.paginator.page_query_param, self.paginator.page_size_query_param):
            given.pop(name, None)
        return self.valid(serializer, given)

    def paginate_queryset(self, queryset: Any) -> Any:
        # A list that has no filters must not seem to have applied one.
        if not self._searched:
            self.query(Strict)
        return super().paginate_queryset(queryset)

    def narrowed[Row: Model](
        self, rows: QuerySet[Row], serializer: type[serializers.Serializer] = ByQuestion
    ) -> QuerySet[Row]:
        """The rows that the parameters choose, newest first. Each field's `source` is its lookup."""
        return rows.filter(**self.query(serializer)).order_by("-pk")

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        # A caller that asks for text/csv gets its file, or an error in JSON.
        return super().perform_content_negotiation(request, force=True)

    def show(self, shown: Any, status: int = 200) -> Response:
        return Response(self.get_serializer(shown).data, status)
