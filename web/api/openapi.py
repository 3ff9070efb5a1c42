"""How routes are described in the OpenAPI schema."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema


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


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = "web.api.authentication.BearerAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
