"""Whether some texts hold a value, however they spell it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction

from graders.values import units
from graders.values.parsing import parse
from graders.values.value import Day, Kind, Unit, Value


def _in_base(number: Fraction, unit: Unit) -> Fraction:
    return number * unit.factor + unit.offset


def _last_place(number: Fraction) -> Fraction:
    places = next((places for places in range(6) if (number * 10**places).denominator == 1), 6)
    return Fraction(1, 10**places)


def _alike(unit: Unit) -> list[Unit]:
    """The unit, and what else its name may mean."""
    if unit == units.DEGREES:
        return [unit, units.CELSIUS, units.FAHRENHEIT]
    if unit == units.CENT:
        return [unit, *(Unit(code, unit.factor, money=True) for code in ("EUR", "USD"))]
    return [unit, units.STERLING] if unit == units.POUND else [unit]


class Sources:
    """An index of values. A number without a unit, as in a table, supports it with any unit."""

    def __init__(self, values: Iterable[Value]) -> None:
        self._ibans: set[str] = set()
        self._days: set[Day] = set()
        self._stated_days: set[Day] = set()
        self._times: set[Fraction] = set()
        self._bare: set[Fraction] = set()
        self._amounts: set[Fraction] = set()
        measures: dict[tuple[str, bool], set[Fraction]] = defaultdict(set)
        for value in values:
            self._ibans.update(value.ibans)
            self._stated_days.update(value.days)
            for year, month, day in value.days:
                self._days |= {Day(year, month, day), Day(None, month, day)}
                self._days |= {Day(year, month, None), Day(year, None, None)}
            if value.kind == Kind.TIME:
                self._times.update(value.numbers)
            elif value.unit is None:
                self._bare.update(value.numbers)
            else:
                if value.unit.money:
                    self._amounts.update(value.numbers)
                for unit in _alike(value.unit):
                    measures[unit.dimension, unit.imperial].update(
                        _in_base(number, unit) for number in value.numbers
                    )
        self._measures = {key: sorted(numbers) for key, numbers in measures.items()}

    def __contains__(self, value: Value) -> bool:
        if value.kind == Kind.IBAN:
            return not self._ibans.isdisjoint(value.ibans)
        if value.kind == Kind.DATE:
            return any(map(self._has_day, value.days))
        if value.kind == Kind.TIME:
            return any(map(self._has_time, value.numbers))
        if not self._bare.isdisjoint(value.numbers):
            return True
        if value.unit is None:
            return not self._amounts.isdisjoint(value.numbers)
        # Plain "degrees" names no system, so it is no rounded conversion from the other one.
        return any(
            self._has_measure(number, unit, exact=value.unit == units.DEGREES)
            for unit in _alike(value.unit)
            for number in value.numbers
        )

    def _has_day(self, day: Day) -> bool:
        if day in self._days:
            return True
        # "3 March" in one sentence and the year in another.
        year_known = day.year in self._bare or Day(day.year, None, None) in self._days
        return year_known and (day.month is None or day._replace(year=None) in self._stated_days)

    def _has_time(self, time: Fraction) -> bool:
        hour, minute = divmod(time, 100)
        # "9.30" and the 9 of "9-17" are read as plain numbers where nothing marks them as times.
        return time in self._times or hour + minute / 100 in self._bare

    def _has_measure(self, number: Fraction, unit: Unit, *, exact: bool) -> bool:
        """Equal within one system of units; between metric and imperial, equal once rounded."""
        target = _in_base(number, unit)
        rounding = Fraction(0) if exact else _last_place(number) * unit.factor / 2
        for imperial, slack in ((unit.imperial, Fraction(0)), (not unit.imperial, rounding)):
            known = self._measures.get((unit.dimension, imperial), [])
            index = bisect_left(known, target - slack)
            if index < len(known) and known[index] <= target + slack:
                return True
        return False


def unsupported(answer: str, texts: Iterable[str]) -> list[str]:
    """The answer's values that none of the texts hold, as the answer spells them."""
    parsed = parse(answer)
    if not parsed.stated:
        return []
    sources = Sources(value for text in texts for value in parse(text).values)
    return parsed.spellings(value for value in parsed.stated if value not in sources)
