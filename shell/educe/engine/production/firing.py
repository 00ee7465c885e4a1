"""Writes the code that carries out the actions of a rule."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from educe.engine.codegen.compiler import Compiler
from educe.engine.codegen.graded import GradedWriter
from educe.engine.codegen.terms import Scope
from educe.engine.codegen.unit import Code, tuple_of
from educe.engine.production.journal import Journal
from educe.engine.production.matches import Match
from educe.engine.production.patterns import Pattern
from educe.engine.production.templates import Anatomy
from educe.errors import Error
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.scopes import free
from educe.types.domains import Domain
from educe.types.functions import describe_failure
from educe.types.values import UNKNOWN, Row, spell


class Effects:
    """`print` and `call`, which cannot be taken back. A firing that is tried again skips those that it made."""

    def __init__(self, journal: Journal, say: Callable[[str], None], printed: Callable[[], int]) -> None:
        self.journal = journal
        self.say = say
        self.printed = printed
        """Counts the lines so far, which tells whether an interrupted `print` got its line out."""
        self.made: set[tuple[Match, int]] = set()
        journal.owners.append(self)

    def print(self, match: Match, number: int, line: str) -> None:
        if not (self.made and (match, number) in self.made):
            self.journal.note(self, (match, number, self.printed()))
            self.say(line)

    def call(self, match: Match, number: int, call: p.HostCall, arguments: Row) -> None:
        if not (self.made and (match, number) in self.made):
            memory = self.journal.memory
            time = memory.clock
            memory.context.call(call, arguments, False)
            if (
                memory.clock == time
            ):  # facts that it stated would be rolled back, so then it must be made again
                self.journal.note(self, (match, number, -1))

    def roll_back(self, time: int, noted: list[Any]) -> None:
        self.made.update((match, number) for match, number, lines in noted if lines < self.printed())


def _no_value(action: p.Action, failure: Exception) -> Error:
    return Error(
        f"`{action.verb}` has no value to work with: {describe_failure(failure)}",
        action.span,
        "test for that in the rule's condition",
        code="action-without-value",
    )


def checked_row(attribute: Attribute, row: Row, action: p.Action) -> Row:
    places = zip(attribute.fields, attribute.field_domains, row, strict=False)
    for name, domain, value in [(attribute.name, attribute.domain, row[-1])] if attribute.valued else places:
        if value is not UNKNOWN and not domain.admits(value):
            message = f"{spell(value)} does not fit {name}, which takes {domain.describe()}"
            raise Error(message, action.span, code="action-value-unfit")
    return row


def actions_of(compiler: Compiler, pattern: Pattern) -> Code:
    """Bound to the state and the agenda, it gives the function that fires a match."""

    def make() -> Code:
        actions = pattern.rule.actions
        anatomy = Anatomy([term for action in actions for term in action.terms if term], actions)
        match = pattern.anatomy.shape or pattern
        purpose = match, *[(a.verb, a.attribute, a.fact, a.cf, *map(bool, a.terms)) for a in actions]
        return pattern.templates.code(purpose, anatomy, lambda: _ActionWriter(compiler, pattern).write())

    return compiler.once((pattern, "actions"), make)


class _ActionWriter(GradedWriter):
    def __init__(self, compiler: Compiler, pattern: Pattern) -> None:
        super().__init__(compiler.modes, compiler.scalars.__contains__)
        self.matched = pattern
        self.scope: Scope = {}
        self.facts: dict[str | None, str] = {}

    def variable(self, local: str) -> str:
        return local

    def write(self) -> Code:
        with self.function("match") as fire:
            self._unpack()
            for number, action in enumerate(self.matched.rule.actions):
                self._action(number, action)
        return self.finish(fire, "S", "agenda")

    def _unpack(self) -> None:
        """Only what the actions use."""
        pattern, scope = self.matched, self.scope
        needed = free(*(term for action in pattern.rule.actions for term in action.terms if term))
        facts = [self.fresh("r") for _ in pattern.atoms]
        self.facts = {atom.fact: fact for atom, fact in zip(pattern.atoms, facts, strict=True)}
        scope.update({name: self.fresh() for name in pattern.computed})
        self.emit(f"{tuple_of(['_', '_', *facts, *scope.values()])} = match")
        for atom, fact in zip(pattern.atoms, facts, strict=True):
            for position, part in enumerate(atom.parts):
                if free(part) & needed - scope.keys():
                    self._bind(part, f"{fact}[1][{position}]")

    def _bind(self, part: p.Term, value: str) -> None:
        """The value is known to fit the pattern."""
        if type(part) is p.Var and part.name not in self.scope:
            self.scope[part.name] = self.fresh()
            self.emit(f"{self.scope[part.name]} = {value}")
        elif type(part) is p.Build:
            parts = self.fresh()
            self.emit(f"{parts} = take_apart({value}, {self.constant(part.name)}, {len(part.parts)})")
            for position, inner in enumerate(part.parts):
                self._bind(inner, f"{parts}[{position}]")

    def _action(self, number: int, action: p.Action) -> None:
        if action.verb == "stop":
            return self.emit("agenda.stopped = True")
        value = self._operand(action)
        if action.attribute:
            return self._change(action, action.attribute, value)
        call = f"{self.constant(action.terms[0])}, " if action.verb == "call" else ""
        return self.emit(f"{self.hoist(f'agenda.effects.{action.verb}')}(match, {number}, {call}{value})")

    def _operand(self, action: p.Action) -> str:
        """An expression for the row, the arguments or the text that the action works with."""
        terms: Sequence[Any] = [term for term in action.terms if term is not None]
        if derived := [r.attribute for r in p.references(*terms) if r.attribute.derived]:
            self.emit(f"agenda.memory.ensure({self.constant(derived)})")
        if action.verb == "call":
            terms = terms[0].children
        computed, scope = not all(isinstance(term, p.Var | p.Const) for term in terms), self.scope
        if action.verb == "change" and action.attribute:
            self.emit(f"old = {self.facts[action.fact]}[1]")
            cells = (*action.terms, *[None] * action.attribute.valued)
            value = tuple_of(self.term(term, scope) if term else f"old[{i}]" for i, term in enumerate(cells))
        elif action.verb == "print":
            value = (
                f"shown({self.valued(terms[0], scope)}[0])"
                if computed
                else f"shown({self.terms(terms, scope)})"
            )
        else:
            value = f"({self.terms(terms, scope)})"
        if not computed:
            return value
        if any(not isinstance(node, p.Var | p.Const | p.Apply | p.Build) for node in p.walk(*terms)):
            self.emit("w = [1]")
        self.emit(f"try: value = {value}")
        error = f"{self.constant(_no_value)}({self.constant(action)}, failure)"
        self.emit(f"except FAILURES as failure: raise {error} from None")
        return "value"

    def _change(self, action: p.Action, attribute: Attribute, row: str) -> None:
        port, verb = self.hoist(f"agenda.port({self.constant(attribute)})"), action.verb
        if verb in ("add", "set", "change"):
            row = self._checked(action, attribute, row)
        positions = tuple(i for i, term in enumerate(action.terms) if term is not None)
        if action.fact:
            fact, update = self.facts[action.fact], self.hoist(f"{port}.update({verb!r}, {positions})")
            self.emit(f"apply = {update}.apply")  # quicker than calling it as a method
            self.emit(f"{fact} = apply({fact}, {row})" if verb == "change" else f"apply({fact})")
        elif verb == "remove" and len(positions) == len(action.terms):
            self.emit(f"{port}.remove({row})")
        elif verb in ("remove", "forget"):
            self.emit(f"{port}.remove_matching({positions}, {row})")
        elif action.cf != 1:
            self.emit(f"{port}.state({row}, {self.constant(action.cf)}, {verb == 'set'})")
        else:
            self.emit(f"apply = {port}.{verb}; apply({row})")

    def _checked(self, action: p.Action, attribute: Attribute, row: str) -> str:
        """Loading has checked the constants, so only the other cells of declared types are tested."""
        domains = (
            {attribute.arity: attribute.domain}
            if attribute.valued
            else dict(enumerate(attribute.field_domains))
        )
        tests = [
            f"{self.constant(domains[i].admits)}(value[{i}])"
            for i, term in enumerate(action.terms)
            if term is not None and type(term) is not p.Const and i in domains and domains[i] != Domain()
        ]
        if not tests:
            return row
        self.emit(f"value = {row}")
        check = f"{self.constant(checked_row)}({self.constant(attribute)}, value, {self.constant(action)})"
        self.emit(f"if not ({' and '.join(tests)}): {check}")
        return "value"
