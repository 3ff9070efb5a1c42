"""How routes are described in the OpenAPI schema."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from rest_framework.fields import TimeField


class Schema(AutoSchema):
    """Adds what all routes share: the role that they need, and the shape of errors."""

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            needs = f"Needs the role `{self.view.roles[self.method]}`."  # type: ignore[attr-defined]
            operation["description"] = f"{operation.get('description', '')}\n\n{needs}".strip()
            error = {"type": "object", "properties": {"detail": {"type": "string"}}, "required": ["detail"]}
            operation["responses"]["default"] = {
                "description": "An error. `detail` names the cause.",
                "content": {"application/json": {"schema": error}},
            }
        return operation

    def _map_serializer_field(self, field: Any, *args: Any, **kwargs: Any) -> Any:
        mapped = super()._map_serializer_field(field, *args, **kwargs)
        if isinstance(field, TimeField):
            # OpenAPI's format `time` needs an offset, which a time on the wall clock does not have.
            del mapped["format"]
            mapped["example"] = "06:00"
        return mapped


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = "web.api.authentication.BearerAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
