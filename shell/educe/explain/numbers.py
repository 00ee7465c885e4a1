"""Numbers in explanations: short to read, yet never so rounded that two different ones look the same."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from math import floor, log10

from educe.engine.belief import TOLERANCE
from educe.types.domains import Domain
from educe.types.values import Value, is_number, show, spell

_LONGEST_UNROUNDED = 10
_LONGEST_VALUE = 200
_SMALL, _LARGE = Fraction(1, 10**19), 10**20
"""Numbers beyond these are written with an exponent, and are not rounded."""


@dataclass(slots=True, unsafe_hash=True)
class Figure:
    """A number as the argument of a message. `tell_apart` gives it more digits where it needs them."""

    value: float | Decimal | Fraction
    text: str = field(compare=False)
    domain: Domain | None = field(default=None, compare=False)
    """One with a locale, in which the digits are then shown."""

    def __str__(self) -> str:
        if self.domain is None or self.text.endswith("…") or "/" in self.text:
            return self.text
        number = Decimal(self.text)
        return self.domain.display(self.value if number == self.value else number)

    @property
    def exact(self) -> Fraction:
        """A float is a certainty or a degree, of which the engine heeds nine decimals."""
        return Fraction(f"{self.value:.9f}" if isinstance(self.value, float) else self.value)


def cf_figure(cf: float) -> Figure:
    return Figure(cf, number(cf))


def value_figure(value: Value, domain: Domain | None = None) -> Figure:
    return Figure(value, rounded(value), domain if domain and domain.locale and not domain.labels else None)


def displayed(domain: Domain, value: Value) -> str:
    """As the person who is advised reads it: by its label or in the locale, and rounded if it has endless digits."""
    if domain.currency:
        return domain.display(domain.rounded(value))
    if is_number(value) and not domain.labels.get(value) and "/" in spell(value):
        return str(value_figure(value, domain))
    return domain.display(value)


def number(cf: float) -> str:
    """Three decimals at most, but never so rounded that a doubt looks like certainty or like nothing."""
    text = f"{cf:.3f}".rstrip("0").rstrip(".")
    if text in ("0", "-0", "1", "-1"):
        text = f"{cf:.6g}"
    return f"{cf:.10g}" if text in ("1", "-1") and abs(abs(cf) - 1) > TOLERANCE else text


def rounded(value: Value) -> str:
    """A value as it is written. A long number is cut to six digits, or to more if it would then look whole."""
    text = spell(value)
    if (
        len(text) <= _LONGEST_UNROUNDED and len(show(value)) <= _LONGEST_UNROUNDED
    ):  # 1/3 is short only as spelt
        return text
    if is_number(value) and -_LARGE < value < _LARGE and not -_SMALL < value < _SMALL:
        exact = Fraction(value)
        places = max(2, 5 - floor(log10(abs(exact))))
        while exact.denominator > 1 and round(exact, places).denominator == 1:
            places += 1
        text = _fixed(exact, places)
    return text if len(text) < _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"


def tell_apart(figures: Iterable[Figure]) -> None:
    """Add decimals to figures that read the same but differ, until no two do."""
    figures = list(figures)
    places = 0
    while clashing := _clashing(figures):
        places += 1
        for figure in clashing:
            if places > len(figure.text.partition(".")[2]):
                figure.text = _fixed(figure.exact, places)


def _clashing(figures: list[Figure]) -> list[Figure]:
    alike = defaultdict(list)
    for figure in figures:
        alike[figure.text].append(figure)
    return [figure for group in alike.values() if _differ(set(group)) for figure in group]


def _differ(figures: set[Figure]) -> bool:
    """A float stands for every number that agrees with it to nine decimals."""
    if len(figures) == 1:
        return False
    values = {figure.exact for figure in figures if not isinstance(figure.value, float)}
    return len(values) > 1 or len({round(figure.exact, 9) for figure in figures}) > 1


def _fixed(exact: Fraction, places: int) -> str:
    sign, digits, _ = Decimal(round(exact * 10**places)).as_tuple()
    return f"{Decimal((sign, digits, -places)):f}".rstrip("0").rstrip(".")
