"""How the inputs of a knowledge base are written as a string of bits."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from educe.errors import Error
from educe.ir.attributes import Attribute, Kind
from educe.session.inputs.answers import NO_VALUE, Given
from educe.types.arithmetic import from_ratio
from educe.types.money import places_of
from educe.types.values import YES, Value

Point = tuple[int, ...]
"""For each gene, the number of its value."""

_MOST_STEPS = 10_000


class Gene(NamedTuple):
    """An input with its values in a row, numbered from 0. Those of an `any of` input are its subsets."""

    attribute: Attribute
    values: int
    first: Fraction = Fraction(0)
    step: Fraction | None = None
    """Set if the values are evenly spaced on a line."""

    @property
    def bits(self) -> int:
        return max(1, (self.values - 1).bit_length())

    def answer(self, number: int) -> Given:
        attribute, choices = self.attribute, list(self.attribute.domain.choices.values())
        parts: list[tuple[Value, float]]
        if self.step:
            position = self.first + number * self.step
            parts = [(attribute.domain.type.at(from_ratio(position.numerator, position.denominator)), 1)]
        elif attribute.kind is Kind.YESNO:
            parts = [(YES, 1 if number else -1)]
        elif attribute.kind is Kind.MULTI:
            parts = [
                (choice, 1)
                for choice, bit in zip(choices, f"{number:0{self.bits}b}", strict=True)
                if int(bit)
            ]
        else:
            parts = [(choices[number], 1)]
        return Given(attribute, (), tuple(parts) or NO_VALUE)

    def neighbours(self, number: int) -> list[int]:
        if self.attribute.kind is Kind.MULTI:
            return [number ^ 1 << bit for bit in range(self.bits)]
        if not self.step:
            return list(range(self.values))
        near = (number + sign * 2**bit for bit in range(self.bits) for sign in (1, -1))
        return [min(max(other, 0), self.values - 1) for other in near]


def gene_of(attribute: Attribute, places: int | None) -> Gene:
    """`places` is for numbers that need not be whole."""
    domain, name = attribute.domain, attribute.name
    if attribute.arity:
        raise _fixed(f"`{name}` has arguments", name)
    if attribute.kind is Kind.YESNO:
        return Gene(attribute, 2)
    if count := len(domain.choices):
        return Gene(attribute, 2**count if attribute.kind is Kind.MULTI else count)
    if attribute.kind is Kind.MULTI or not domain.type.ordered:
        raise _fixed(f"`{name}` has no list of values", name)
    if domain.low is None or domain.high is None:
        raise _fixed(f"`{name}` has no range with both ends", name)
    low, high = (Fraction(domain.type.position(end)) for end in (domain.low, domain.high))
    if low == high:
        return Gene(attribute, 1, low, Fraction(1))
    if domain.type.discrete:
        places = 0
    elif domain.currency:
        places = places_of(domain.currency) if places is None else min(places, places_of(domain.currency))
    elif places is None:
        places = 0
        while (high - low) * 10 ** (places + 1) <= _MOST_STEPS:
            places += 1
    step = Fraction(10) ** -places
    first, last = math.ceil(low / step), math.floor(high / step)
    return (
        Gene(attribute, last - first + 1, first * step, step)
        if first <= last
        else Gene(attribute, 1, low, step)
    )


def _fixed(reason: str, name: str) -> Error:
    return Error(
        f"{reason}, so the search cannot vary it",
        help=f"give it an answer, name the inputs to vary, or declare it as in `ask {name}: integer 0..15`",
        code="cannot-vary",
    )


def decode(genes: Sequence[Gene], chromosome: str) -> Point:
    """Each gene is a binary number. Where it has more codes than values, the codes are spread evenly over them."""
    numbers, start = [], 0
    for gene in genes:
        numbers.append(int(chromosome[start : start + gene.bits], 2) * gene.values >> gene.bits)
        start += gene.bits
    return tuple(numbers)


def neighbours(genes: Sequence[Gene], point: Point) -> Iterator[Point]:
    """The points that differ in one input."""
    for position, gene in enumerate(genes):
        for number in gene.neighbours(point[position]):
            yield (*point[:position], number, *point[position + 1 :])
