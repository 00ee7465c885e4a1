"""A naive reading of "What rules conclude together", for attributes without arguments.

It shares nothing with the engine. A result is a signed strength: it holds above 0, fails below 0, and is
unknown at 0. Conditions are tuples, such as ("and", ("is", "a", "yes"), ("not", ("is", "b", "red"))).
Terms are numbers, dates, times, names of attributes, and tuples such as ("/", "n", 3) and ("text", "PRO").
"""

import math
import operator
from datetime import date, datetime
from fractions import Fraction
from itertools import permutations
from typing import NamedTuple

THRESHOLD = 0.2 + 1e-9
COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
    "contains": operator.contains,
}
FUNCTIONS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "abs": abs,
    "mod": operator.mod,
    "floor": math.floor,
    "ceil": math.ceil,
    "round": lambda x: math.floor(abs(x) + Fraction(1, 2)) * (-1 if x < 0 else 1),
    "min": lambda a, b: b if compare("<", b, a) else a,
    "max": lambda a, b: b if compare(">", b, a) else a,
}
SETS = {"low": (6, 2), "high": (3, 8)}
"""Fuzzy sets that run straight from where nothing belongs to where all does."""
HEDGES = {"": 1, "very": 2, "somewhat": 0.5}


class Attribute(NamedTuple):
    name: str
    kind: str
    """yesno, single or multi; or, for one that only comparisons read, number, date, time or text."""
    values: tuple
    asked: bool
    formula: tuple | None = None


class Rule(NamedTuple):
    name: str
    priority: float
    conditions: tuple
    attribute: str
    value: str
    cf: float


def compare(sign, left, right):
    """A time is compared with a date by its day."""
    if {type(left), type(right)} == {date, datetime}:
        left, right = left.toordinal(), right.toordinal()
    return COMPARISONS[sign](left, right)


def evaluate(term, known):
    """The value, and how sure the least sure attribute in it is; or None and 0."""
    if isinstance(term, str):
        value, cf = max(known[term].items(), key=lambda pair: pair[1])
        return (value, cf) if cf > 0 else (None, 0)
    if not isinstance(term, tuple):
        return term, 1
    if term[0] == "text":
        return term[1], 1
    values, cfs = zip(*(evaluate(part, known) for part in term[1:]), strict=True)
    if None in values:
        return None, 0
    try:
        return FUNCTIONS[term[0]](*(v if isinstance(v, date) else Fraction(v) for v in values)), min(cfs)
    except ZeroDivisionError:
        return None, 0


def fuzzy_test(name, hedge, word, negated, known):
    value, cf = evaluate(name, known)
    if value is None:
        return 0
    none, whole = SETS[word]
    degree = float(min(1, max(0, Fraction(value - none) / (whole - none)))) ** HEDGES[hedge]
    degree = 1 - degree if negated else degree
    return degree * cf if degree * cf > THRESHOLD else degree - 1


def is_fuzzy(condition):
    return condition[0] == "fuzzy" or any(is_fuzzy(part) for part in subconditions(condition))


def subconditions(condition):
    joins = condition[0] in ("and", "or", "not", "at least")
    return [part for part in condition[1:] if joins and isinstance(part, tuple)]


def negated(condition):
    """`not` goes down to each fuzzy test, and gives it the degree 1 - μ."""
    word, *parts = condition
    if word == "fuzzy":
        return (word, *parts[:-1], not parts[-1])
    if not is_fuzzy(condition):
        return "not", condition
    if word == "not":
        return parts[0]
    if word == "at least":
        return (word, len(parts) - parts[0], *map(negated, parts[1:]))
    return ("or" if word == "and" else "and", *map(negated, parts))


def test(condition, known):
    """`known` maps each attribute to the strength of each of its values."""
    word, *parts = condition
    if word == "is":
        return known[parts[0]][parts[1]]
    if word == "not":
        return test(negated(parts[0]), known) if is_fuzzy(parts[0]) else -test(parts[0], known)
    if word == "fuzzy":
        return fuzzy_test(*parts, known)
    if word in COMPARISONS:
        (left, one), (right, other) = (evaluate(part, known) for part in parts)
        sure = min(one, other)
        return sure and (sure if compare(word, left, right) else -sure)
    if word == "has":
        return max(known[parts[0]].values())
    if word == "unknown":
        return -1 if max(known[parts[0]].values()) else 1
    if word == "at least":
        return sorted((test(part, known) for part in parts[1:]), reverse=True)[parts[0] - 1]
    return (min if word == "and" else max)(test(part, known) for part in parts)


def count_tests(condition):
    return sum(map(count_tests, subconditions(condition))) or 1


