"""Lists are `{"count", "next", "results"}`, and take `limit` and `offset`."""

from typing import Any

from rest_framework.pagination import LimitOffsetPagination
from rest_framework.response import Response


class Pagination(LimitOffsetPagination):
    default_limit = 100
    max_limit = 1000

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"count": self.count, "next": self.get_next_link(), "results": data})

    def get_paginated_response_schema(self, schema: Any) -> Any:
        paginated = super().get_paginated_response_schema(schema)
        del paginated["properties"]["previous"]
        return paginated
