"""The settings of a `reasoner` statement, checked by the pydantic model that its kind declares."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from educe.errors import Error, Span
from educe.ir import program as p
from educe.ir.lowering.conditions import Lowering
from educe.ir.lowering.vocabulary import Vocabulary
from educe.phrases import suggest
from educe.reasoners.plugin_solvers import plain
from educe.syntax import nodes as s
from educe.types.arithmetic import is_number
from educe.types.values import YES
from educe.types.words import TRUTHS, fold

if TYPE_CHECKING:
    from pydantic import BaseModel


def read_settings(statement: s.Reasoner, model: type[BaseModel] | None, vocabulary: Vocabulary) -> Any:
    kind = statement.kind.text
    if model is None:
        if statement.settings:
            raise Error(
                f"`{kind}` takes no settings",
                statement.settings[0].span,
                "remove them",
                code="unknown-setting",
            )
        return None
    from pydantic import ValidationError

    names = {fold(field.alias or name): field.alias or name for name, field in model.model_fields.items()}
    listed = f"the settings of `{kind}` are {', '.join(names.values())}"
    written = _by_name(statement.settings)
    for key, setting in written.items():
        if key not in names:
            message = f"`{kind}` has no setting `{setting.name.text}`"
            raise Error(
                message, setting.name.span, suggest(key, names.values()) or listed, code="unknown-setting"
            )
    try:
        return model.model_validate({names[key]: _plain(st.value, vocabulary) for key, st in written.items()})
    except ValidationError as error:
        fault = error.errors()[0]
        where, message = fault["loc"], fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "missing" and len(where) == 1:
            raise Error(
                f"`{kind}` needs the setting `{where[0]}`",
                statement.kind.span,
                listed,
                code="missing-setting",
            ) from None
        about = f"the setting `{where[0]}`" if where else f"the settings of `{statement.name.text}`"
        span = _place(statement, where)
        raise Error(f"in {about}: {message[:1].lower()}{message[1:]}", span, code="invalid-setting") from None


def _by_name(nodes: Sequence[s.Expression]) -> dict[str, s.Named]:
    found: dict[str, s.Named] = {}
    for node in nodes:
        if type(node) is not s.Named:
            raise Error(
                "this setting needs its name", node.span, "write `name: value`", code="invalid-setting"
            )
        if found.setdefault(node.name.key, node) is not node:
            raise Error(
                f"`{node.name.text}` is set twice", node.name.span, "remove one", code="invalid-setting"
            )
    return found


def _plain(node: s.Expression, vocabulary: Vocabulary) -> Any:
    match node:
        case s.Name(text, key):
            return TRUTHS[key] is YES if key in TRUTHS else text
        case s.Literal(value):
            return plain(value) if is_number(value) else value
        case s.Call(_, items, ()) if any(type(item) is s.Named for item in items):
            return {key: _plain(named.value, vocabulary) for key, named in _by_name(items).items()}
        case s.ListOf(items, None) | s.Call(_, items, ()):
            return [_plain(item, vocabulary) for item in items]
        case s.Arithmetic():
            term = Lowering(vocabulary).term(node)
            if type(term) is p.Const:
                return _plain(s.Literal(term.value, node.span), vocabulary)
    raise Error(
        "a setting is a word, a number, text, a date, or a list of these", node.span, code="invalid-setting"
    )


def _place(statement: s.Reasoner, path: Sequence[int | str]) -> Span:
    """The innermost written part that pydantic's path leads to."""
    span, parts = statement.kind.span, statement.settings
    for step in path:
        named = [part.value for part in parts if type(part) is s.Named and part.name.key == fold(str(step))]
        found = parts[step : step + 1] if isinstance(step, int) else named
        if not found:
            break
        node = found[0]
        span = node.span
        parts = node.items if type(node) is s.ListOf else node.arguments if type(node) is s.Call else ()
    return span
