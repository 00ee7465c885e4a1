"""Words the error for a name that nothing defines, by what its author most likely meant."""

from __future__ import annotations

import re
from collections.abc import Iterable

from educe.errors import Error, Span
from educe.ir.program import Program
from educe.phrases import abridged, suggest
from educe.syntax import nodes as s
from educe.types.functions import FUNCTIONS

CAPITAL = re.compile(r"[A-Z]\d*")
_HYPHENATED = re.compile(r"[^\W\d]\w*(?:-[^\W\d]\w*)+")
_SYNONYMS = {
    "prob": "p probability",
    "certainty": "cf",
    "today": "current_date",
    "length": "len strlen str_length string_length",
    "lower": "lowercase lower_case tolower to_lower tolowercase lcase downcase lowcase casefold",
    "upper": "uppercase upper_case toupper to_upper touppercase ucase upcase",
    "ceil": "ceiling roundup round_up",
    "floor": "int trunc truncate rounddown round_down",
    "abs": "absolute fabs",
    "sqrt": "square_root",
    "log": "ln",
    "substring": "substr",
    "trim": "strip",
    "mod": "modulo remainder",
    "min": "minimum least",
    "max": "maximum greatest",
    "days": "datediff date_diff days_between",
    "add_days": "dateadd date_add",
}
_OTHER_FUNCTIONS = {other: name for name, others in _SYNONYMS.items() for other in others.split()}
"""What other languages call the built-in functions."""
NEVER_STRUCTURES = {*f"{_SYNONYMS['lower']} {_SYNONYMS['upper']} strlen substr".split()}
"""Beside `=`, these are meant as functions however often they are written."""
_NEEDS = {
    "prob": "a network: state rows such as `prob(rain) = 0.3.`",
    "belief": "rules that conclude with a `mass`",
    "plausibility": "rules that conclude with a `mass`",
}
_REACH = 80


def text_before(span: Span) -> str:
    return span.source.text[max(0, span.start - _REACH) : span.start].rstrip()


def unknown_name(name: s.Name, program: Program, others: Iterable[str] | None, in_file: bool) -> Error:
    """`others` could stand there besides the attributes; None spares the search for a close spelling."""
    if joined := _hyphenated(name.span):
        return Error(
            f"`{joined}` reads as a subtraction, and nothing defines `{name.text}`",
            name.span,
            f"write `{joined.replace('-', '_')}` or `'{joined}'`",
            code="unknown-name",
        )
    called = name.span.source.text.startswith("(", name.span.end)
    known = [attribute.name for attribute in program.names.values()]
    mend = _meant(name, program, called)
    if not mend and others is not None:
        mend = suggest(name.text, [*known, *others, *(FUNCTIONS if called else ())])
    if not mend:
        mend = _definition(name, program, called) if in_file else f"the names are {abridged(known, 12)}"
    return Error(f"nothing asks, states or concludes `{name.text}`", name.span, mend, code="unknown-name")


def unknown_function(name: s.Name) -> Error:
    """For a call that could have been a structure, if anything else had used its name."""
    declare = f"declare `function {name.text}(…).` for the host program to supply"
    mend = f"write `{_OTHER_FUNCTIONS[name.key]}(…)`" if name.key in _OTHER_FUNCTIONS else None
    mend = mend or suggest(name.text, FUNCTIONS) or f"{declare}; for a structure, write `is` in place of `=`"
    return Error(f"`{name.text}` is not a function", name.span, mend, code="unknown-function")


def _hyphenated(span: Span) -> str | None:
    text, start = span.source.text, max(0, span.start - _REACH)
    around = _HYPHENATED.finditer(text, start, span.end + _REACH)
    return next((found[0] for found in around if found.start() <= span.start < found.end()), None)


def _meant(name: s.Name, program: Program, called: bool) -> str | None:
    if name.key in _NEEDS:
        return f"`{name.key}(…)` needs {_NEEDS[name.key]}"
    if called and name.key in _OTHER_FUNCTIONS:
        return f"write `{_OTHER_FUNCTIONS[name.key]}(…)`"
    if CAPITAL.fullmatch(name.text):
        return f"a variable is written `?{name.text.lower()}`"
    owner = next(
        (attribute for attribute in program.attributes if name.key in attribute.domain.choices), None
    )
    return f"it is a value: write `{owner.name} is {name.text}`" if owner else None


def _definition(name: s.Name, program: Program, called: bool) -> str:
    if called:
        return f"state or conclude it, or declare `function {name.text}(…).` for the host program to supply"
    declare = f'declare it, as in `ask {name.text} "…?".`'
    if name.key in program.words or text_before(name.span).endswith("="):
        return f'for the word, write `is {name.text}` or `"{name.text}"`; for an input, {declare}'
    return f"{declare}, or add a rule that concludes it"
