"""What calls cost, and the monthly budget.

A call is entered at its worst-case cost before it is sent, under the month's lock, and corrected when
its reply arrives. So the budget holds with any number of workers, and across a crash.
"""

from dataclasses import asdict, dataclass, fields
from datetime import date, timedelta
from decimal import ROUND_UP, Decimal
from enum import Enum, auto

from django.db import transaction
from django.db.models import Count, F, Max, Min, QuerySet, Sum
from django.utils import timezone

from settings_app.claude.models import Call, Month, StoredReply
from settings_app.claude.prices import Tokens, cost_of
from settings_app.claude.requests import Request
from settings_app.models import TenantSettings
from tenants.messages import Message

TIMEOUT = timedelta(minutes=3)
# What the API adds to a prompt, such as its instructions for structured output.
_ADDED_TOKENS = 1000


class Denial(Enum):
    OVER_BUDGET = auto()
    # Open calls may yet free their share of the budget.
    WAIT = auto()
    # Someone else is buying, or has just bought, this very reply.
    TAKEN = auto()


@dataclass(frozen=True)
class Usage:
    calls: int
    input_tokens: int
    cache_write_tokens: int
    cache_read_tokens: int
    output_tokens: int
    cost: Decimal


def _this_month() -> date:
    return timezone.now().date().replace(day=1)


def _open_calls() -> QuerySet[Call]:
    return Call.objects.filter(state=Call.State.OPEN, created_at__gt=timezone.now() - TIMEOUT)


@transaction.atomic
def reserve(account: str, request: Request, max_tokens: int) -> Call | Denial:
    # No token is shorter than a byte.
    worst = cost_of(request.model, Tokens(cache_write=request.size + _ADDED_TOKENS, output=max_tokens))
    worst = worst.quantize(Decimal("0.000001"), ROUND_UP)
    month, _ = Month.objects.select_for_update().get_or_create(start=_this_month())
    same = _open_calls().filter(digest=request.digest).values("digest")
    if same.union(StoredReply.objects.filter(digest=request.digest).values("digest")).exists():
        return Denial.TAKEN
    if month.cost + worst > TenantSettings.load().eval_monthly_budget:
        return Denial.WAIT if _open_calls().exists() else Denial.OVER_BUDGET
    Month.objects.filter(pk=month.pk).update(cost=F("cost") + worst)
    return Call.objects.create(
        month=month, account=account, digest=request.digest, model=request.model, cost=worst
    )


def settle(call: Call, state: Call.State, tokens: Tokens, error: Message | None) -> None:
    """Call this in the transaction that stores the reply."""
    cost = call.cost if state == Call.State.LOST else cost_of(call.model, tokens)
    Month.objects.filter(pk=call.month_id).update(cost=F("cost") - call.cost + cost)
    Call.objects.filter(pk=call.pk).update(
        state=state,
        cost=cost,
        error=error.to_json() if error else None,
        input_tokens=tokens.input,
        output_tokens=tokens.output,
        cache_write_tokens=tokens.cache_write,
        cache_read_tokens=tokens.cache_read,
    )


def usage_of(account: str) -> Usage:
    """Open calls are left out. Lost ones count at their worst case, as they do for the budget."""
    calls = Call.objects.filter(account=account).exclude(state=Call.State.OPEN)
    sums = {f"all_{each.name}": Sum(each.name, default=0) for each in fields(Usage)}
    totals = calls.aggregate(**sums)
    return Usage(*(totals[name] for name in sums))


def sum_up_calls(before: date) -> None:
    """Leave one row, with the same usage, for each account that has made no call since that day."""
    accounts = Call.objects.values("account").annotate(
        first=Min("pk"), last=Max("created_at"), rows=Count("pk")
    )
    for account, first in accounts.filter(last__date__lt=before, rows__gt=1).values_list("account", "first"):
        with transaction.atomic():
            Call.objects.filter(pk=first).update(
                state=Call.State.SUMMED, error=None, **asdict(usage_of(account))
            )
            Call.objects.filter(account=account).exclude(pk=first).delete()


def spent_this_month() -> Decimal:
    return Month.objects.filter(start=_this_month()).values_list("cost", flat=True).first() or Decimal(0)
