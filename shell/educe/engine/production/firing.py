"""Writes the code that carries out the actions of a rule."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from educe.engine.codegen.compiler import Compiler
from educe.engine.codegen.graded import GradedWriter
from educe.engine.codegen.templates import Anatomy
from educe.engine.codegen.terms import Scope
from educe.engine.codegen.unit import Code, tuple_of
from educe.engine.production.patterns import Pattern
from educe.errors import Error
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.types.functions import describe_failure
from educe.types.values import UNKNOWN, Row, spell


class _ActionWriter(GradedWriter):
    def variable(self, local: str) -> str:
        return local


def _no_value(action: p.Action, failure: Exception) -> Error:
    return Error(
        f"`{action.verb}` has no value to work with: {describe_failure(failure)}",
        action.span,
        "test for that in the rule's condition",
    )


def checked_row(attribute: Attribute, row: Row, action: p.Action) -> Row:
    places = zip(attribute.fields, attribute.field_domains, row, strict=False)
    for name, domain, value in [(attribute.name, attribute.domain, row[-1])] if attribute.valued else places:
        if value is not UNKNOWN and not domain.admits(value):
            raise Error(f"{spell(value)} does not fit {name}, which takes {domain.describe()}", action.span)
    return row


def _write(compiler: Compiler, pattern: Pattern) -> Code:
    writer = _ActionWriter(compiler.modes, compiler.scalars.__contains__)
    rows = [writer.fresh("r") for _ in pattern.atoms]
    facts = {atom.fact: row for atom, row in zip(pattern.atoms, rows, strict=True)}
    scope: Scope = {name: writer.fresh() for name in pattern.variables}
    with writer.function("match") as fire:
        writer.emit(f"{tuple_of(['_', '_', *rows, *scope.values()])} = match")
        for action in pattern.rule.actions:
            write_action(writer, action, facts.get(action.fact, "") if action.fact else "", scope)
    return writer.finish(fire, "S", "agenda")


def write_action(writer: GradedWriter, action: p.Action, fact: str, scope: Scope) -> None:
    """`fact` is the variable with the row that `as` named, if the action is about one."""
    value = _operand(writer, action, fact, scope)
    if action.attribute:
        _write_change(writer, action, action.attribute, fact, value)
    elif action.verb == "call":
        writer.emit(f"S[-1].call({writer.constant(action.terms[0])}, {value}, False)")
    else:
        writer.emit(f"agenda.say({value})" if action.verb == "print" else "agenda.stopped = True")


def _operand(writer: GradedWriter, action: p.Action, fact: str, scope: Scope) -> str:
    """An expression for the row, the arguments or the text that the action works with."""
    terms: Sequence[Any] = [term for term in action.terms if term is not None]
    if derived := [r.attribute for r in p.references(*terms) if r.attribute.derived]:
        writer.emit(f"agenda.memory.ensure({writer.constant(derived)})")
    if action.verb == "call":
        terms = p.children(terms[0])
    computed = not all(isinstance(term, p.Var | p.Const) for term in terms)
    if action.verb == "change":
        value = tuple_of(writer.term(t, scope) if t else f"{fact}[{i}]" for i, t in enumerate(action.terms))
    elif action.verb == "print":
        value = (
            f"shown({writer.valued(terms[0], scope)}[0])"
            if computed
            else f"shown({writer.terms(terms, scope)})"
        )
    else:
        value = f"({writer.terms(terms, scope)})"
    if not computed:
        return value
    if any(not isinstance(node, p.Var | p.Const | p.Apply | p.Build) for node in p.walk(*terms)):
        writer.emit("w = [1]")
    writer.emit(f"try: value = {value}")
    error = f"{writer.constant(_no_value)}({writer.constant(action)}, failure)"
    writer.emit(f"except FAILURES as failure: raise {error} from None")
    return "value"


def _write_change(writer: GradedWriter, action: p.Action, attribute: Attribute, fact: str, row: str) -> None:
    def method(name: str) -> str:
        return writer.hoist(f"agenda.port({writer.constant(attribute)}).{name}")

    verb = action.verb
    if verb in ("add", "set", "change") and _needs_check(attribute, action):
        row = (
            f"{writer.constant(checked_row)}({writer.constant(attribute)}, {row}, {writer.constant(action)})"
        )
    positions = tuple(i for i, term in enumerate(action.terms) if term is not None)
    if verb == "change":
        writer.emit(f"{fact} = {method('change')}({fact}, {row})")
    elif verb == "remove" and (fact or len(positions) == len(action.terms)):
        writer.emit(f"{method('remove')}({fact or row})")
    elif verb in ("remove", "forget"):
        writer.emit(f"{method('remove_matching')}({positions}, {row})")
    elif action.cf != 1:
        writer.emit(f"{method('state')}({row}, {writer.constant(action.cf)}, {verb == 'set'})")
    else:
        writer.emit(f"{method(verb)}({row})")


def _needs_check(attribute: Attribute, action: p.Action) -> bool:
    """Loading has checked the constants."""
    domains = (*attribute.field_domains, *([attribute.domain] if attribute.valued else ()))
    typed = any(domain.sort != "any" for domain in domains)
    return typed and not all(type(term) is p.Const for term in action.terms)


def actions_of(compiler: Compiler, pattern: Pattern) -> Code:
    def make() -> Code:
        actions = pattern.rule.actions
        anatomy = Anatomy([term for action in actions for term in action.terms if term], actions)
        match = tuple([atom.fact for atom in pattern.atoms]), *pattern.variables
        purpose = match, *[(a.verb, a.attribute, a.fact, a.cf, *map(bool, a.terms)) for a in actions]
        return compiler.templates.code(purpose, anatomy, lambda: _write(compiler, pattern))

    return compiler.once((pattern, "actions"), make)
