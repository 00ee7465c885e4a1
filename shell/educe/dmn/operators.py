"""FEEL's operators, on values whose types are known while the model is read.

An operand of the wrong type makes FEEL give null in every case. That is a slip of the author, so it is an error.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from educe.dmn.conditions import ALWAYS, NEVER, Condition, all_of, any_of, either, test, within_limit
from educe.dmn.faults import invalid, unsupported
from educe.dmn.ranges import Constants, Range, union
from educe.dmn.values import (
    ATOM,
    DURATIONS,
    NULL,
    POWER,
    PRODUCT,
    SUM,
    Collection,
    Context,
    Items,
    Kind,
    Scalar,
    Truth,
    Type,
    Untyped,
    Value,
    applied,
    computed,
    constant,
    has_value,
    is_value,
    kind_of,
    number,
    settled,
    truth,
)
from educe.errors import Error
from educe.types.functions import COMPARISONS

SECONDS_A_DAY = number(86_400)
_BINDINGS = {"+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT, "**": POWER}
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!="}
_MOMENTS = (Kind.DATE, Kind.MOMENT)


def _mismatch(sign: str, *operands: Value) -> Error:
    what = f"`{sign}` on {' and '.join(operand.noun for operand in operands)}"
    return unsupported(what, "check the declared types of what it reads")


# Booleans


def as_truth(value: Value) -> Truth:
    value = settled(value, Kind.BOOLEAN)
    if value is NULL:
        return Truth(NEVER, NEVER)
    if not isinstance(value, Truth):
        raise invalid(f"{value.noun} stands where a boolean is needed")
    return value


def negation(value: Value) -> Truth:
    operand = as_truth(value)
    return Truth(operand.fails, operand.holds)


def conjunction(values: Sequence[Value]) -> Truth:
    parts = [*map(as_truth, values)]
    return Truth(all_of(*(part.holds for part in parts)), any_of(*(part.fails for part in parts)))


def disjunction(values: Sequence[Value]) -> Truth:
    return negation(conjunction([*map(negation, values)]))


# Arithmetic


def infix(kind: Kind, sign: str, left: Scalar, right: Scalar) -> Scalar:
    binding = _BINDINGS[sign]
    first, second = left.operand(ATOM if sign == "**" else binding), right.operand(binding + 1)
    return computed(kind, f"{first} {'^' if sign == '**' else sign} {second}", (left, right), binding)


def negative(value: Value) -> Scalar:
    value = settled(value, Kind.NUMBER)
    if not isinstance(value, Scalar) or value.kind not in (Kind.NULL, Kind.NUMBER, *DURATIONS):
        raise _mismatch("-", value)
    if value.constant is not None:
        return constant(value.kind, -value.constant)
    return computed(value.kind, f"-{value.operand(ATOM)}", (value,), SUM)


def arithmetic(sign: str, left: Value, right: Value) -> Scalar:
    kinds = kind_of(left), kind_of(right)
    like = next((k for k in kinds if (k, sign) == (Kind.TEXT, "+") or k in _MOMENTS and sign == "-"), None)
    if like is None and sign in "+-" and any(kind in DURATIONS for kind in kinds):
        left, right = settled(left), settled(right)
    left, right = settled(left, like, Kind.NUMBER), settled(right, like, Kind.NUMBER)
    if left is NULL or right is NULL:
        return NULL
    if isinstance(left, Scalar) and isinstance(right, Scalar) and (result := _combined(sign, left, right)):
        return result
    raise _mismatch(sign, left, right)


def _combined(sign: str, left: Scalar, right: Scalar) -> Scalar | None:
    match sign, left.kind, right.kind:
        case _, Kind.NUMBER, Kind.NUMBER:
            return infix(Kind.NUMBER, sign, left, right)
        case "+", Kind.TEXT, Kind.TEXT:
            return _concatenated(left, right)
        case ("+" | "-", Kind.DAYS, Kind.DAYS) | ("+" | "-", Kind.MONTHS, Kind.MONTHS):
            return infix(left.kind, sign, left, right)
        case ("/", Kind.DAYS, Kind.DAYS) | ("/", Kind.MONTHS, Kind.MONTHS):
            return infix(Kind.NUMBER, sign, left, right)
        case ("*" | "/", Kind.DAYS, Kind.NUMBER) | ("*", Kind.NUMBER, Kind.DAYS):
            return infix(Kind.DAYS, sign, left, right)
        case "-", Kind.DATE, Kind.DATE:
            return applied(Kind.DAYS, "days", right, left)
        case "-", Kind.MOMENT, Kind.MOMENT:
            return infix(Kind.DAYS, "/", applied(Kind.NUMBER, "seconds", right, left), SECONDS_A_DAY)
        case "+" | "-", Kind.DATE | Kind.MOMENT, Kind.DAYS | Kind.MONTHS:
            return _later(left, right if sign == "+" else negative(right))
        case "+", Kind.DAYS | Kind.MONTHS, Kind.DATE | Kind.MOMENT:
            return _later(right, left)
    return None


def _concatenated(left: Scalar, right: Scalar) -> Scalar:
    first = left.text.removeprefix("concat(")[:-1] if left.text.startswith("concat(") else left.text
    return computed(Kind.TEXT, f"concat({first}, {right})", (left, right))


def _later(start: Scalar, duration: Scalar) -> Scalar:
    if duration.kind is Kind.MONTHS:
        return applied(start.kind, "add_months", start, duration)
    if duration.constant is not None and duration.constant.denominator == 1:
        return applied(start.kind, "add_days", start, duration)
    if start.kind is Kind.DATE:
        return applied(start.kind, "add_days", start, applied(Kind.DAYS, "floor", duration))
    return applied(start.kind, "add_seconds", start, infix(Kind.NUMBER, "*", duration, SECONDS_A_DAY))


# Comparisons


def is_null(value: Value) -> Condition:
    """A model that tests an input for null asks whether it is missing."""
    value = settled(value)
    if isinstance(value, Items | Context):
        raise unsupported(f"a test of {value.noun} for null", "test one of its parts")
    if not isinstance(value, Scalar | Truth | Collection):
        return NEVER
    if not value.asked:
        return ~value.guard
    name = value.text if isinstance(value, Scalar) else value.name
    missing = test(f"{name} is unknown", f"{name} is not unknown")
    return missing | ~has_value(name) if isinstance(value, Scalar) else missing


def comparison(sign: str, left: Value, right: Value) -> Truth:
    if sign == "!=":
        return negation(comparison("=", left, right))
    left = settled(left, kind_of(right), None if sign == "=" else Kind.NUMBER)
    right = settled(right, kind_of(left))
    if left is NULL or right is NULL:
        return truth(is_null(right if left is NULL else left)) if sign == "=" else Truth(NEVER, NEVER)
    if isinstance(left, Truth) and isinstance(right, Truth) and sign == "=":
        same = left.holds & right.holds | left.fails & right.fails
        return truth(same | ~left.guard & ~right.guard)
    if not (isinstance(left, Scalar) and isinstance(right, Scalar) and left.kind is right.kind):
        raise _mismatch(sign, left, right)
    if left.constant is not None and right.constant is not None:
        return truth(ALWAYS if COMPARISONS[sign](left.constant, right.constant) else NEVER)
    if sign != "=" and left.kind is Kind.TEXT:
        left, right = _as_plain_text(left), _as_plain_text(right)
    written = test(f"{left} {sign} {right}", f"{left} {_OPPOSITES[sign]} {right}")
    if sign != "=":
        return truth(written, left, right)
    for subject, other in ((left, right), (right, left)):
        if subject.named and is_literal(other):
            return truth(NEVER if is_refused(subject, other) else is_value(subject.text, other.text))
    return truth(left.guard & right.guard & written | ~left.guard & ~right.guard)


def _as_plain_text(text: Scalar) -> Scalar:
    """The values that a question lists have no order of their own."""
    return applied(Kind.TEXT, "concat", text) if text.asked and text.possible.listed else text


def is_refused(subject: Scalar, value: Scalar) -> bool:
    """Whether the subject is an input, and the value a constant that its question does not accept."""
    return subject.asked and value.constant is not None and not subject.possible.has((value.constant, 0))


def contains(collection: Value, item: Value) -> Truth:
    if isinstance(collection, Untyped) and not collection.value:
        collection.settle(Type(kind_of(settled(item)), collection=True))
    collection = settled(collection)
    if collection is NULL:
        return as_truth(NULL)
    if isinstance(collection, Items):
        return disjunction([comparison("=", item, each) for each in collection.items])
    if not isinstance(collection, Collection):
        raise _mismatch("list contains", collection, item)
    item = settled(item, collection.kind)
    if not isinstance(item, Scalar) or item.kind is not collection.kind:
        raise unsupported(f"a search for {item.noun} in a list of other values")
    if not collection.asked:
        return truth(item.guard & test(f"contains({collection.name}, {item})"), collection)
    if item.constant is not None:
        return truth(is_value(collection.name, item.text))
    matches = f"count(?item for {collection.each('?item')} and ?item = {item})"
    return truth(item.guard & test(f"{matches} > 0", f"{matches} = 0"))


def is_within(value: Scalar, allowed: Constants) -> Condition:
    def inside(each: Range) -> Truth:
        if each.single and each.low:
            return comparison("=", value, constant(value.kind, each.low[0]))
        ends = [(">", each.low), ("<", each.high)]
        signs = [(sign if end[1] else f"{sign}=", end[0]) for sign, end in ends if end]
        return conjunction([comparison(sign, value, constant(value.kind, end)) for sign, end in signs])

    if value.possible.within(allowed):
        return ALWAYS
    found = disjunction([*map(inside, allowed.ranges)])
    return found.fails if allowed.negated else found.holds


# Choices and types


def choice(condition: Condition, then: Value, otherwise: Value, expected: Kind | None = None) -> Value:
    """FEEL's `if`, which takes `otherwise` whenever the condition does not hold."""
    if condition in (ALWAYS, NEVER):
        return then if condition == ALWAYS else otherwise
    then = settled(then, kind_of(otherwise), expected)
    otherwise = settled(otherwise, kind_of(then), expected)
    sides = [side for side in (then, otherwise) if side is not NULL]
    if not sides:
        return NULL
    if all(isinstance(side, Truth) for side in sides):
        one, other = as_truth(then), as_truth(otherwise)
        holds = either(condition, one.holds, other.holds)
        total = one.guard == other.guard == ALWAYS
        return Truth(holds, ~holds if total else either(condition, one.fails, other.fails))
    if all(isinstance(side, Context) for side in sides):
        first, second = (side.entries if isinstance(side, Context) else {} for side in (then, otherwise))
        names = {**first, **second}
        return Context({n: choice(condition, first.get(n, NULL), second.get(n, NULL)) for n in names})
    if isinstance(then, Scalar) and isinstance(otherwise, Scalar) and len({*map(kind_of, sides)}) == 1:
        return _scalar_choice(condition, then, otherwise)
    raise unsupported(
        f"an `if` that gives {then.noun} or {otherwise.noun}", "make them simple values of one type"
    )


