"""What every endpoint is built on. An endpoint loads, validates, and calls an action or a query."""

from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

from django.db.models import Model, QuerySet
from django.http import Http404
from rest_framework import serializers
from rest_framework.exceptions import ParseError, Throttled
from rest_framework.generics import GenericAPIView
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.models import Project
from accounts.pages import found
from accounts.permissions import Permission, require
from api import limits


class Strict(serializers.Serializer):
    """Refuses a field that it does not know, so that a misspelt one is not dropped in silence."""

    def get_fields(self) -> dict[str, serializers.Field]:
        fields = super().get_fields()
        for field in fields.values():
            each = getattr(field, "child", field)
            if isinstance(each, serializers.ChoiceField):
                each.error_messages["invalid_choice"] = f"Choose one of: {', '.join(map(str, each.choices))}."
            elif isinstance(each, serializers.FileField):
                each.error_messages["invalid"] = "Send the file itself: with curl, put @ before its name."
        return fields

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := [name for name in data if name not in self.fields]):
            known = f"There is no such field. There are: {', '.join(self.fields) or 'none'}."
            raise serializers.ValidationError({name[:50]: [known] for name in unknown})
        return super().to_internal_value(data)


class Endpoint(GenericAPIView):
    """The token names the project and the actor. Let Refused, BadInput and PermissionDenied pass."""

    # With none, reading takes a read or work token, and writing a work token.
    purposes: Sequence[str] = ()
    most_bytes = limits.MOST_BYTES
    _seated = False

    @property
    def project(self) -> Project:
        return self.request.auth.project

    def require(self, permission: Permission) -> None:
        require(self.request.user, permission, self.project)

    def load[Row: Model](self, rows: type[Row] | QuerySet[Row], pk: int, permission: Permission) -> Row:
        """The row with that id. Another project's does not exist, even if the token's owner belongs there."""
        row = found(rows, pk)
        if row.project != self.project:  # type: ignore[attr-defined]
            raise Http404
        self.require(permission)
        return row

    def valid(self, serializer: type[serializers.Serializer], data: Any = None) -> dict[str, Any]:
        """The request's body, or `data`, once it fits `serializer`."""
        try:
            bound = serializer(data=self.request.data if data is None else data)
            bound.is_valid(raise_exception=True)
        except RecursionError:
            raise ParseError("The JSON is nested too deeply.") from None
        return bound.validated_data

    def paged(self, rows: QuerySet[Any] | Sequence[Any]) -> Response:
        """A page of `rows`, as `serializer_class` shows them."""
        return self.get_paginated_response(self.get_serializer(self.paginate_queryset(rows), many=True).data)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        limits.check_size(request, self.most_bytes)
        # Before anything that can wait, as the rate's count does for the database.
        limits.take_seat()
        self._seated = True
        super().initial(request, *args, **kwargs)
        # Ignored, `close/?withdraw=true` would close a batch that was meant to be withdrawn.
        if request.method not in SAFE_METHODS and request.query_params:
            raise ParseError(f"A {request.method} takes its fields in the body, and none in the address.")

    def throttled(self, request: Request, wait: float) -> NoReturn:
        raise Throttled(wait, f"This token may make {request.auth.per_minute:,} requests a minute.")

    def dispatch(self, *args: Any, **kwargs: Any) -> Any:
        try:
            response = super().dispatch(*args, **kwargs)
        finally:
            if self._seated:
                limits.seats.release()
        response["Cache-Control"] = "no-store"
        return response
