"""JMESPath expressions from a tenant."""

from typing import Any

import jmespath
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from jmespath.exceptions import JMESPathError

MAX_LENGTH = 300
MAX_GROWTH = 32


def check_expression(expression: str) -> None:
    """A chain of `[@, @][]` doubles a reply at each step, so how far one can grow it is limited."""
    if len(expression) > MAX_LENGTH:
        raise ValidationError(_("This is too long."))
    try:
        growth = _growth(jmespath.compile(expression).parsed)
    except (JMESPathError, RecursionError):
        raise ValidationError(_("Enter a JMESPath expression, such as result.documents.")) from None
    if growth > MAX_GROWTH:
        raise ValidationError(_("This expression could grow a reply too much. Use a simpler one."))


def _growth(node: Any) -> int:
    if not isinstance(node, dict):
        return 1
    children, factor = node["children"], 1
    if node["type"] in ("multi_select_list", "multi_select_dict"):
        factor = len(children)
    elif node["type"] == "literal":
        factor = 1 + len(str(node["value"])) // 40
    elif node["type"] == "function_expression" and node["value"] in ("to_string", "merge"):
        factor = max(2, len(children))
    elif node["type"] == "function_expression" and node["value"] == "join" and children:
        factor = 1 + len(str(children[0]["value"])) if children[0]["type"] == "literal" else MAX_GROWTH + 1
    for child in children:
        factor *= _growth(child)
    return factor