def normal(condition):
    """The order within an `and` or an `or` says nothing."""
    word, *parts = condition
    if word == "not" and is_fuzzy(condition):
        return normal(negated(parts[0]))
    if word in (">", ">="):
        return word.replace(">", "<"), *parts[::-1]
    if word in COMPARISONS:
        return condition
    if word in ("and", "or"):
        flat = [p for part in parts for p in (part[1:] if word == part[0] == "and" else [part])]
        return word, tuple(sorted(map(repr, map(normal, flat))))
    return (word, *(normal(part) if isinstance(part, tuple) else part for part in parts))


def beats(one, other, strategy):
    if not strategy:
        return {*map(normal, one.conditions)} > {*map(normal, other.conditions)}
    tests = [sum(map(count_tests, rule.conditions)) for rule in (one, other)]
    if strategy == "specificity" and tests[0] != tests[1]:
        return tests[0] > tests[1]
    return int(one.name[1:]) < int(other.name[1:])


def from_answer(attribute, value, cf):
    others = -1 if attribute.kind == "multi" else -cf
    return {v: passing(cf if v == value else others) for v in attribute.values}


def passing(cf):
    return cf if abs(cf) > THRESHOLD else 0


def conclude(attribute, rules, known, strategy):
    """The strength of each value, and the status."""
    single = attribute.kind == "single"
    strength = {rule: min((test(part, known) for part in rule.conditions), default=1) for rule in rules}
    holding = [rule for rule in rules if strength[rule] > 0]
    undecided = [rule for rule in rules if strength[rule] == 0]

    def clash(a, b):
        if abs(a.cf) != 1 or abs(b.cf) != 1 or a.priority != b.priority:
            return False
        if a.value == b.value:
            return a.cf != b.cf
        return single and a.cf == b.cf == 1 and 1 in (strength[a], strength[b])

    left = [a for a in holding if not any(clash(a, b) and beats(b, a, strategy) for b in holding)]
    top, counted, cf = {}, {}, {}
    for value in {rule.value for rule in left}:
        top[value] = max(rule.priority for rule in left if rule.value == value)
        counted[value] = [rule for rule in left if rule.value == value and rule.priority == top[value]]
        mb = 1 - math.prod(1 - strength[r] * r.cf for r in counted[value] if r.cf > 0)
        md = 1 - math.prod(1 + strength[r] * r.cf for r in counted[value] if r.cf < 0)
        cf[value] = 0 if mb == md == 1 else (mb - md) / (1 - min(mb, md))
    believed = [value for value in cf if cf[value] > THRESHOLD]
    conflicted = {
        a.value
        for a, b in permutations([rule for group in counted.values() for rule in group], 2)
        if clash(a, b) and not (single and any(top[value] > a.priority for value in believed))
    }

    def waits(value):
        sign = math.copysign(1, cf[value])
        for rule in undecided:
            opposite = rule.value == value and rule.cf * sign < 0
            if opposite or single and sign > 0 and rule.cf > 0 and rule.value != value:
                winners = [own for own in counted[value] if own.cf == sign and beats(own, rule, strategy)]
                if (
                    rule.priority > top[value]
                    or rule.priority == top[value]
                    and abs(rule.cf) == 1
                    and not winners
                ):
                    return True
        weak = [v for v in cf if not passing(cf[v]) and any(rule.cf > 0 for rule in counted[v])]
        return single and sign > 0 and any(top[v] > top[value] for v in weak)

    result = {}
    for value in attribute.values:
        if value in cf:
            result[value] = 0 if value in conflicted or waits(value) else passing(cf[value])
        else:
            failures = [min(strength[rule], 0) for rule in rules if rule.value == value]
            result[value] = 0 if attribute.asked else max(failures, default=-1)

    if single and believed:
        rank = max(top[value] for value in believed)
        kept = [value for value in believed if top[value] == rank]
        certain = [value for value in kept if any(strength[r] * r.cf == 1 for r in counted[value])]
        kept = certain or kept
        if conflicted or any(map(waits, kept)):
            result.update(dict.fromkeys(believed, 0))
        else:
            for value in set(attribute.values) - set(kept):
                alive = any(r.value == value and r.priority >= rank for r in left + undecided)
                if certain or not alive:
                    result[value] = -max(cf[v] for v in kept)
                elif value in believed:
                    result[value] = 0

    if conflicted:
        return result, "conflict"
    if attribute.kind == "multi" and (attribute.asked or any(result[rule.value] == 0 for rule in undecided)):
        return result, "unknown"
    best = max(result.values())
    if best > 0 or attribute.kind == "yesno" and best < 0:
        return result, "concluded"
    return result, "none" if best < 0 else "unknown"


def run(attributes, rules, answers, strategy):
    """The attributes come in an order in which each follows all that it reads."""
    known, statuses = {}, {}
    for attribute in attributes:
        name = attribute.name
        if name in answers:
            known[name] = from_answer(attribute, *answers[name])
        elif attribute.formula:
            known[name] = dict([evaluate(attribute.formula, known)])
        else:
            own = [rule for rule in rules if rule.attribute == name]
            known[name], statuses[name] = conclude(attribute, own, known, strategy)
    return known, statuses
