"""Builds the statements of a knowledge base from the parts of another tool's fuzzy system."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from educe.errors import Error, Span
from educe.ir.lowering.vocabulary import subject_of
from educe.messages import reasoners as shared
from educe.reasoners.foreign import named
from educe.syntax import nodes as s
from educe.types.arithmetic import from_float


def unsupported(what: str, span: Span, mend: str | None = None) -> Error:
    return Error(f"educe cannot represent {what}", span, mend, code="foreign-unsupported")


def literal(number: float, span: Span) -> s.Literal:
    return s.Literal(from_float(float(number)), span)


def term_name(name: s.Name) -> s.Name:
    """A name that rules can use: `is unknown` and `is known` are tests of the language, so those two get an ending."""
    return named(f"{name.text}_set", name.span) if name.key in ("unknown", "known") else name


def sets(
    name: s.Name,
    span: Span,
    ends: Sequence[float],
    using: Iterable[str],
    terms: Iterable[tuple[s.Name, s.Expression]],
) -> s.Fuzzy:
    words = tuple(named(word, name.span) for word in using if word)
    low, high = (from_float(float(end)) for end in ends)
    return s.Fuzzy(name, low, high, words, tuple(terms), span)


def question(name: s.Name) -> s.Declaration:
    number = s.Type(named("number", name.span), False, (), None, None, None, name.span)
    return s.Declaration(
        "ask", name, number, s.Literal(str(shared.WHAT_IS(name=name.text)), name.span), None, name.span
    )


def title(text: str, span: Span) -> s.Setting:
    return s.Setting("title", s.Literal(text, span), span)


def test(variable: s.Name, words: Sequence[s.Name], negated: bool, span: Span) -> s.Is:
    return s.Is(variable, negated, s.Words(tuple(words), span), span)


def junction(word: str, parts: Sequence[s.Expression], span: Span) -> s.Expression:
    return s.Junction(word, tuple(parts), span) if parts[1:] else parts[0]


def conclusion(claim: s.Is, weight: float) -> s.Conclusion:
    if not 0 <= weight <= 1:
        raise Error(
            f"the weight of a rule is from 0 to 1, so it cannot be {weight:g}",
            claim.span,
            code="foreign-invalid",
        )
    return s.Conclusion(claim, s.Weight("cf", (literal(weight, claim.span),), claim.span), None, claim.span)


def rule(name: str, condition: s.Expression, conclusions: Sequence[s.Conclusion], span: Span) -> s.Rule:
    return s.Rule(name, 0, (s.Branch(condition, tuple(conclusions), span),), None, span)


def default(variable: s.Name, value: float, span: Span) -> s.Rule:
    claim = s.Comparison((variable, literal(value, span)), ("=",), span)
    return s.Rule(
        None, -math.inf, (s.Branch(None, (s.Conclusion(claim, None, None, span),), span),), None, span
    )


def concluded(
    outputs: Sequence[Sequence[s.Statement]], rules: Sequence[s.Rule], span: Span
) -> list[s.Statement]:
    """The statements of each output that some rule concludes, and then the rules.

    An output without rules is dropped, since it would be taken for an input and asked.
    """
    subjects = [subject_of(each.claim) for rule in rules for each in rule.branches[0].conclusions]
    if not subjects:
        raise Error("no rule concludes anything", span, "add the rules", code="foreign-invalid")
    names = {s.name_of(subject).key for subject in subjects if subject}
    used = [group for group in outputs if isinstance(group[0], s.Fuzzy) and group[0].name.key in names]
    return [*(statement for group in used for statement in group), *rules]
