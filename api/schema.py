from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema

from api.errors import Error


class Schema(AutoSchema):
    """Gives every operation a summary, and the one error shape."""

    def get_summary(self) -> str:
        return " ".join(self.get_description().split()).partition(". ")[0].removesuffix(".")

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            content = {"application/json": {"schema": self.resolve_serializer(Error, "response").ref}}
            operation["responses"]["default"] = {"description": "An error.", "content": content}
        return operation


class Bearer(OpenApiAuthenticationExtension):
    target_class = "api.authentication.TokenAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
