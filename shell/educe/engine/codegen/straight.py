"""Writes the straight-line code of a block of attributes without arguments."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Protocol

from educe.engine.belief import FALSE, TRUE
from educe.engine.codegen.compiler import Compiler
from educe.engine.codegen.crisp import CrispWriter
from educe.engine.codegen.graded import GradedWriter
from educe.engine.codegen.terms import Scope
from educe.engine.codegen.unit import tuple_of
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.ir.scopes import free, variables

RULES_IN_A_FUNCTION = 400
"""Python takes ever longer over each line of a larger one."""


class Settled(Protocol):
    """Gives an attribute's belief from the strengths of its rules."""

    attribute: Attribute
    rules: Sequence[p.Rule]
    is_timed: bool


class _Locals(GradedWriter):
    """Reads each proposition once, into a local variable of the block's own function."""

    main: list[str] | None = None

    def begin(self) -> None:
        self.main = self._lines
        self.locals: dict[Any, str] = {}

    def outcome(self, rule: p.Rule) -> str:
        return self.strength(rule.condition, {})

    def in_main(self, attribute: Attribute) -> bool:
        return self._lines is self.main and self.is_scalar(attribute)

    def local(self, key: Any, expression: Callable[[], str]) -> str:
        if key not in self.locals:
            text = expression()
            self.locals[key] = self.fresh("c")
            self.emit(f"{self.locals[key]} = {text}")
        return self.locals[key]

    def literal(self, term: p.Const) -> str:
        return self.constant(term.value)

    def slot(self, attribute: Attribute) -> str:
        text = f"S[{attribute.slot}]"
        return self.local(attribute, lambda: text) if self.in_main(attribute) else text

    def atom(self, atom: p.Atom, scope: Scope) -> str:
        if not self.in_main(atom.attribute):
            return super().atom(atom, scope)
        cell = self.slot(atom.attribute)
        if not atom.parts:
            return self.local(atom, lambda: f"{cell}.truth")
        return self.local(
            atom, lambda: f"{cell}.strengths.get({self.term(atom.parts[0], scope)}, {cell}.rest)"
        )

    def strength(self, node: p.Condition, scope: Scope) -> str:
        if isinstance(node, p.Comparison) and type(node.right) is p.Const:
            if type(node.left) is p.Read and self.in_main(node.left.attribute):
                return self.local(node, partial(super().strength, node, scope))
        return super().strength(node, scope)

    def store(self, attribute: Attribute, belief: str) -> str:
        local = self.locals[attribute] = self.fresh("c")
        self.emit(f"{local} = S[{attribute.slot}] = {belief}")
        return local


def _outcomes(
    writer: _Locals, compiler: Compiler, rules: Sequence[p.Rule], another: Callable[[], _Locals]
) -> str:
    """An expression for what the rules give: a tuple, unless there is only one."""
    if len(rules) <= RULES_IN_A_FUNCTION:
        found = [_outcome(writer, compiler, rule) for rule in rules]
        return tuple_of(found) if len(found) > 1 else found[0]
    calls = []
    for start in range(0, len(rules), RULES_IN_A_FUNCTION):
        part = another()
        with part.function("S") as name:
            part.begin()
            found = [_outcome(part, compiler, rule) for rule in rules[start : start + RULES_IN_A_FUNCTION]]
            part.emit(f"return {tuple_of(found)}")
        calls.append(f"*{writer.constant(part.function_of(name))}(S)")
    return tuple_of(calls)


def has_matches(rule: p.Rule) -> bool:
    """Whether a scalar's rule may give any value or count more than once, so that a strength does not say all."""
    return bool(free(rule.head) or rule.head.attribute.score and free(rule.condition))


def _outcome(writer: _Locals, compiler: Compiler, rule: p.Rule) -> str:
    """Its strength, or all of its matches."""
    if has_matches(rule):
        return f"tuple({writer.constant(compiler.claims(rule, ()))}(S, ONCE))"
    return writer.outcome(rule)


def compile_graded(compiler: Compiler, block: Sequence[Settled]) -> Callable[..., None]:
    def another() -> _Locals:
        writer = _Locals(compiler.modes, compiler.scalars.__contains__)
        writer.aggregate_slots = compiler.aggregate_slots
        return writer

    writer = another()
    with writer.function("S", "answers", "memory") as name:
        writer.begin()
        for outcomes in block:
            slot, table = outcomes.attribute.slot, writer.constant(outcomes)
            key = _outcomes(writer, compiler, outcomes.rules, another)
            belief = f"{table}.timed({key}, memory)" if outcomes.is_timed else f"{table}[{key}]"
            writer.store(
                outcomes.attribute, f"answers[{slot}][()] if answers and {slot} in answers else {belief}"
            )
    return writer.function_of(name)


class _CertainLocals(_Locals, CrispWriter):
    """The same, for a case in which every value read is certain: tests are then Python's own."""

    def outcome(self, rule: p.Rule) -> str:
        return f"(1 if {self.holds(rule.condition, {})} else -1)"

    def value(self, attribute: Attribute) -> str:
        return self.local((attribute, "value"), lambda: f"{self.slot(attribute)}.value")

    def holds(self, node: p.Condition, scope: Scope) -> str:
        if variables(node):
            return f"sure({self.strength(node, scope)})"
        if type(node) is not p.Atom or not self.in_main(node.attribute):
            return super().holds(node, scope)
        if node.attribute.kind is Kind.SINGLE:
            return f"{self.value(node.attribute)} == {self.term(node.parts[0], scope)}"
        return self.local((node, "holds"), lambda: f"{self.atom(node, scope)} > 0")

    def term(self, term: p.Term, scope: Scope) -> str:
        if type(term) is p.Read and self.in_main(term.attribute):
            return self.local((term.attribute, "known"), lambda: f"known({self.value(term.attribute)})")
        return super().term(term, scope)


def compile_certain(
    compiler: Compiler, block: Sequence[Settled], reads: Sequence[Attribute]
) -> Callable[..., bool]:
    """Gives False, or raises one of `FAILURES`, as soon as the case turns out not to be certain."""
    another = partial(_CertainLocals, compiler.modes, compiler.scalars.__contains__, lambda attribute: False)
    writer = another()
    conditions = [rule.condition for outcomes in block for rule in outcomes.rules]
    read = {reference.attribute for reference in p.references(*conditions)}
    with writer.function("S") as name:
        writer.begin()
        if reads:
            writer.emit(
                f"if not ({' and '.join([f'{writer.slot(each)}.crisp' for each in reads])}): return False"
            )
        for outcomes in block:
            attribute, rules = outcomes.attribute, outcomes.rules
            plain = not attribute.valued and not attribute.asked and all(rule.cf == 1 for rule in rules)
            if plain and len(rules) <= RULES_IN_A_FUNCTION:
                test = " or ".join([writer.holds(rule.condition, {}) for rule in rules])
                holds = writer.local((p.Atom(attribute, ()), "holds"), lambda: test)  # noqa: B023
                writer.emit(
                    f"S[{attribute.slot}] = {writer.constant(TRUE)} if {holds} else {writer.constant(FALSE)}"
                )
                continue
            key = _outcomes(writer, compiler, rules, another)
            local = writer.store(attribute, f"{writer.constant(outcomes)}[{key}]")
            if attribute in read:
                writer.emit(f"if not {local}.crisp: return False")
        writer.emit("return True")
    return writer.function_of(name)
