"""Words a syntax error for its author."""

from __future__ import annotations

import re

from educe.errors import Error, Span
from educe.keywords import ACTIONS, STATEMENTS
from educe.phrases import suggest
from educe.syntax.habits import HABITS

_REACH = 120
_OPENINGS = {"query": "if ", "findings": "given "}
"""A typed condition or answer has the faults that it would have after these words."""
_EXPECTED = {
    "THEN": "`then`",
    "DO": "`do`",
    "EXPECT": "`expect`",
    "RPAR": "`)`",
    "RSQB": "`]`",
    "RBRACE": "`}`",
    "COLON": "`:`",
    "VIA": "`via`",
    "UNTIL": "`until`",
    "OF": "`of`",
    "ELSE": "`else`",
    "ADD": f"an action ({', '.join(ACTIONS[:-1])} or {ACTIONS[-1]})",
    "ONE_OF": "a type (yesno, number, integer, text, date, time, one of …, any of …)",
    "NAME": "a name",
    "NUMBER": "a number",
    "STRING": "text in double quotes",
    "FORMULA_TEXT": "a formula",
    "DOT": "a full stop",
    "SEMICOLON": "`;`",
    "AND": "`and`",
    "OR": "`or`",
    "COMMA": "`,`",
    "LPAR": "`(`",
    "EQUALS": "`=`",
}
"""Lark's terminals in the author's words, the most telling first."""
_FORMS = {**STATEMENTS, "if": "if CONDITION then CONCLUSION.", "when": "when CONDITION do ACTION; ACTION."}
_ASK_EACH = 'ask each child "Any children?" more "Another?": name: text "Name?"; born: date "Born when?".'


def missing_full_stop(span: Span) -> Error:
    return Error(
        "this statement does not end with a full stop", span, "add `.` here", code="missing-full-stop"
    )


def word_syntax_error(statement: Span, failure: int, expected: set[str], start: str) -> Error:
    """`failure` is where the parser stopped, `expected` the terminals that could have come, and `start`
    the rule of the grammar that it was reading."""
    source = statement.source
    before = source.text[statement.start : failure]
    right = min(statement.end, failure + _REACH)
    if error := _habit_at(statement, failure, f"{_OPENINGS.get(start, '')}{before[-2000:]}"):
        return error
    if start in _OPENINGS:
        expected = expected - {"DOT"}
    word = re.match(r'"[^"\n]{0,40}"?|[\w?]+|\S', source.text[failure:right])
    if word is None:
        failure = statement.start + len(before.rstrip())
    span = Span(source, failure, failure + (len(word[0]) if word else 0))
    wanted = [words for terminal, words in _EXPECTED.items() if terminal in expected]
    if {"NAME", "NUMBER", "VARIABLE"} <= expected:
        wanted = ["a condition or a value"]
    message = f"did not expect `{word[0]}` here" if word else "this ends too soon"
    if wanted:
        message += f"; expected {' or '.join(wanted[:3])}"
    return Error(message, span, _mend(before, word[0] if word else "", expected), code="syntax")


def _habit_at(statement: Span, failure: int, before: str) -> Error | None:
    text = statement.source.text
    left, right = max(statement.start, failure - _REACH), min(statement.end, failure + _REACH)
    for habit in HABITS:
        if habit.within and not re.search(habit.within, before, re.IGNORECASE | re.DOTALL):
            continue
        for found in re.finditer(habit.pattern, text[left:right], re.IGNORECASE):
            start, end = left + found.start(), left + found.end()
            if start <= failure < end and not re.match(r'"[^"]*"|“[^”]*”', text[start:right]):
                mend = habit.mend if isinstance(habit.mend, str) else habit.mend(found)
                return Error(habit.cause, Span(statement.source, start, end), mend, code="foreign-notation")
    return None


def _mend(before: str, word: str, expected: set[str]) -> str | None:
    first, *others = before.casefold().split() or [""]
    keywords = [name.lower() for name in expected if name.isalpha() and _EXPECTED.get(name, "`")[0] == "`"]
    if not others and first not in _FORMS and (close := suggest(first, [*STATEMENTS, "when"])):
        return close
    if word.casefold() not in keywords and (close := suggest(word, keywords)):
        return close
    if re.search(r'"[^"]*\n[^"]*"\s*$', before):
        return 'text that began on an earlier line runs on to here: is its closing `"` missing?'
    if word.casefold() in _FORMS and "DOT" in expected:
        return "if a new statement starts here, end the one before with a full stop"
    if [first, *others[:1]] == ["ask", "each"] and len(others) > 1:
        return f"the form is `{_ASK_EACH}`"
    if word[:1].isalpha() and "LPAR" in expected and "NAME" not in expected and others:
        return f"a name of several words is written `{others[-1]}_{word}` or `'{others[-1]} {word}'`"
    return f"the form is `{_FORMS[first]}`" if first in _FORMS else None
