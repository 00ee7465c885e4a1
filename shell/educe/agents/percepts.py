"""Percepts: one JSON object a line, read as they come and checked whole before anything changes."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any, BinaryIO, NamedTuple

import webencodings

from educe.errors import AnswerError
from educe.explain.propositions import only_rules_conclude
from educe.files import parse_json
from educe.ir.attributes import Attribute
from educe.session.inputs.answers import NO_ANSWER, Given
from educe.session.inputs.cases import Facts
from educe.session.rulebase import Rulebase
from educe.types.values import Row, fold

LINE_BYTES = 10_000_000
_EXAMPLE = 'write one object a line, such as {"location": "a", "status": "dirty"}'


class Percept(NamedTuple):
    answers: list[Given]
    added: list[Facts]
    removed: list[tuple[Attribute, Row]]
    """Patterns of rows, in which `UNKNOWN` stands for any value."""
    today: date | None


def read_percept(rulebase: Rulebase, percept: Mapping[str, Any] | str) -> Percept:
    """A case, which may also have the keys `add` and `remove`, unless the knowledge base uses those names."""
    parts: dict[str, Any] = {"add": {}, "remove": {}}
    if isinstance(percept, Mapping):
        reserved = [key for key in parts if key in percept and key not in rulebase.program.names]
        parts |= {key: percept[key] for key in reserved}
        percept = {key: raw for key, raw in percept.items() if key not in reserved}
    entries, today = rulebase.read_case(_as_case(rulebase, percept))
    entries += rulebase.read_case(_as_case(rulebase, parts["add"]))[0]
    for entry in entries:
        if only_rules_conclude(entry.attribute) and (
            entry.parts != NO_ANSWER if isinstance(entry, Given) else entry.rows
        ):
            raise AnswerError(
                f"the rules conclude {entry.attribute.name}, so a percept cannot give it",
                help="leave it out or, if it can be perceived too, declare it with `ask`",
                code="percept-overrules-rules",
            )
    removed = []
    for entry in rulebase.read_case(_as_case(rulebase, parts["remove"]))[0]:
        if isinstance(entry, Given):
            raise AnswerError(
                f"`remove` takes rows of a relation, and not {entry.name}",
                help="give it null or false",
                code="invalid-percept",
            )
        removed += [(entry[0], row) for row in entry[1]]
    answers = [entry for entry in entries if isinstance(entry, Given)]
    return Percept(answers, [entry for entry in entries if not isinstance(entry, Given)], removed, today)


def _as_case(rulebase: Rulebase, percept: Any) -> Any:
    """The percept as a case. A lone row may be written without the list around it, which is added here."""
    if not isinstance(percept, Mapping):
        return percept
    case = dict(percept)
    for name, raw in percept.items():
        attribute = rulebase.program.names.get(fold(name)) if isinstance(name, str) else None
        if attribute and attribute.arity and _is_one_row(attribute, raw):
            case[name] = [raw]
    return case


def _is_one_row(attribute: Attribute, raw: Any) -> bool:
    if isinstance(raw, Mapping):
        fields = set(map(fold, attribute.fields)) if attribute.field_domains else ()
        return any(isinstance(key, str) and fold(key) in fields for key in raw)
    if attribute.arity + attribute.valued == 1:
        return raw is not None and not isinstance(raw, list | tuple | set | bool)
    return isinstance(raw, list | tuple) and any(not isinstance(each, list | tuple | Mapping) for each in raw)


def read_stream(stream: BinaryIO, name: str) -> Iterator[tuple[int, Mapping[str, Any]]]:
    """Each object with its line number, as soon as its line is complete. Blank lines are passed over."""
    for number, line in _lines(stream, name):
        if line.strip():
            yield number, _parse(line, f"{name}:{number}")


def _parse(line: str, place: str) -> Mapping[str, Any]:
    try:
        content = parse_json(line)
    except json.JSONDecodeError as error:
        message = f"{place}: the line is not JSON: {error.msg} at column {error.colno}"
        raise AnswerError(message, help=_EXAMPLE, code="percept-not-json") from None
    except ValueError as error:
        raise AnswerError(
            f"{place}: the line is not JSON: {error}", help=_EXAMPLE, code="percept-not-json"
        ) from None
    if not isinstance(content, dict):
        raise AnswerError(f"{place}: a percept is a JSON object", help=_EXAMPLE, code="invalid-percept")
    return content


def _lines(stream: BinaryIO, name: str) -> Iterator[tuple[int, str]]:
    """UTF-8, or what a byte-order mark says."""
    decoder = webencodings.IncrementalDecoder(webencodings.UTF8, errors="strict")
    number, rest = 1, ""
    while True:
        chunk = stream.readline(LINE_BYTES + 1)
        try:
            *lines, rest = (rest + decoder.decode(chunk, final=not chunk)).split("\n")
        except UnicodeDecodeError:
            raise AnswerError(
                f"{name}:{number}: the line is not UTF-8 text",
                help="write it as UTF-8",
                code="percept-not-utf8",
            ) from None
        for line in lines if chunk else [*lines, rest]:
            yield number, line
            number += 1
        if not chunk:
            return
        if len(rest) > LINE_BYTES:
            raise AnswerError(
                f"{name}:{number}: the line is longer than {LINE_BYTES // 10**6} MB",
                help=_EXAMPLE,
                code="percept-too-long",
            )
