"""Writes the code that carries out the actions of a rule."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from educe.engine.codegen.graded import GradedWriter
from educe.engine.codegen.terms import Scope
from educe.engine.codegen.unit import tuple_of
from educe.engine.production.conditions import ConditionWriter
from educe.engine.production.kinds import is_plain_term
from educe.errors import Error
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.scopes import free
from educe.types.domains import Domain
from educe.types.functions import describe_failure
from educe.types.values import UNKNOWN, Value, spell

FEW_LEVELS = 8
"""So many stacks are quicker to test one by one."""


def _no_value(action: p.Action, failure: Exception) -> Error:
    return Error(
        f"`{action.verb}` has no value to work with: {describe_failure(failure)}",
        action.span,
        "test for that in the rule's condition",
        code="action-without-value",
    )


def check_cells(action: p.Action, cells: Iterable[tuple[int, Value]]) -> None:
    """Each is a position and the value that the action puts there."""
    attribute = action.attribute
    assert attribute
    domains = _domains(attribute)
    for position, value in cells:
        if position in domains and value is not UNKNOWN and not domains[position].admits(value):
            name = attribute.name if attribute.valued else attribute.fields[position]
            message = f"{spell(value)} does not fit {name}, which takes {domains[position].describe()}"
            raise Error(message, action.span, code="action-value-unfit")


def _domains(attribute: Attribute) -> dict[int, Domain]:
    return (
        {attribute.arity: attribute.domain} if attribute.valued else dict(enumerate(attribute.field_domains))
    )


def write_firing(writer: ConditionWriter, facts: Mapping[int, str], bound: Scope) -> None:
    """`facts` and `bound` name the locals that hold the match. They keep their values."""
    pattern, agenda = writer.matched, writer.hoist("seed.matching.agenda")
    page, clock = writer.hoist(f"{agenda}.firings.page"), f"{writer.hoist(f'{agenda}.memory')}.clock"
    matched = [*(facts[n] for n in range(len(pattern.atoms))), *(bound[name] for name in pattern.computed)]
    writer.emit(f"{page}.append({tuple_of([writer.hoist('seed.pattern.number'), 't', *matched, clock])})")
    actions = _Actions(writer, agenda, page, facts, bound)
    for number, action in enumerate(pattern.rule.actions):
        actions.write(number, action)
    writer.emit(f"{page}.append({clock})")


def must_give_way(writer: ConditionWriter) -> str:
    """An expression for whether something newer or more urgent waits after a firing, or the agenda calls a halt."""
    agenda, stack = writer.hoist("seed.matching.agenda"), writer.hoist("seed.stack")
    page, level = writer.hoist(f"{agenda}.firings.page"), writer.matched.level
    if level > FEW_LEVELS:
        urgent = [f"any({writer.hoist(f'{agenda}.stacks[:seed.pattern.level]')})"]
    else:
        urgent = [writer.hoist(f"{agenda}.stacks[{each}]") for each in range(level)]
    return " or ".join([f"{stack}[-1][2] > t", f"len({page}) >= {agenda}.room", *urgent])


class _Reader(GradedWriter):
    """For operands that read the working memory. The variables of a match are never unknown."""

    def variable(self, local: str) -> str:
        return local


class _Actions:
    def __init__(
        self, writer: ConditionWriter, agenda: str, page: str, facts: Mapping[int, str], bound: Scope
    ) -> None:
        self.writer = writer
        self.emit, self.hoist, self.constant = writer.emit, writer.hoist, writer.constant
        self.agenda = agenda
        self.page = page
        pattern = writer.matched
        self.facts = {atom.fact: facts[number] for number, atom in enumerate(pattern.atoms)}
        self.scope = scope = {name: bound[name] for name in pattern.computed}
        needed = free(*(term for action in pattern.rule.actions for term in action.terms if term))
        # Equal values may differ, as 2 and 2.0 do. The first as written counts, whatever the order of the join.
        for number, atom in enumerate(pattern.atoms):
            for position, part in enumerate(atom.parts):
                if free(part) & needed - scope.keys():
                    if type(part) is p.Var and writer.origins.get(bound.get(part.name, "")) == (
                        number,
                        position,
                    ):
                        scope[part.name] = bound[part.name]
                    else:
                        self._bind(part, f"{facts[number]}[1][{position}]")

    def _bind(self, part: p.Term, value: str) -> None:
        """The value is known to fit the pattern."""
        if type(part) is p.Var and part.name not in self.scope:
            self.scope[part.name] = self.writer.fresh()
            self.emit(f"{self.scope[part.name]} = {value}")
        elif type(part) is p.Build:
            parts = self.writer.fresh()
            self.emit(f"{parts} = take_apart({value}, {self.constant(part.name)}, {len(part.parts)})")
            for position, inner in enumerate(part.parts):
                self._bind(inner, f"{parts}[{position}]")

    def write(self, number: int, action: p.Action) -> None:
        if action.verb == "stop":
            return self.emit(f"{self.agenda}.stopped = True; {self.agenda}.room = 0")
        values = self._operands(action)
        if action.attribute:
            return self._change(number, action, action.attribute, values)
        if action.verb == "call":
            operand = f"{self.constant(action.terms[0])}, {tuple_of(values)}"
        else:
            operand = f"shown({values[0]})"
        effect = self.hoist(f"{self.agenda}.effects.{action.verb}")
        return self.emit(f"{effect}({self.page}[-1], {number}, {operand})")

    def _operands(self, action: p.Action) -> list[str]:
        """Names for the cells, the arguments or the text that the action works with."""
        terms: Sequence[Any] = [term for term in action.terms if term is not None]
        if derived := [r.attribute for r in p.references(*terms) if r.attribute.derived]:
            self.emit(f"{self.agenda}.memory.ensure({self.constant(derived)})")
        names, steps = [], []
        for term in terms[0].children if action.verb == "call" else terms:
            if isinstance(term, p.Var | p.Const):
                names.append(self._term(term))
            else:
                names.append(self.writer.fresh())
                value = self._reading(term, True) if action.verb == "print" else self._term(term)
                steps.append(f"{names[-1]} = {value}")
        if steps:
            self.emit(f"try: {'; '.join(steps)}")
            error = f"{self.constant(_no_value)}({self.constant(action)}, failure)"
            self.emit(f"except FAILURES as failure: raise {error} from None")
        return names

    def _term(self, term: p.Term) -> str:
        if is_plain_term(term):
            return self.writer.term(term, self.scope)
        return self._reading(term, False)

    def _reading(self, term: p.Term, unknown_will_do: bool) -> str:
        compiler, names = self.writer.compiler, sorted(free(term) & self.scope.keys())
        reader = _Reader(compiler.modes, compiler.scalars.__contains__)
        inner = {name: reader.fresh() for name in names}
        with reader.function(*inner.values()) as function:
            reader.emit("w = [1]")
            value = f"{reader.valued(term, inner)}[0]" if unknown_will_do else reader.term(term, inner)
            reader.emit(f"return {value}")
        bound = self.hoist(f"{self.constant(reader.finish(function, 'S'))}(S)")
        return f"{bound}({', '.join(self.scope[name] for name in names)})"

    def _change(self, number: int, action: p.Action, attribute: Attribute, values: list[str]) -> None:
        verb = action.verb
        positions, row = tuple(i for i, term in enumerate(action.terms) if term is not None), tuple_of(values)
        domains = _domains(attribute) if verb in ("add", "set", "change") else {}
        for i, value in zip(positions, values, strict=True):
            # Loading has checked the constants.
            if type(action.terms[i]) is not p.Const and domains.get(i, Domain()) != Domain():
                unfit = f"{self.constant(check_cells)}({self.constant(action)}, [({i}, {value})])"
                self.emit(f"if not {self.constant(domains[i].admits)}({value}): {unfit}")
        if action.fact or verb == "add" and action.cf == 1:
            update = self.hoist(f"seed.update({number})")
            self.emit(f"apply = {update}.apply")  # quicker than calling it as a method
            call = f"apply({', '.join([self.facts[action.fact], *values]) if action.fact else row})"
            if verb == "change":
                self.facts[action.fact] = self.writer.fresh("f")
                call = f"{self.facts[action.fact]} = {call}"
            return self.emit(call)
        port = self.hoist(f"{self.agenda}.port({self.constant(attribute)})")
        if verb == "remove" and len(positions) == len(action.terms):
            return self.emit(f"{port}.remove({row})")
        if verb in ("remove", "forget"):
            return self.emit(f"{port}.remove_matching({positions}, {row})")
        if action.cf != 1:
            return self.emit(f"{port}.state({row}, {self.constant(action.cf)}, {verb == 'set'})")
        return self.emit(f"{port}.set({row})")
