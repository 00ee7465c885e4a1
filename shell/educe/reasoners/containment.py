"""`containment(A, B)`: how far one fuzzy set lies within another."""

from __future__ import annotations

from collections.abc import Callable

from educe.errors import Error
from educe.ir import program as p
from educe.ir.lowering.conditions import Lowering
from educe.ir.membership import Polyline
from educe.reasoners.degrees import degree, fuzzy_tests
from educe.syntax import nodes as s
from educe.types.values import from_float

_STEPS = 4000
_PLACES = 4
_NOISE = 1e-9


def containment(call: s.Call | s.Provable, lowering: Lowering) -> p.Term:
    """Kosko's measure: the share of the area under A that is also under B. It is 1 only if A is nowhere above B."""
    arguments = call.arguments if isinstance(call, s.Call) else ()
    sets = [lowering.condition(argument, 0) for argument in arguments]
    tests = [test for each in sets for test in fuzzy_tests(each) or ()]
    read = {test.subject.attribute if type(test.subject) is p.Read else None for test in tests}
    attribute = read.pop() if len(read) == 1 else None
    if len(sets) != 2 or not all(map(fuzzy_tests, sets)) or not (attribute and attribute.fuzzy):
        raise Error(
            "`containment` takes two fuzzy tests of one attribute",
            call.span,
            "write `containment(height is very tall, height is tall)`",
            code="wrong-arguments",
        )
    low, high = float(attribute.fuzzy.low), float(attribute.fuzzy.high)
    corners = [x for test in tests if isinstance(shape := test.term.shape, Polyline) for x in shape.xs]
    grid = (low + (high - low) * step / _STEPS for step in range(_STEPS + 1))
    xs = sorted({*grid, *(x for x in corners if low < x < high)})
    inner, outer = ([degree(each, _always(x)) for x in xs] for each in sets)
    common = list(map(min, inner, outer))
    if all(own - shared < _NOISE for own, shared in zip(inner, common, strict=True)):
        return p.Const(1)
    share = round(_area(xs, common) / _area(xs, inner), _PLACES)
    return p.Const(from_float(min(share, 1 - 10**-_PLACES)))


def _always(x: float) -> Callable[[p.Term], float]:
    return lambda _: x


def _area(xs: list[float], ys: list[float]) -> float:
    return sum((xs[i + 1] - xs[i]) * (ys[i] + ys[i + 1]) / 2 for i in range(len(xs) - 1))
