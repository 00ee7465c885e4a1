"""The JSON Schema of a case, from the declarations."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from educe.ir.attributes import Attribute, Kind
from educe.ir.members import Members
from educe.session.inputs.members import MOST_MEMBERS, is_stray, list_named
from educe.session.rulebase import Rulebase
from educe.session.visitors import may_answer
from educe.types import DATE
from educe.types.domains import Domain
from educe.types.values import UNKNOWN, to_json

Schema = dict[str, Any]


def case_schema(rulebase: Rulebase) -> Schema:
    """The questions, and the relations that the file leaves empty. Each may be left out, or be null for unknown."""
    program, properties = rulebase.program, {}
    for attribute in program.names.values():
        if not may_answer(rulebase, attribute) or is_stray(program, attribute, (UNKNOWN,)):
            continue
        if members := list_named(program, attribute):
            properties[attribute.name] = _list(members)
        elif not attribute.asked:
            fields = zip(attribute.fields, map(_value, attribute.field_domains), strict=True)
            properties[attribute.name] = {
                "type": "array",
                "items": _object((n, _or_null(s)) for n, s in fields),
            }
        else:
            answer = _answer(attribute, attribute.domain, attribute.question, attribute.help)
            if attribute.arity == 1:
                properties[attribute.name] = {"type": "object", "additionalProperties": answer}
            elif attribute.arity:
                properties[f"^{attribute.name}\\(.+\\)$"] = answer
            else:
                properties[attribute.name] = answer
    patterns = {name: properties.pop(name) for name in list(properties) if name[0] == "^"}
    title = {"title": rulebase.title} if rulebase.title else {}
    return title | _object(properties.items()) | ({"patternProperties": patterns} if patterns else {})


def _object(properties: Iterable[tuple[str, Schema]]) -> Schema:
    return {"type": "object", "properties": dict(properties), "additionalProperties": False}


def _or_null(schema: Schema) -> Schema:
    if "enum" in schema:
        return schema | {"enum": [*schema["enum"], None]}
    return schema | {"type": [schema["type"], "null"]} if "type" in schema else schema


def _value(domain: Domain) -> Schema:
    type_ = domain.type
    if domain.choices:
        return {"enum": list(map(to_json, domain.choices.values()))}
    if type_.numeric:
        ends = {"minimum": domain.low, "maximum": domain.high}
        limits = {key: to_json(end) for key, end in ends.items() if end is not None}
        return {"type": "integer" if type_.discrete else "number", **limits}
    if type_.temporal:
        return {"type": "string", "format": "date" if type_ is DATE else "date-time"}
    return {} if type_.untyped else {"type": "boolean" if type_.boolean else "string"}


def _answer(attribute: Attribute, domain: Domain, question: str | None, help: str | None) -> Schema:
    value = _value(domain) if attribute.valued else {"type": "boolean"}
    schema = _or_null({"type": "array", "items": value} if attribute.kind is Kind.MULTI else value)
    notes = {"title": question, "description": help, "x-unit": domain.unit}
    return schema | {key: note for key, note in notes.items() if note}


def _list(members: Members) -> Schema:
    fields = [
        (f.attribute.name, _answer(f.attribute, f.domain, f.question, f.help))
        for f in members.fields.values()
    ]
    member = _object([*fields, *((each.name, _list(each)) for each in members.lists.values())])
    return {
        "type": ["array", "null"],
        "items": member,
        "maxItems": MOST_MEMBERS,
        "title": members.attribute.question,
    }
