"""Writes a sentence's numbers: short where that misleads nobody, and otherwise exact."""

from collections.abc import Callable, Iterable, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import chain

from agent_core.present.messages import Messages
from agent_core.types.answer import Language
from agent_core.types.format import Format
from agent_core.types.interval import interval_words
from agent_core.types.result import Value, is_number

_SCALES: dict[Language, tuple[tuple[int, str], ...]] = {
    "en": ((12, "T"), (9, "B"), (6, "M"), (3, "K")),
    "zh": ((12, "万亿"), (8, "亿"), (4, "万")),
}
_SMALLEST_ROUNDED = 10_000
_SMALLEST_ROUNDED_COUNT = 1_000_000
_SMALLEST_WHOLE = 100
_MOST_PLACES = 12
_FLOAT = Context(prec=12)
_WIDE = Context(prec=1000, rounding=ROUND_HALF_UP)


def amount(value: Value, form: Format) -> Decimal | None:
    """Returns the cell's number, or None if it has no finite one.

    A float loses its last digits, so that two sums of the same amounts are a tie.
    """
    number = value if is_number(value) else form.amount(value)
    if isinstance(number, float) and abs(number) < 1e9:
        return _FLOAT.create_decimal(repr(number))
    exact = None if number is None else Decimal(str(number))
    return exact if exact is not None and exact.is_finite() else None


class Figures:
    """Writes the values of one measure, so that no two different ones among `values` read the same."""

    def __init__(
        self,
        form: Format,
        say: Messages,
        values: Iterable[Decimal],
        compared: Sequence[Decimal] = (),
        *,
        exact: bool = False,
    ) -> None:
        """Two rates that are `compared` get one more place if their difference would look wrong."""
        self._form, self._say = form, say
        distinct = {*values, *compared}
        self._has_rounded = max(map(abs, distinct), default=0) >= self._smallest_rounded
        places = range(form.places, form.places + _MOST_PLACES)
        if self._is_rate and compared:
            scaled = [each * (100 if form.unit == "share" else 1) for each in compared]
            places = places if _subtracts(*scaled, places=form.places) else places[1:]
        rounds = len(distinct) > 1 and not exact and not self._is_rate and form.kind != "interval"
        styles = chain([self._rounded] if rounds else [], map(self._exact, places))
        self._style = next((each for each in styles if len(set(map(each, distinct))) == len(distinct)), str)

    def __call__(self, value: Decimal) -> str:
        return self._style(value)

    def difference(self, value: Decimal, base: Decimal) -> str:
        """Returns how far apart they are, as an amount and in percent of `base`. Rates differ by points."""
        if self._is_rate:
            return self.change(value, base)
        gap, percent = self(abs(value - base)), _percent_change(value, base)
        places = self._form.places
        if percent and abs(value - base).scaleb(places) < 10 and not _subtracts(value, base, places=places):
            return percent  # “2.69 is 0.01 more than 2.67” would look wrong
        return self._say("aside", text=gap, aside=percent) if percent else gap

    def change(self, value: Decimal, base: Decimal) -> str:
        """Returns how far apart they are in one figure: in percent where that means something."""
        return ("" if self._is_rate else _percent_change(value, base)) or self.gap(value, base)

    def gap(self, value: Decimal, base: Decimal) -> str:
        """Returns how far apart they are as an amount, which for rates is in points."""
        gap = self(abs(value - base))
        points = gap.removesuffix("%")
        return self._say("points", amount=points, s="" if points == "1" else "s") if self._is_rate else gap

    def roughly(self, value: Decimal) -> str:
        """Returns an estimate, to three digits."""
        estimate = Context(prec=3, rounding=ROUND_HALF_UP).plus(value)
        form = self._form.model_copy(update={"places": 0}) if abs(estimate) >= 100 else self._form
        return Figures(form, self._say, [])._rounded(estimate)

    @property
    def _is_rate(self) -> bool:
        return self._form.is_percentage

    @property
    def _smallest_rounded(self) -> int:
        return _SMALLEST_ROUNDED_COUNT if self._form.unit == "count" else _SMALLEST_ROUNDED

    def _exact(self, places: int) -> Callable[[Decimal], str]:
        if self._form.kind == "interval":
            return (
                (lambda value: interval_words(float(value))) if places == self._form.places else "{} s".format
            )
        return self._form.model_copy(update={"places": places}).show

    def _rounded(self, value: Decimal) -> str:
        """Returns a large number to three digits, as in `$684K`. Beside one, a smaller number loses its cents."""
        form, scales = self._form, _SCALES[self._say.language]
        if abs(value) < (10 ** scales[-1][0] if self._has_rounded else self._smallest_rounded):
            is_whole = self._has_rounded and abs(value) >= _SMALLEST_WHOLE
            return (form.model_copy(update={"places": 0}) if is_whole else form).show(value)
        rounded = Context(prec=3, rounding=ROUND_HALF_UP).abs(value)
        power, name = next(each for each in scales if rounded >= 10 ** each[0])
        digits = f"{rounded.scaleb(-power).normalize():,f}"
        return f"{'-' if value < 0 else ''}{form.symbol}{digits}{name}{form.suffix}"


def percentage(ratio: Decimal) -> str:
    """Returns a ratio in percent, with enough places that it reads as 0% or 100% only if it is."""
    percent = ratio * 100
    for places in range(0 if percent >= 10 else 1, _MOST_PLACES):
        rounded = _round(percent, places)
        if rounded == percent or rounded not in (0, 100):
            break
    return f"{rounded.normalize():,f}%"


def _round(number: Decimal, places: int) -> Decimal:
    return number.quantize(Decimal(1).scaleb(-places), context=_WIDE)


def _subtracts(one: Decimal, other: Decimal, *, places: int) -> bool:
    return _round(one, places) - _round(other, places) == _round(one - other, places)


def _percent_change(value: Decimal, base: Decimal) -> str:
    return percentage(abs(value - base) / base) if base > 0 and value >= 0 else ""
