"""The OpenAPI description of the JSON interface."""

from __future__ import annotations

from educe.session.rulebase import Rulebase
from educe.session.schema import Schema, case_schema

_TEXT, _TEXTS = {"type": "string"}, {"type": "array", "items": {"type": "string"}}
_MAYBE_TEXT = {"type": ["string", "null"]}
_ERRORS = {
    400: "The body is not JSON",
    404: "There is no such session",
    413: "The body is larger than 1 MB",
    422: "The request does not fit; all its faults are listed",
    503: "The store is full or cannot be reached",
}


def _ref(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _object(required: dict[str, Schema], **optional: Schema) -> Schema:
    return {"type": "object", "properties": required | optional, "required": list(required)}


def _array(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _json(schema: Schema) -> Schema:
    return {"content": {"application/json": {"schema": schema}}}


def _operation(
    id: str, summary: str, body: Schema | None, status: int, gives: Schema | None, *errors: int
) -> Schema:
    responses = {str(status): {"description": summary, **(_json(gives) if gives else {})}}
    responses |= {str(error): {"description": _ERRORS[error], **_json(_ref("Errors"))} for error in errors}
    operation: Schema = {"operationId": id, "summary": summary, "responses": responses}
    if body:
        operation["requestBody"] = {
            "required": bool(body["required"]),
            **_json(body | {"additionalProperties": False}),
        }
    return operation


def _schemas(rulebase: Rulebase) -> dict[str, Schema]:
    values = _array(_object({"value": {}, "cf": {"type": "number"}}))
    status = {"enum": ["concluded", "none", "unknown", "conflict"]}
    outcome = _object(
        {"status": status, "values": values, "provisional": values, "missing": _TEXTS}, faults=_TEXTS
    )
    result: dict[str, Schema] = {
        "goals": {"type": "object", "additionalProperties": outcome},
        "conflicts": _array({"type": "object"}),
        "output": _TEXTS,
        "fired": {"type": "integer"},
        "fingerprint": _TEXT | {"description": "The version of the rules that gave it"},
    }
    question: dict[str, Schema] = {
        **dict.fromkeys(("name", "prompt", "type", "expects"), _TEXT),
        **dict.fromkeys(("help", "unit", "section"), _MAYBE_TEXT),
        "multiple": {"type": "boolean"},
        "choices": _array({}),
        "labels": {"type": "object"},
        "minimum": {},
        "maximum": {},
        "page": _TEXTS,
    }
    session: dict[str, Schema] = {
        "id": _TEXT,
        "question": {"oneOf": [_ref("Question"), {"type": "null"}]},
        "result": _ref("Result"),
        "dropped": _TEXTS | {"description": "The answers that no longer fit, since the rules have changed"},
        "changed": _TEXTS | {"description": "The outcomes that differ, since the rules have changed"},
    }
    return {
        "Case": case_schema(rulebase),
        "Result": _object(result, how={"type": "object"}),
        "Question": _object(question),
        "Session": _object(session),
        "Errors": _object({"errors": _array(_object({"name": _MAYBE_TEXT, "message": _TEXT}))}),
    }


def openapi(rulebase: Rulebase, prefix: str = "") -> Schema:
    names = list(dict.fromkeys(goal.attribute.name for goal in rulebase.program.goals))
    goals, session = _array(_TEXT | {"examples": names}), _ref("Session")
    by_id = {"parameters": [{"name": "id", "in": "path", "required": True, "schema": _TEXT}]}
    run = _object({"case": _ref("Case")}, goals=goals, how={"type": "boolean"})
    start, answer = _object({}, case=_ref("Case"), goals=goals), _object({"name": _TEXT, "value": {}})
    health = _object({"status": _TEXT, "fingerprint": _TEXT})
    paths = {
        "/api/run": {"post": _operation("run", "Run one case", run, 200, _ref("Result"), 400, 413, 422)},
        "/api/sessions": {
            "post": _operation("start", "Start a session", start, 201, session, 400, 413, 422, 503)
        },
        "/api/sessions/{id}": {
            **by_id,
            "get": _operation("show", "The session as it stands", None, 200, session, 404, 503),
            "delete": _operation("delete", "Forget the session", None, 204, None, 404, 503),
        },
        "/api/sessions/{id}/answers": {
            **by_id,
            "post": _operation("answer", "Answer a question", answer, 200, session, *_ERRORS),
        },
        "/health": {"get": _operation("health", "Whether it is serving", None, 200, health, 503)},
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": rulebase.title or "educe", "version": rulebase.fingerprint()},
        "servers": [{"url": prefix or "/"}],
        "paths": paths,
        "components": {"schemas": _schemas(rulebase)},
    }
