"""Translates boxed expressions: the logic of a decision or of a business knowledge model."""

from __future__ import annotations

from collections.abc import Mapping

from educe import limits
from educe.dmn import operators as op
from educe.dmn.elements import Element
from educe.dmn.expressions import Scope
from educe.dmn.faults import invalid, located, unsupported
from educe.dmn.model import Model, place_of
from educe.dmn.tables import Table
from educe.dmn.values import NULL, Context, Function, Items, Target, Value
from educe.dmn.writing import comment
from educe.errors import LimitError

_REFUSED = ("relation", "filter", "for", "some", "every")
_COVERED = (
    "literalExpression",
    "decisionTable",
    "context",
    "invocation",
    "list",
    "conditional",
    "functionDefinition",
)
BOXES = (*_COVERED, *_REFUSED)
_MOST_CALLS = 20_000


class Boxes:
    def __init__(self, model: Model) -> None:
        self.model = model
        self._running: list[Element] = []
        self._calls = 0

    def logic_of(self, owner: Element | None, scope: Scope, part: str) -> Value:
        """The value of the box inside an element, or null. `part` names its place in errors."""
        box = owner.first(*BOXES) if owner else None
        return self._translated(box, scope, part) if box else NULL

    def _translated(self, box: Element, scope: Scope, part: str) -> Value:
        with located(place_of(box), part):
            match box.tag:
                case "literalExpression":
                    return scope.result(self.model.expression(box))
                case "decisionTable":
                    return Table(self.model, box, scope, part).translate()
                case "context":
                    return self._context(box, scope, part)
                case "invocation":
                    return self._invocation(box, scope, part)
                case "functionDefinition":
                    return self.function(box, "function", scope, part)
                case "list":
                    return Items(tuple(self._inner(item, "item", scope, part) for item in box.all(*BOXES)))
                case "conditional":
                    condition, then, otherwise = (
                        self.logic_of(box.first(word), scope.toward(scope.target.helper(word)), part)
                        for word in ("if", "then", "else")
                    )
                    return op.choice(op.as_truth(condition).holds, then, otherwise)
            raise unsupported(f"the boxed expression `{box.tag}`")

    def _inner(self, box: Element, name: str, scope: Scope, part: str) -> Value:
        return self._translated(box, scope.toward(scope.target.helper(name)), part)

    def _context(self, box: Element, scope: Scope, part: str) -> Value:
        """An entry without a name is the result, which the others only help to work out."""
        entries, target = box.all("contextEntry"), scope.target
        result = entries.pop() if entries and not entries[-1].first("variable") else None
        values: dict[str, Value] = {}
        for entry in entries:
            variable = entry.first("variable")
            name = variable.get("name") if variable else ""
            with located(entry.span, part):
                if not name or name in values:
                    raise invalid("each entry of a context but the last needs a name of its own")
                own = target.helper(name)._replace(short=name) if result else target.component(name)
                type = self.model.type_of(variable)
                own = own._replace(type=type) if type.kind or type.components or type.collection else own
                value = self.logic_of(entry, scope.having(values).toward(own), f"{part}, entry `{name}`")
                values[name] = scope.draft.keep(value, own)
        return self.logic_of(result, scope.having(values), part) if result else Context(values)

    def _invocation(self, box: Element, scope: Scope, part: str) -> Value:
        function = self.logic_of(box, scope.toward(scope.target.helper("function")), part)
        if not isinstance(function, Function):
            raise invalid(f"the invocation calls {function.noun}", "name a business knowledge model")
        arguments = {}
        for binding in box.all("binding"):
            name = (binding.first("parameter") or binding).get("name")
            target = scope.target.helper(name, function.parameters.get(name))
            arguments[name] = self.logic_of(binding, scope.toward(target), f"{part}, parameter `{name}`")
        return scope.invoke(function, arguments, scope.target)

    def function(self, box: Element, name: str, scope: Scope, part: str) -> Function:
        def body(arguments: Mapping[str, Value], target: Target) -> Value:
            self._enter(box, name)
            try:
                if (logic := box.first(*BOXES)) and logic.tag != "literalExpression":
                    scope.draft.write(*comment(f"By {name}."))
                return self.logic_of(box, scope.having(arguments).toward(target), part)
            finally:
                self._running.pop()

        if (language := box.get("kind") or "FEEL") not in ("FEEL", "F"):
            raise unsupported(f"functions in {language}", "write it in FEEL")
        return Function(
            name, {each.get("name"): self.model.type_of(each) for each in box.all("formalParameter")}, body
        )

    def _enter(self, box: Element, name: str) -> None:
        if box in self._running:
            raise unsupported(f"recursion, as in `{name}`")
        self._calls += 1
        if self._calls > _MOST_CALLS or len(self._running) >= limits.NESTING:
            cause = (
                f"the model makes over {_MOST_CALLS:,} calls, or calls that are over {limits.NESTING} deep"
            )
            raise LimitError(cause, code="dmn-too-large")
        self._running.append(box)