def _scalar_choice(condition: Condition, then: Scalar, otherwise: Scalar) -> Scalar:
    branches = ((condition, then), *(otherwise.branches or [(ALWAYS, otherwise)]))
    guard = either(condition, then.guard, otherwise.guard)
    if then is NULL or otherwise is NULL:
        kept = otherwise if then is NULL else then
        return Scalar(kept.kind, kept.text, guard, kept.binding, possible=kept.possible, branches=branches)
    rest = (
        otherwise.text[1:]
        if otherwise.text.startswith("(if ") and otherwise.binding == ATOM
        else f"{otherwise})"
    )
    text = within_limit(f"(if {condition} then {then} else {rest}")
    return Scalar(
        then.kind, text, guard, possible=union([then.possible, otherwise.possible]), branches=branches
    )


def conformed(value: Value, type: Type) -> Value:
    """The value as one of a declared type. FEEL makes a value that the type does not allow null."""
    if not (type.kind or type.components or type.collection) or value is NULL:
        return value
    if isinstance(value, Untyped):
        value = value.value or value.settle(type)
    if type.collection:
        item = type._replace(collection=False)
        if isinstance(value, Items):
            return Items(tuple(conformed(each, item) for each in value.items))
        if isinstance(value, Collection) or isinstance(value, Context) and _is_list_of_rows(value):
            return value
    elif type.components and isinstance(value, Context):
        if _is_list_of_rows(value):
            return value
        if missing := [name for name in type.components if name not in value.entries]:
            raise invalid(f"the context lacks `{missing[0]}`, which its declared type has")
        return Context({n: conformed(v, type.components.get(n, Type())) for n, v in value.entries.items()})
    elif type.kind and kind_of(value) is type.kind:
        if not isinstance(value, Scalar) or (allowed := is_within(value, type.allowed)) == ALWAYS:
            return value
        return choice(allowed, replace(value, branches=()), NULL)
    wanted = "a list" if type.collection else type.kind.value if type.kind else "a context"
    raise unsupported(f"{value.noun} where {wanted} is declared", "mend the declared type")


def _is_list_of_rows(context: Context) -> bool:
    """A table that gives a list of rows has one list for each of its outputs."""
    return bool(context.entries) and all(isinstance(each, Collection) for each in context.entries.values())


def is_literal(value: Scalar) -> bool:
    """Whether it can stand after `is`, as a constant other than a fraction such as `1/24` can."""
    return value.constant is not None and (value.text.startswith('"') or "/" not in value.text)
