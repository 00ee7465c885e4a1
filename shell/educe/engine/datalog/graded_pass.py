"""Derives uncertain tables, and after a change settles again each instance that it can touch."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, partial

from educe.engine.belief import Belief, absent
from educe.engine.datalog.claims import attribute_rules
from educe.engine.datalog.fixpoint import Pass, widen
from educe.engine.datalog.inheritance import inherit
from educe.engine.datalog.triggers import Everything, Slices
from educe.engine.strata import Changes, runaway
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.types.values import UNKNOWN, Row


class GradedPass(Pass):
    def derive(self) -> None:
        stratum, rules = self.stratum, list[p.Rule]()
        for stage in stratum.component.stages:
            rules += stage
            self._settle(
                self._everything(), attribute_rules(rules), not stratum.component.recursive.isdisjoint(stage)
            )
        attribute = stratum.outputs[0]
        if attribute.inherits:
            inherit(self.state[attribute.slot], self.state[attribute.inherits.slot])
        for attribute in stratum.outputs:
            if self.state[attribute.slot].has_wildcards and not attribute.inherits:
                self.state[attribute.slot].resolve = cache(partial(self._resolve, attribute))

    def _resolve(self, attribute: Attribute, key: Row) -> Belief:
        tables = [self.state[name.slot] for name in self.stratum.outputs]
        hooks = [table.resolve for table in tables]
        try:
            for table in tables:  # a recursive rule reads the wildcards as they are
                table.resolve = None
            beliefs = self.stratum.settlers[attribute].decide(
                self.memory, attribute.rules, tuple(range(len(key))), [key]
            )
        finally:
            for table, hook in zip(tables, hooks, strict=True):
                table.resolve = hook
        return beliefs.get(key) or absent(attribute)

    def revise(self, changes: Changes) -> None:
        self.changes, recursive = changes, bool(self.stratum.component.recursive)
        slices = self.suspects(changes.items())
        touched = self._forget(slices) if recursive else {}
        self.changes = {}
        self._settle(slices, attribute_rules(self.stratum.rules), recursive, touched)
        for slot, changed in touched.items():
            self.memory.touch(slot, changed)

    def _forget(self, slices: Slices) -> Changes:
        """Clear the slices and all that may rest on them, so that no cycle keeps itself up. The slices grow."""
        touched: Changes = {}
        wave = slices
        while wave:
            cleared: Changes = {}
            held = [
                (a, key)
                for (a, positions), keys in wave.items()
                for key in self._instances(a, positions, keys)
            ]
            for attribute, key in held:
                _note(cleared, attribute.slot, self.state[attribute.slot].put(key, None))
            for slot, gone in cleared.items():
                _note(touched, slot, gone)
                self.changes = {**self.changes, slot: touched[slot]}
                self.deleted.pop(slot, None)
            wave = self.suspects(cleared.items())
            widen(slices, wave)
        return touched

    def _everything(self) -> Slices:
        return {(attribute, ()): {(): None} for attribute in self.stratum.outputs}

    def _instances(self, attribute: Attribute, positions: tuple[int, ...], keys: Iterable[Row]) -> list[Row]:
        table = self.state[attribute.slot]
        if not positions:
            return list(table.beliefs)
        if table.has_wildcards:
            raise Everything
        if len(positions) == attribute.arity:
            return [key for key in keys if key in table.beliefs]
        wanted = set(keys) if table.rowless else ()
        found = {key: None for key in table.rowless if tuple([key[i] for i in positions]) in wanted}
        return list(
            found | {row[: attribute.arity]: None for key in keys for row in table.lookup(positions, key)}
        )

    def _settle(
        self,
        slices: Slices,
        rules: dict[Attribute, list[p.Rule]],
        repeat: bool,
        touched: Changes | None = None,
    ) -> None:
        """With `repeat`, until nothing changes. A revision gathers the changed rows in `touched`."""
        while slices:
            changed: Changes = {}
            try:
                for (attribute, positions), keys in slices.items():
                    rows = self._replace(attribute, rules.get(attribute, []), positions, list(keys))
                    _note(changed, attribute.slot, rows)
                slices = self.suspects(changed.items()) if repeat else {}
            except Everything:
                if touched is not None:
                    raise
                slices = self._everything()
            if touched is not None:
                for slot, noted in changed.items():
                    _note(touched, slot, noted)
            if self.budget:
                self.budget.spend(1500 + 600 * sum(map(len, slices.values())))
            self._check_size()

    def _check_size(self) -> None:
        stratum, most = self.stratum, self.memory.limits.facts // 4
        if stratum.inventor and sum(len(self.state[slot].rows) for slot in stratum.slots) > most:
            raise runaway(stratum.inventor, f"it derived more than {most:,} uncertain facts")

    def _replace(
        self, attribute: Attribute, rules: list[p.Rule], positions: tuple[int, ...], keys: list[Row]
    ) -> list[Row]:
        table = self.state[attribute.slot]
        held = self._instances(attribute, positions, keys)
        beliefs = self.stratum.settlers[attribute].decide(self.memory, rules, positions, keys)
        if self.budget:  # a round may settle the whole table again
            self.budget.spend(30 * len(beliefs))
        if positions and any(UNKNOWN in key for key in beliefs):
            raise Everything
        changed = [row for key in held if key not in beliefs for row in table.put(key, None)]
        for key, belief in beliefs.items():
            changed += table.put(key, belief)
        return changed


def _note(changes: Changes, slot: int, rows: Iterable[Row]) -> None:
    changes.setdefault(slot, {}).update(dict.fromkeys(rows))
