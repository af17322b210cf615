from typing import Any

from rest_framework import serializers
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request

MOST_ROWS = 500


class PageSize(serializers.IntegerField):
    """One that is too large gives the largest page, whose `next` leads on."""

    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=1, help_text=f"At most {MOST_ROWS} are given.", **options)

    def to_internal_value(self, data: Any) -> int:
        return min(super().to_internal_value(data), MOST_ROWS)


class Place(serializers.Serializer):
    page = serializers.IntegerField(min_value=1, default=1)
    page_size = PageSize(default=50)


class Paging(PageNumberPagination):
    page_size_query_param = "page_size"
    invalid_page_message = "There is no page {page_number}. Follow `next` until it is null."

    def get_page_size(self, request: Request) -> int:
        place = Place(data=request.query_params)
        place.is_valid(raise_exception=True)
        return place.validated_data["page_size"]

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        return [
            {
                "name": name,
                "in": "query",
                "schema": {"type": "integer", "minimum": 1, "default": field.default},
            }
            | ({"description": field.help_text} if field.help_text else {})
            for name, field in Place().fields.items()
        ]
