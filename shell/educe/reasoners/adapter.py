"""Runs a `Plugin` as a full reasoner: it builds the plug-in, and declares and checks its names."""

from __future__ import annotations

from collections.abc import Sequence

from educe.errors import Error, Span
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.ir.lowering.conditions import Lowering
from educe.phrases import suggest
from educe.reasoners.plugin_solvers import FunctionSolver, PluginSolver, attributed_to
from educe.reasoners.protocol import Host, Input, Plugin, Reasoner, Type
from educe.reasoners.settings import read_settings
from educe.syntax import nodes as s
from educe.types import TYPES, WORD
from educe.types.domains import Domain
from educe.types.host import from_python
from educe.types.values import show
from educe.types.words import fold

_SORTS = ("yesno", "number", "integer", "text", "date", "time", "any")


class Adapter(Reasoner):
    def __init__(self, host: Host, kind: type[Plugin]) -> None:
        super().__init__(host)
        self.kind = kind
        self.solvers: list[PluginSolver] = []
        self.functions: dict[str, FunctionSolver] = {}

    def declare(self, statements: Sequence[s.Reasoner]) -> None:
        for statement in statements:
            before = len(self.vocabulary.errors)
            with self.vocabulary.collecting(), attributed_to(statement):
                self._start(statement)
            if len(self.vocabulary.errors) > before:  # do not also report each use of its outputs
                words = (word.strip("[](),.'") for word in statement.span.text.split())
                self.vocabulary.doubtful.update(map(fold, words))
        for solver in self.solvers:  # only now, since one statement's output may be another's input
            with self.vocabulary.collecting(), attributed_to(solver.statement):
                for name, wanted in solver.inputs.items():
                    if wanted.question and not self.host.defines(name):
                        self.ask(self._declare(name, wanted.type, solver.statement.span), wanted.question)

    def _start(self, statement: s.Reasoner) -> None:
        plugin = self._build(statement)
        if len({fold(name) for name in plugin.outputs}) < len(plugin.outputs):
            raise ValueError("an output is named twice")
        outputs = [self._declare(name, type_, statement.span) for name, type_ in plugin.outputs.items()]
        self.solvers.append(PluginSolver(plugin, statement, outputs, self.program))
        for name, function in plugin.functions.items():
            if fold(name) in self.functions:
                raise ValueError(f"another reasoner already provides `{name}`")
            self.functions[fold(name)] = FunctionSolver(function, statement, self.program)

    def _build(self, statement: s.Reasoner) -> Plugin:
        settings, origin = read_settings(statement, self.kind.Settings, self.vocabulary), statement.origin
        if origin is None:
            return self.kind(settings, None)
        if not self.kind.takes_file:
            raise Error(
                f"`{statement.kind.text}` reads no file", origin.span, "remove `from`", code="reasoner-file"
            )
        for option in origin.options:
            if option not in self.kind.file_options:
                mend = suggest(option, self.kind.file_options) or "remove it"
                raise Error(
                    f"the file of `{statement.kind.text}` takes no `{option}`",
                    origin.span,
                    mend,
                    code="reasoner-file",
                )
        return self.kind(settings, self.host.locate(origin.location, origin.span), **origin.options)

    def _declare(self, name: str, type_: Type, span: Span) -> Attribute:
        domain, kind = self._domain(type_), Kind.YESNO if type_ == "yesno" else Kind.SINGLE
        attribute = self.vocabulary.declare(name, span, kind, domain)
        _check_shape(attribute)
        if not _fits(domain, attribute.domain):
            raise ValueError(f"`{name}` is {domain.describe()}, but {_declared(attribute)}")
        return attribute

    def _domain(self, type_: Type) -> Domain:
        if isinstance(type_, str):
            if type_ not in _SORTS:
                raise ValueError(f"`{type_}` is not a type; the types are {', '.join(_SORTS)}")
            return Domain(TYPES[type_])
        values = (from_python(value, self.program.words) for value in type_)
        return Domain(WORD, {fold(show(value)): value for value in values})

    def call(self, node: s.Call | s.Provable, lowering: Lowering) -> p.Term:
        assert isinstance(node, s.Call)
        parts = tuple(lowering.term(argument, structures=True) for argument in node.arguments)
        return p.External(self.functions[node.name.key], parts, node.span.text)

    def finish(self) -> None:
        for solver in self.solvers:
            statement = solver.statement
            with self.vocabulary.collecting(), attributed_to(statement):
                reads = tuple(p.Whole(self._input(*item, statement)) for item in solver.inputs.items())
                solver.reads = [whole.attribute for whole in reads]
                name = f"reasoner {statement.name.text}"
                self.provide(p.Provider(name, solver, reads, tuple(solver.outputs), statement.span))

    def _input(self, name: str, wanted: Input, statement: s.Reasoner) -> Attribute:
        if fold(name) not in self.program.names:
            error = self.vocabulary.unknown(s.Name(name, fold(name), statement.span))
            error.severity = "error"
            raise error
        attribute, domain = self.program.names[fold(name)], self._domain(wanted.type)
        _check_shape(attribute, several=wanted.type == "any")
        other_words = domain.choices and _holds_words(attribute.domain)  # a case may bring any word
        if not (other_words or _fits(attribute.domain, domain)):
            raise ValueError(f"the input `{name}` must be {domain.describe()}, but {_declared(attribute)}")
        return attribute


def _declared(attribute: Attribute) -> str:
    return f"{attribute.span.place} makes it {attribute.domain.describe()}"


def _check_shape(attribute: Attribute, several: bool = False) -> None:
    if attribute.arity or attribute.kind is Kind.MULTI and not several:
        raise ValueError(f"`{attribute.name}` must be a single value without arguments")


def _holds_words(domain: Domain) -> bool:
    return domain.type.textual or domain.type.enumerated and not domain.type.boolean


def _fits(narrow: Domain, wide: Domain) -> bool:
    """Whether values of the one domain can be values of the other."""
    if narrow.type.untyped or wide.type.untyped or narrow.numeric and wide.numeric:
        return True
    if narrow.choices:
        return all(key in wide.choices or wide.admits(value) for key, value in narrow.choices.items())
    return narrow.type is wide.type or narrow.type.textual and _holds_words(wide)
