"""What all parts of one model share: its FEEL, its declared types and the faults found so far."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from educe.dmn.draft import Draft, UntypedInput
from educe.dmn.elements import Definitions, Element
from educe.dmn.expressions import Scope
from educe.dmn.faults import invalid, located, unsupported
from educe.dmn.feel import FeelParser, Node
from educe.dmn.functions import NAMES_WITH_KEYWORDS
from educe.dmn.ranges import EVERYTHING, Constants
from educe.dmn.values import Kind, Scalar, Target, Type, Value
from educe.errors import Error, LimitError, Span
from educe.phrases import suggest

_WHOLE = Type(Kind.NUMBER, whole=True)
_BUILT_IN = {
    **dict.fromkeys(("", "any", "<undefined>", "context", "function"), Type()),
    **dict.fromkeys(("number", "double", "decimal", "float"), Type(Kind.NUMBER)),
    **dict.fromkeys(("integer", "int", "long"), _WHOLE),
    **dict.fromkeys(("datetime", "dateandtime"), Type(Kind.MOMENT)),
    **dict.fromkeys(("daytimeduration", "daysandtimeduration"), Type(Kind.DAYS)),
    **dict.fromkeys(("yearmonthduration", "yearsandmonthsduration"), Type(Kind.MONTHS)),
    "string": Type(Kind.TEXT),
    "boolean": Type(Kind.BOOLEAN),
    "date": Type(Kind.DATE),
    "time": Type(Kind.CLOCK),
    "list": Type(collection=True),
}
_NAMED = ("inputData", "decision", "businessKnowledgeModel", "decisionService", "variable", "itemComponent")
_NAMED_WITHIN = ("formalParameter", "output")
_SAME_IN_JUEL = ("name", "number", "string", "path")
_NULL = Node("name", ("null",))


class Model:
    def __init__(self, definitions: Definitions) -> None:
        self.root, self.camunda = definitions.root, definitions.camunda
        self.declares_inputs = not self.camunda and bool(self.root.all("inputData"))
        public = [each.get("name") or each.get("id") for each in self.root.all("inputData", "decision")]
        self.draft = Draft(public if self.declares_inputs else None)
        self.errors: list[Error] = []
        named = [element for element in self.root.walk() if element.tag in (*_NAMED, *_NAMED_WITHIN)]
        identifiers = [decision.get("id") for decision in self.root.all("decision")] if self.camunda else []
        self.feel = FeelParser([*(each.get("name") for each in named), *identifiers, *NAMES_WITH_KEYWORDS])
        self._definitions = {each.get("name"): each for each in self.root.all("itemDefinition")}
        self._types: dict[Element, Type | None] = {}

    @contextmanager
    def collecting(self, element: Element, part: str) -> Iterator[None]:
        """Notes an error in this part of the model, and goes on after it."""
        try:
            with located(place_of(element), part):
                yield
        except LimitError:
            raise
        except Error as error:
            self.errors.append(error)

    # FEEL

    def expression(self, element: Element) -> Node:
        """Of a literal expression, or of a cell of a table that holds one. An empty one is null."""
        if element.first("importedValues"):
            raise unsupported("imported values")
        text = element.text_of("text")
        if not text:
            return _NULL
        language = self._language(element)
        if language not in ("feel", "juel") or text.startswith(("${", "#{")):
            raise unsupported(
                f"expressions in {'JUEL' if language == 'feel' else language}", "write it in FEEL"
            )
        node = self.feel.expression(text)
        if language == "juel" and node.kind not in _SAME_IN_JUEL:
            raise unsupported("expressions in JUEL", "write it in FEEL")
        return node

    def tests(self, element: Element) -> tuple[Node, ...]:
        """There are none in a cell that anything passes."""
        text = element.text_of("text")
        if text in ("", "-"):
            return ()
        if (language := self._language(element)) != "feel":
            raise unsupported(f"tests in {language}", "write it in FEEL")
        return self.feel.tests(text)

    def _language(self, element: Element) -> str:
        language = (element.get("expressionLanguage") or self.root.get("expressionLanguage")).lower()
        return "feel" if not language or "feel" in language else language

    def constants(self, element: Element | None, kind: Kind | None) -> Constants:
        """The values that a list such as `allowedValues` names."""
        nodes = [node for node in self.tests(element) if node != _NULL] if element else []
        if not nodes or kind in (Kind.BOOLEAN, Kind.NULL):
            return EVERYTHING
        scratch = Draft()
        subject: Value = Scalar(kind, "?") if kind else UntypedInput(scratch, "?", "")
        found = Scope(scratch, Target(""), {}, _no_name).tests(subject, nodes).constants
        if found is None:
            raise unsupported("allowed values other than constants and ranges")
        return found

    # Types

    def type_of(self, element: Element | None) -> Type:
        return self._named_type(element.get("typeRef")) if element else Type()

    def _named_type(self, reference: str) -> Type:
        """DMN 1.1 puts the prefix of a namespace before the name."""
        prefix, _, name = reference.rpartition("}" if reference.startswith("{") else ":")
        definition = (
            self._definitions.get(reference) or "feel" not in prefix.lower() and self._definitions.get(name)
        )
        if definition:
            return self._defined(definition)
        key = name.lower().replace(" ", "")
        if key not in _BUILT_IN:
            raise invalid(f"the model defines no type `{reference}`", suggest(name, self._definitions))
        return Type() if self.camunda and key == "date" else _BUILT_IN[key]  # Camunda 7 has it for both kinds

    def _defined(self, definition: Element) -> Type:
        if definition not in self._types:
            self._types[definition] = None
            try:
                with located(definition.span, f"the type `{definition.get('name')}`"):
                    self._types[definition] = self._read_type(definition)
            finally:
                if self._types[definition] is None:
                    del self._types[definition]
        found = self._types[definition]
        if found is None:
            raise unsupported("a type that contains itself")
        return found

    def _read_type(self, definition: Element) -> Type:
        components = {each.get("name"): self._defined(each) for each in definition.all("itemComponent")}
        base = Type(components=components) if components else self._named_type(definition.text_of("typeRef"))
        collection = definition.get("isCollection") in ("true", "1")
        if collection and base.collection:
            return Type(collection=True)
        for constraint in definition.all("allowedValues", "typeConstraint"):
            if not self.tests(constraint):
                continue
            if base.kind is None or constraint.tag == "typeConstraint" and (collection or base.collection):
                raise unsupported("a constraint on a list, a structure or a value without a type")
            allowed = self.constants(constraint, base.kind)
            if not allowed.within(base.allowed):
                raise unsupported("a type that allows values which its base type does not")
            base = base._replace(allowed=allowed)
        return base._replace(collection=collection or base.collection)


def _no_name(name: str, needed: bool) -> None:
    if needed:
        raise unsupported(f"allowed values that name `{name}`", "write constants, and text in double quotes")


def place_of(element: Element) -> Span:
    return (element.first("text") or element).span
