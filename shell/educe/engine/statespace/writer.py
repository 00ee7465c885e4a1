"""Generates crisp code for a search, which knows more than a run does: which tables are plain, and which small."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from educe.engine.codegen.crisp import CrispWriter
from educe.engine.codegen.graded import GradedWriter
from educe.engine.codegen.terms import Scope
from educe.engine.codegen.unit import tuple_of
from educe.engine.statespace.store import StateStore
from educe.engine.table import Table
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.scopes import free
from educe.types.functions import NoValue
from educe.types.values import Row, Value

_FEW_ROWS = 50


def reads_of(*nodes: p.Reading) -> list[Attribute]:
    return p.names_read(nodes)


def can_be_crisp(*nodes: p.Reading) -> bool:
    return all(node.crisp for node in p.walk(*nodes))


def _value_in(rows: Collection[Row], name: str) -> Value:
    for row in rows:
        return row[-1]
    raise NoValue(f"{name} has no value")


def plain_read(writer: GradedWriter, term: p.Read, scope: Scope) -> str:
    """The value of a name whose table is a plain set, without building a belief."""
    attribute, table = term.attribute, writer.slot(term.attribute)
    rows = writer.hoist(f"{table}.rows")
    if attribute.arity:
        index = writer.hoist(f"{table}.index({tuple(range(attribute.arity))})")
        key = [writer.term(part, scope) for part in term.parts]
        rows = f"{index}.get({tuple_of(key) if key[1:] else key[0]}, ())"
    return f"{writer.constant(_value_in)}({rows}, {writer.constant(attribute.name)})"


class StateWriter(CrispWriter):
    def __init__(self, store: StateStore) -> None:
        plan = store.plan
        super().__init__(plan.compiler.modes, plan.scalars.__contains__, plan.is_table)
        self.store = store

    def term(self, term: p.Term, scope: Scope) -> str:
        if type(term) is p.Read and term.attribute.valued:
            attribute = term.attribute
            if self.store.plan.is_listed(attribute):  # this code runs only while the table is crisp
                return plain_read(self, term, scope)
        return super().term(term, scope)

    def loops(self, parts: Sequence[p.Condition], scope: Scope, counting: bool = False) -> None:
        """Starts a join at its smallest varying table: `road(?a, ?b) and at(?a)` must not scan every road."""
        steps = self.modes.schedule(parts, scope).steps
        scans = [step for step in steps if type(step) is p.Atom and not free(step) <= scope.keys()]
        if scans and free(scans[0]).isdisjoint(scope):
            varying = (atom for atom in scans if atom.attribute in self.store.varying)
            listed = (atom for atom in varying if self.store.plan.is_listed(atom.attribute))
            small = min(listed, key=self._size, default=scans[0])
            if self._size(scans[0]) > max(_FEW_ROWS, 4 * self._size(small)):
                self.step(small, scope, counting)
                parts = [part for part in parts if part is not small]
        super().loops(parts, scope, counting)

    def _size(self, atom: p.Atom) -> int:
        table = self.store.memory.contents(atom.attribute)
        return len(table.rows) if isinstance(table, Table) else 0
