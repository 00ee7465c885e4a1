"""The steps that decide a program's names, shared by all its sessions."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any

from educe.engine.belief import FALSE, NONE, absent
from educe.engine.codegen.compiler import Compiler
from educe.engine.codegen.straight import RULES_IN_A_FUNCTION
from educe.engine.combination import Combiner
from educe.engine.datalog.aggregates import IncrementalAggregate, Measured, find_measured
from educe.engine.datalog.demand import OnDemand
from educe.engine.datalog.derivation import Derivation
from educe.engine.datalog.scalars import Block, Inference
from educe.engine.strata import Stratum
from educe.engine.table import Table
from educe.ir import program as p
from educe.ir.analysis.binding import Modes
from educe.ir.analysis.strata import reads_of
from educe.ir.attributes import Attribute, Kind
from educe.syntax import nodes as s
from educe.types.values import Row


class InitialFacts:
    """The stated facts of a program, as every session starts with them."""

    def __init__(self, program: p.Program, modes: Modes) -> None:
        self.program = program
        self.modes = modes
        self.lock = threading.RLock()
        acting = bool(program.action_rules or program.moves)
        cyclic = {a for component in program.components if component.cyclic for a in component.attributes}
        self.scalars = {
            a
            for a in program.attributes
            if not a.arity and a not in cyclic and (a.provider or a.asked or a.rules or not acting)
        }
        self.stated = {a.slot: stated_table(a) for a in program.attributes if a not in self.scalars}
        facts = [(fact, a) for a in program.attributes if a not in self.scalars for fact in a.facts]
        self.measured: list[Measured] = []
        if any(attribute.arity for attribute in program.attributes):
            self.measured = find_measured(program, self._is_listed, len(program.attributes))
        self.hidden = range(len(program.attributes), len(program.attributes) + 2 * len(self.measured))
        if self.hidden:
            nothing = Attribute("", 0, Kind.YESNO, program.statements[0].span, -1)
            self.stated |= dict.fromkeys(self.hidden, Table(nothing))
        self.clock = 0
        for fact, attribute in sorted(facts, key=lambda pair: pair[0].order):
            self._state(self.stated[attribute.slot], fact.row, fact.cf)
        for attribute in program.attributes:
            if attribute.origin and len(attribute.facts) > len(self.stated[attribute.slot].rows):
                self.stated[attribute.slot].copies = _repeated_rows(attribute, program)

    def _is_listed(self, attribute: Attribute) -> bool:
        return bool(attribute.arity) and not (attribute.on_demand or attribute.asked or attribute.score)

    def _state(self, table: Table, row: tuple[Any, ...], cf: float) -> None:
        if row not in table.rows:
            self.clock += 1
            table.add(row, self.clock)
            table.note_gaps(row)
            if cf != 1:
                table.cfs[row] = (cf,)
        elif cf != 1 or row in table.cfs:
            table.cfs[row] = (*table.cfs.get(row, (1,)), cf)


def _repeated_rows(attribute: Attribute, program: p.Program) -> dict[Row, int]:
    """Equal rows of a table all count, whereas a fact that the file states twice is one."""
    rows = Counter(f.row for f in attribute.facts if type(program.statements[f.order]) is s.Relation)
    return {row: count for row, count in rows.items() if count > 1}


def stated_table(attribute: Attribute) -> Table:
    return Table(attribute, (NONE if attribute.valued else FALSE) if attribute.derived else None)


class EvaluationPlan:
    """A forward network works out whole tables. A backward one answers calls, and keeps to its goals."""

    def __init__(
        self, initial: InitialFacts, backward: bool = False, goals: Collection[Attribute] = ()
    ) -> None:
        self.initial = initial
        self.program = program = initial.program
        self.backward = backward
        self.scalars = initial.scalars
        self.lazy = {a for c in program.components if self._is_lazy(c) for a in c.attributes}
        self.compiler = Compiler(initial.modes, self.scalars, self.is_table, initial.lock)
        self.measured: dict[int, list[Measured]] = {}
        """By the identity of a rule's condition."""
        for measured in () if backward else initial.measured:
            self.measured.setdefault(id(measured.rule.condition), []).append(measured)
            self.compiler.gauges[id(measured.node)] = measured.matches.slot + 1
        self.steps: list[Stratum] = []
        self.stratum_of: dict[int, Stratum] = {}
        self.readers: dict[int, list[Stratum]] = {}
        """By slot, the steps that must start over when it changes."""
        self.start: list[Any] = [self._start(attribute) for attribute in program.attributes]
        self.start += [None] * len(initial.hidden)
        # What action rules read is worked out again after each answer, so it gets blocks of its own.
        watched = p.references(*(rule.condition for rule in program.action_rules))
        wanted = self.cone(goals or {reference.attribute for reference in watched})
        self._add_steps([c for c in program.components if c.attributes[0] in wanted])
        self._add_steps([c for c in program.components if c.attributes[0] not in wanted])
        for rule in program.action_rules if self.measured else ():
            for measured in self.measured.get(id(rule.condition), ()):
                self.add_hidden(measured.matches)
        self.eager = [step for step in self.steps if step.outputs[0].slot not in initial.hidden]

    def _is_lazy(self, component: p.Component) -> bool:
        first = component.attributes[0]
        callable_ = all(a.arity and a.rules and not a.inherits for a in component.attributes)
        return first.on_demand or self.backward and callable_ and len(component.stages) == 1

    def is_table(self, attribute: Attribute) -> bool:
        return attribute not in self.scalars and attribute not in self.lazy

    def is_listed(self, attribute: Attribute) -> bool:
        """Whether its table holds every row that can match."""
        return self.is_table(attribute) and not attribute.asked and not attribute.score

    def is_timed(self, attribute: Attribute) -> bool:
        """Whether it depends on when answers came, and not only on what they are."""
        return "recency" in (attribute.strategy or self.program.strategy)

    def combiner(self, attribute: Attribute, recursive: Collection[p.Rule] = ()) -> Combiner:
        return Combiner(attribute, self.program.threshold, self.program.strategy, recursive)

    def _start(self, attribute: Attribute) -> Any:
        if attribute not in self.scalars:
            return None if attribute.derived else self.initial.stated[attribute.slot]
        rows = [fact.row for fact in attribute.facts if not attribute.derived]
        if not rows:
            return absent(attribute)
        table = Table(attribute)
        table.extend(dict.fromkeys(rows, 0))
        return table.belief(())

    @cached_property
    def component_of(self) -> dict[Attribute, p.Component]:
        return {a: component for component in self.program.components for a in component.attributes}

    def cone(self, attributes: Iterable[Attribute]) -> set[Attribute]:
        """These names and all that they rest on."""
        found: set[Attribute] = set()
        open_ = list(attributes)
        while open_:
            attribute = open_.pop()
            if attribute not in found:
                component = self.component_of[attribute]
                found.update(component.attributes)
                open_ += component.reads
                open_ += attribute.provider.outputs if attribute.provider else ()
        return found

    def _add_steps(self, components: list[p.Component]) -> None:
        block: list[p.Component] = []
        size = 0
        for component in components:
            attribute = component.attributes[0]
            if not attribute.derived or attribute.slot in self.stratum_of:
                continue
            alone = attribute not in self.scalars or attribute.provider or not self._is_simple(component)
            if block and (alone or size > RULES_IN_A_FUNCTION):
                self._add_block(block)
                block, size = [], 0
            if attribute.provider:
                self.add(Inference(attribute.provider, component.reads, self.compiler))
            elif attribute not in self.scalars:
                self.add((OnDemand if attribute in self.lazy else Derivation)(component, self))
            elif alone:
                self._add_block([component])
            else:
                block.append(component)
                size += len(attribute.rules)
        if block:
            self._add_block(block)

    def _is_simple(self, component: p.Component) -> bool:
        """Whether it is so cheap and harmless that it may be worked out along with its neighbours."""
        if not all(read in self.scalars for read in component.reads):
            return False
        calls = self.program.functions or self.program.reasoners
        conditions = [rule.condition for rule in component.attributes[0].rules]
        return not (calls and any(node.foreign for node in p.walk(*conditions)))

    def _add_block(self, components: list[p.Component]) -> None:
        self.add(Block(components, self.compiler, [self.combiner(c.attributes[0]) for c in components]))

    def add_hidden(self, attribute: Attribute) -> None:
        """A relation of the engine's own, which is worked out only when something asks for it."""
        stages = (tuple(attribute.rules),)
        self.add(Derivation(p.Component((attribute,), tuple(reads_of(attribute)), stages, frozenset()), self))

    def _add_gauges(self, step: Stratum) -> None:
        for attribute in step.outputs:
            for rule in attribute.rules:
                for measured in self.measured.get(id(rule.condition), ()):
                    if measured.matches is attribute:  # this is the step behind the gauge
                        continue
                    if measured.matches.slot not in self.stratum_of:
                        self.add_hidden(measured.matches)
                    step.gauges.append(IncrementalAggregate(measured))

    def add(self, step: Stratum) -> None:
        if self.measured:
            self._add_gauges(step)
        self.steps.append(step)
        self.stratum_of.update((attribute.slot, step) for attribute in step.outputs)
        for read in step.reads:
            if self.is_table(read):
                step.tables.append(read.slot)
            else:
                self.readers.setdefault(read.slot, []).append(step)
