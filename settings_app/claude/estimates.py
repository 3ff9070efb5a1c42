"""What some calls will probably cost, before any is made."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from settings_app.claude.ledger import spent_this_month
from settings_app.claude.prices import Tokens, cost_of
from settings_app.claude.requests import Request
from settings_app.models import TenantSettings

# Rules of thumb for German and Turkish text, and for a short reply after some thinking.
BYTES_PER_TOKEN = 3
OUTPUT_TOKENS = 400


@dataclass(frozen=True)
class Estimate:
    calls: int
    input_tokens: int
    output_tokens: int
    cost: Decimal
    budget_left: Decimal

    @property
    def within_budget(self) -> bool:
        return self.cost <= self.budget_left


def estimate(requests: Iterable[Request], output_tokens: int = OUTPUT_TOKENS) -> Estimate:
    """Counts on neither stored replies nor Claude's cache, which both make the real cost lower."""
    calls = Counter((request.model, request.size // BYTES_PER_TOKEN) for request in requests)
    costs = (count * cost_of(model, Tokens(size, output_tokens)) for (model, size), count in calls.items())
    return Estimate(
        calls=calls.total(),
        input_tokens=sum(count * size for (_, size), count in calls.items()),
        output_tokens=calls.total() * output_tokens,
        cost=sum(costs, Decimal(0)),
        budget_left=max(TenantSettings.load().eval_monthly_budget - spent_this_month(), Decimal(0)),
    )
