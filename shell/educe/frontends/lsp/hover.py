"""What the editor shows for the word under the pointer, in Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator

from educe.errors import Span
from educe.frontends.lsp.symbols import Role, Symbol, Symbols
from educe.ir.attributes import Attribute, Kind
from educe.ir.program import Program
from educe.phrases import abridged, counted
from educe.types.domains import Domain
from educe.types.values import show, spell
from educe.types.words import quote, spell_name

_MOST_RULES = 6
_MOST_LINES = 8
_MOST_VALUES = 20


def fenced(text: str) -> str:
    """An author's text is shown as code, so that it can never be a link or a picture."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}educe\n{text}\n{fence}"


def describe_type(attribute: Attribute) -> str:
    """As a declaration writes it."""
    if attribute.kind is Kind.YESNO:
        return "relation" if attribute.arity and not attribute.asked else "yesno"
    return _domain(attribute.domain, attribute.kind is Kind.MULTI)


def _domain(domain: Domain, multi: bool = False) -> str:
    if domain.choices:
        values = abridged([spell(value) for value in domain.choices.values()], _MOST_VALUES)
        return f"{'any' if multi else 'one'} of {values}"
    ends = "..".join("" if end is None else show(end) for end in (domain.low, domain.high))
    parts = (
        "any" * multi,
        domain.type.name,
        ends * (ends != ".."),
        domain.unit and f"unit {quote(domain.unit)}",
    )
    return " ".join(filter(None, parts))


def describe(symbols: Symbols, symbol: Symbol) -> str:
    program = symbols.program
    if symbol.role is Role.NAME and symbol.key in program.names:
        return "\n\n".join(_attribute(program.names[symbol.key]))
    if symbol.role is Role.VALUE and (lines := list(_value(program, symbol.key))):
        return fenced("\n".join(lines[:_MOST_LINES]))
    declared = [each.span for each in symbols.by_symbol.get(symbol, ()) if each.declares]
    statements = (each.span for each in program.statements)
    holding = (span for span in statements if any(_holds(span, each) for each in declared))
    return "\n\n".join(map(_quoted, list(holding)[:_MOST_RULES]))


def _holds(outer: Span, inner: Span) -> bool:
    return outer.source is inner.source and outer.start <= inner.start < outer.end


def _attribute(attribute: Attribute) -> Iterator[str]:
    name, kind = spell_name(attribute.name), describe_type(attribute)
    fields = attribute.fields or ("_",) * attribute.arity
    if attribute.field_domains:
        typed = zip(fields, attribute.field_domains, strict=True)
        fields = tuple(
            f"{field}: {_domain(each)}" if each.type.declarable else field for field, each in typed
        )
    name += f"({', '.join(fields)})" * bool(attribute.arity)
    word = "ask" if attribute.asked else "attribute"
    lines = [f"relation {name}" if kind == "relation" else f"{word} {name}: {kind}"]
    lines += (f"  {quote(text)}" for text in (attribute.question, attribute.label) if text)
    lines += [f"  help {quote(attribute.help)}"] if attribute.help else []
    yield fenced("\n".join(lines))
    if attribute.fuzzy:
        yield _quoted(attribute.fuzzy.span)
    if attribute.facts:
        yield f"Stated in {counted(len(attribute.facts), 'fact')}."
    rules = list(dict.fromkeys(rule.span for rule in attribute.rules))
    if rules:
        first = f", of which these are the first {_MOST_RULES}" * (len(rules) > _MOST_RULES)
        yield f"Concluded by {counted(len(rules), 'rule')}{first}:"
        yield from map(_quoted, rules[:_MOST_RULES])


def _value(program: Program, key: str) -> Iterator[str]:
    for attribute in program.names.values():
        if (value := attribute.domain.choices.get(key)) is not None:
            label = attribute.domain.labels.get(value)
            yield f"{spell_name(attribute.name)} is {spell(value)}" + (f"  # {label!s}" if label else "")


def _quoted(span: Span) -> str:
    lines = [line[:200] for line in span.text.split("\n")]
    return fenced(f"# {span.place}\n" + abridged(lines, _MOST_LINES, "\n"))
