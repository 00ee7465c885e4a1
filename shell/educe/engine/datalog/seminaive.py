"""Semi-naive evaluation of plain sets. After a removal it over-deletes and rederives (DRed)."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from functools import partial
from itertools import islice
from typing import TypeGuard

from educe.engine.codegen.runtime import ONCE, blame
from educe.engine.datalog.component import TableStratum
from educe.engine.datalog.fixpoint import Pass, widen
from educe.engine.datalog.prefilter import Filter, Prefilter, filter_of
from educe.engine.datalog.triggers import Slices, Trigger
from educe.engine.memory import WorkingMemory
from educe.engine.strata import Changes, runaway
from educe.errors import Error
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.types.values import Row

Rows = dict[Attribute, dict[Row, int]]
_SEEDS_BETWEEN_CHECKS = 16


class CrispPass(Pass):
    def __init__(self, stratum: TableStratum, memory: WorkingMemory) -> None:
        super().__init__(stratum, memory)
        self.bound: dict[Hashable, Callable[..., bool | None]] = {}
        self.prefilter = Prefilter(self.state)
        self._inputs = False
        """Whether the rows being followed are the change itself, and not rows that it has overdeleted."""
        self.most = memory.limits.facts // (3 if stratum.inventor else 1)  # new values take memory too
        self.room = self.most - sum(len(self.state[a.slot].rows) for a in stratum.outputs)

    def derive(self) -> None:
        component = self.stratum.component
        found = {a: dict.fromkeys(self.memory.stated[a.slot].rows, 0) for a in self.stratum.outputs}
        staged = len(component.stages) > 1
        if staged:
            self._saturate(found, (), None)
            found = {}
        for stage in component.stages:
            for rule in stage:
                # At first its own tables are empty, and a try would only leave them an index to keep up.
                if staged or not self._needs_own_rows(rule):
                    self._apply_whole(rule, found)
            self._saturate(found, component.recursive.intersection(stage), None)
            found = {}

    def _needs_own_rows(self, rule: p.Rule) -> bool:
        parts = p.conjuncts(rule.condition)
        return any(type(part) is p.Atom and part.attribute.slot in self.stratum.slots for part in parts)

    def _apply_whole(self, rule: p.Rule, found: Rows) -> None:
        first, *others = parts = p.conjuncts(rule.condition) or (p.ALWAYS,)
        if not (self._is_settled(first) and (constants := p.constants_of(first))[0]):
            self._apply((rule, ()), rule, (), parts, ONCE, found)
            return
        make = partial(filter_of, first, filter(self._is_settled, others), others)
        row_filter = self.stratum.plan.compiler.once((rule, Filter), make)
        if seeds := self.prefilter.narrow(self.state[first.attribute.slot].lookup(*constants), row_filter):
            self._apply((rule, "whole"), rule, first.parts, others, seeds, found)

    def _is_settled(self, part: p.Condition) -> TypeGuard[p.Atom]:
        """Whether it is an atom whose table is whole before this pass begins."""
        stratum = self.stratum
        return (
            type(part) is p.Atom
            and stratum.plan.is_listed(part.attribute)
            and part.attribute.slot not in stratum.slots
        )

    def revise(self, changes: Changes) -> None:
        self.changes = changes
        self._inputs = True
        slices = self.suspects(changes.items())
        self._inputs = False
        overdeleted = self._overdelete(slices)
        for attribute, rows in overdeleted.items():
            for row in rows:
                self.state[attribute.slot].remove(row)
            self.room += len(rows)
        found: Rows = {}
        added: Rows = {}
        self._rederive(slices, found)
        self._follow_new_rows(changes, found)
        self._saturate(found, self.stratum.component.recursive, added)
        for attribute in self.stratum.outputs:
            gone, come = overdeleted.get(attribute, {}), added.get(attribute, {})
            net = [*(row for row in gone if row not in come), *(row for row in come if row not in gone)]
            self.memory.touch(attribute.slot, net)

    def _rederive(self, slices: Slices, found: Rows) -> None:
        for (attribute, positions), keys in slices.items():
            stated, present = self.memory.stated[attribute.slot], self.state[attribute.slot].rows
            for key in keys if stated.rows else ():
                kept = {row: 0 for row in stated.lookup(positions, key) if row not in present}
                found.setdefault(attribute, {}).update(kept)
            for rule in attribute.rules:
                seed = [rule.head.parts[i] for i in positions]
                self._apply((rule, positions), rule, seed, p.conjuncts(rule.condition), keys, found)

    def _follow_new_rows(self, changes: Changes, found: Rows) -> None:
        for slot, touched in changes.items():
            if slot >= 0 and (new := [row for row in touched if row in self.state[slot].rows]):
                for trigger in self.stratum.triggers[slot]:
                    if trigger.monotone:
                        self._seed(trigger, new, found)

    def undoing(self, trigger: Trigger, rows: Collection[Row]) -> Collection[Row]:
        if self._inputs and trigger.monotone:
            present = self.state[trigger.reference.attribute.slot].rows
            return [row for row in rows if row not in present]
        return rows

    def _overdelete(self, slices: Slices) -> Rows:
        """The rows in the slices and all that may rest on them. The slices grow to cover those too."""
        overdeleted: Rows = {}
        wave = slices
        while wave:
            fresh: dict[int, list[Row]] = {}
            for (attribute, positions), keys in wave.items():
                table, known = self.state[attribute.slot], overdeleted.setdefault(attribute, {})
                rows = {row: 0 for key in keys for row in table.lookup(positions, key) if row not in known}
                known.update(rows)
                fresh.setdefault(attribute.slot, []).extend(rows)
            wave = self.suspects(fresh.items()) if self.stratum.component.recursive else {}
            widen(slices, wave)
        return overdeleted

    def _saturate(self, found: Rows, recursive: Collection[p.Rule], added: Rows | None) -> None:
        triggers = {
            attribute: [
                t for t in self.stratum.triggers.get(attribute.slot, ()) if t.monotone and t.rule in recursive
            ]
            for attribute in (self.stratum.outputs if recursive else ())
        }
        while found := {attribute: rows for attribute, rows in found.items() if rows}:
            for attribute, rows in found.items():
                self.state[attribute.slot].extend(rows)
                self.room -= len(rows)
                if added is not None:
                    added.setdefault(attribute, {}).update(rows)
            fresh, found = found, {}
            for attribute, rows in fresh.items():
                for trigger in triggers.get(attribute, ()):
                    self._seed(trigger, rows, found)

    def _seed(self, trigger: Trigger, rows: Collection[Row], found: Rows) -> None:
        if self.budget is None:
            return self._apply(trigger, trigger.rule, trigger.reference.parts, trigger.beside, rows, found)
        remaining = iter(rows)
        while some := list(islice(remaining, _SEEDS_BETWEEN_CHECKS)):
            self._apply(trigger, trigger.rule, trigger.reference.parts, trigger.beside, some, found)
            self.budget.spend(40 + 10 * len(some))
        return None

    def _apply(
        self,
        key: Hashable,
        rule: p.Rule,
        seed: Sequence[p.Term],
        parts: Sequence[p.Condition],
        seeds: Iterable[Row],
        found: Rows,
    ) -> None:
        attribute = rule.head.attribute
        if key not in self.bound:
            self.bound[key] = self.stratum.plan.compiler.derivation(key, rule.head, seed, parts)(self.state)
        try:
            full = self.bound[key](
                seeds, self.state[attribute.slot].rows, found.setdefault(attribute, {}), self.room
            )
        except Error as error:
            raise blame(error, rule) from error.__cause__
        if full or len(found[attribute]) > self.room:
            raise runaway(rule, f"it derived more than {self.most:,} facts")
