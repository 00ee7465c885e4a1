"""Translates a whole model: its inputs, and each decision after those that it requires."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from functools import partial
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from educe.dmn.boxes import BOXES, Boxes
from educe.dmn.draft import UntypedInput
from educe.dmn.elements import Element, read_definitions
from educe.dmn.expressions import Scope
from educe.dmn.faults import AlreadyReported, invalid, located, unsupported
from educe.dmn.model import Model
from educe.dmn.ranges import EVERYTHING
from educe.dmn.values import Context, Kind, Target, Type, Value
from educe.dmn.writing import comment
from educe.errors import Error, LimitError, LoadError, Span
from educe.phrases import suggest
from educe.types.words import fold


def translate(path: Path, span: Span | None = None) -> str:
    """The text of the knowledge base. Raises a `LoadError` with each fault, and each thing that is not covered."""
    try:
        model = Model(read_definitions(path, span))
        Translation(model).run()
    except Error as error:
        raise LoadError([error]) from None
    if model.errors:
        raise LoadError(model.errors)
    return model.draft.text(model.root.get("name") or path.stem, model.root.text_of("description"))


def _name(element: Element) -> str:
    return element.get("name") or element.get("id")


def _variable(element: Element) -> str:
    """The name by which expressions read it."""
    variable = element.first("variable")
    return variable and variable.get("name") or _name(element)


class Translation:
    def __init__(self, model: Model) -> None:
        self.model, self.root, self.draft = model, model.root, model.draft
        self.boxes = Boxes(model)
        self.values: dict[Element, Value] = {}
        """Of the inputs and decisions that are translated."""
        elements = self.root.all("inputData", "businessKnowledgeModel", "decisionService", "decision")
        self.by_id = {element.get("id"): element for element in elements}
        self.by_name = {name(each): each for name in (_name, _variable) for each in reversed(elements)}
        self.drawn_inputs = {fold(_variable(each)): each for each in self.root.all("inputData")}
        """In Camunda the input `Season` of the diagram stands for what the tables call `season`."""
        self.undeclared: dict[str, Value] = {}
        """The inputs that only expressions name. That is usual in Camunda, and in models of a lone table."""

    def run(self) -> None:
        if imported := self.root.first("import"):
            raise unsupported("imports of other models", "copy what it uses into this model", imported.span)
        decisions = self.root.all("decision")
        if not decisions:
            raise invalid("the model has no decision", span=self.root.span)
        listed = self._listed_in_tables(decisions)
        for element in self.root.all("inputData"):
            with self.model.collecting(element, f"input `{_name(element)}`"):
                self.values[element] = self._ask(element, listed[_variable(element)])
        for decision in self._in_order(decisions):
            with suppress(AlreadyReported), self.model.collecting(decision, f"decision `{_name(decision)}`"):
                try:
                    self.values[decision] = self._decide(decision)
                except RecursionError:
                    raise LimitError("it is nested too deeply, or calls itself", code="too-deep") from None
        for element in self.root.all("inputData") if self.model.declares_inputs else ():
            with self.model.collecting(element, f"input `{_name(element)}`"):
                _ask_unused(self.values.get(element))

    # Inputs

    def _listed_in_tables(self, decisions: list[Element]) -> defaultdict[str, list[Element | None]]:
        """For each input expression, the input values of each column that has it."""
        listed: defaultdict[str, list[Element | None]] = defaultdict(list)
        for table in (table for decision in decisions for table in decision.all("decisionTable")):
            for column in table.all("input") if not self.model.camunda else ():
                listed[(column.first("inputExpression") or column).text_of("text")].append(
                    column.first("inputValues")
                )
        return listed

    def _ask(self, element: Element, listed: list[Element | None]) -> Value:
        """A question offers the values that all the tables which test its input list for it."""
        type = self.model.type_of(element.first("variable"))
        if type == Type(Kind.TEXT) and listed:
            first, *others = (self.model.constants(each, Kind.TEXT) for each in listed)
            type = type._replace(
                allowed=first if all(set(o.ranges) == set(first.ranges) for o in others) else EVERYTHING
            )
        name = _variable(element) if self.model.camunda else _name(element)
        return self.draft.ask(
            name, type, element.get("label") or _name(element), element.text_of("description")
        )

    # Decisions

    def _required(self, element: Element) -> list[Element]:
        required = []
        for requirement in element.all("informationRequirement", "knowledgeRequirement"):
            for link in requirement.all("requiredDecision", "requiredInput", "requiredKnowledge"):
                found = self.by_id.get(link.get("href").rpartition("#")[2])
                if found is None:
                    cause = f"`{_name(element)}` requires `{link.get('href')}`, which is not in the model"
                    raise invalid(cause, span=link.span)
                required.append(found)
        return required

    def _in_order(self, decisions: list[Element]) -> list[Element]:
        needs = {d: [each for each in self._required(d) if each.tag == "decision"] for d in decisions}
        try:
            return [*TopologicalSorter(needs).static_order()]
        except CycleError as error:
            circle = error.args[1]
            cause = f"decisions require each other: {', '.join(map(_name, circle))}"
            raise invalid(cause, span=circle[0].span) from None

    def _decide(self, decision: Element) -> Value:
        name, type = _name(decision), self.model.type_of(decision.first("variable"))
        if not decision.first(*BOXES):  # a person or another system decides it
            return self.draft.ask(name, type, name, decision.text_of("question"))
        notes = [name, decision.text_of("question"), decision.text_of("description")]
        self.draft.write("", *comment("\n".join(notes)))
        target = Target(name, True, type, name)
        scope = Scope(self.draft, target, {}, partial(self._find, self._names_for(decision)))
        value = self.boxes.logic_of(decision, scope, f"decision `{name}`")
        return self.draft.keep(value, target)

    def _names_for(self, element: Element) -> dict[str, tuple[Element, str]]:
        """What it requires, by name. Camunda has a decision also by its identifier, and by its outputs' names."""
        names: dict[str, tuple[Element, str]] = {}
        for required in self._required(element):
            if self.model.camunda and required.tag == "decision":
                outputs = [
                    each.get("name")
                    for table in required.all("decisionTable")
                    for each in table.all("output")
                ]
                names |= {output: (required, output if outputs[1:] else "") for output in outputs}
                names[required.get("id")] = required, ""
            names |= dict.fromkeys((_name(required), _variable(required)), (required, ""))
        return names

    def _find(self, required: dict[str, tuple[Element, str]], name: str, needed: bool) -> Value | None:
        element, output = required.get(name) or (self.by_name.get(name), "")
        if element and element.tag == "decision" and name not in required:
            if self.model.declares_inputs and needed:
                raise invalid(f"it reads the decision `{name}` without requiring it", "draw the requirement")
            element = None
        if element is None and needed and self.model.camunda:
            element = self.drawn_inputs.get(fold(name))
        if element:
            value = self._value_of(element)
            return value.entries[output] if output and isinstance(value, Context) else value
        if needed and self.model.declares_inputs:
            mend = suggest(name, self.by_name) or "declare it as input data; text stands in double quotes"
            raise invalid(f"nothing in the model is called `{name}`", mend)
        return self.undeclared.setdefault(name, UntypedInput(self.draft, name, name)) if needed else None

    def _value_of(self, element: Element) -> Value:
        name = _name(element)
        if element.tag == "decisionService":
            raise unsupported(f"calling a decision service, as `{name}`", "use a business knowledge model")
        if element.tag != "businessKnowledgeModel":
            if element not in self.values:
                raise AlreadyReported
            return self.values[element]
        part = f"business knowledge model `{name}`"
        with located(element.span, part):
            logic = element.first("encapsulatedLogic")
            if logic is None or not logic.first(*BOXES):
                raise invalid("it has no logic")
            scope = Scope(self.draft, Target(name), {}, partial(self._find, self._names_for(element)))
            return self.boxes.function(logic, name, scope, part)


def _ask_unused(value: Value | None) -> None:
    """A case may give an input that nothing reads, so it needs a question although it has no type."""
    if isinstance(value, UntypedInput) and not value.value and not value.components:
        value.settle(Type(Kind.TEXT))
    elif isinstance(value, Context):
        for each in value.entries.values():
            _ask_unused(each)
