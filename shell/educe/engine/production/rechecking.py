"""Matches that were taken from their generators ahead of time, and so must be checked again."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from educe.engine.memory import WorkingMemory
from educe.engine.probe import Probe, bind_patterns, instantiate
from educe.engine.production.matcher import NEVER, negated_positions
from educe.engine.production.matches import Match, bindings_of
from educe.engine.production.watches import Watch
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.types.values import Value


class Rechecker:
    def __init__(self, memory: WorkingMemory, watches: Mapping[Attribute, Watch]) -> None:
        self.memory = memory
        self.watches = watches

    def holds(self, match: Match) -> bool:
        """Whether a match has held ever since its time."""
        pattern, time = match[:2]
        bindings: dict[str, Value] = bindings_of(match)
        for atom, row in zip(pattern.atoms, match[2:], strict=False):
            if self.watches[atom.attribute].table.rows.get(row, NEVER) > time:
                return False
            bindings = bind_patterns(atom.parts, row, bindings) or bindings
        for test in pattern.tests if pattern.negations else ():
            if type(test) is p.Unify and type(test.left) is p.Var and test.left.name not in bindings:
                bindings[test.left.name] = Probe(self.memory).value(test.right, bindings)[0]
        for atom in pattern.negations:
            blocker = self.watches[atom.attribute].blockers[negated_positions(pattern, atom)]
            row = tuple(instantiate(part, bindings) for part in atom.parts)
            key = blocker.key(row)
            if (row if blocker.whole else key) in blocker.held or blocker.freed.get(key, -1) > time:
                return False
        return True

    def replay(self, matches: Iterable[Match]) -> Iterator[Match]:
        return filter(self.holds, matches)

    def in_order(self, matches: Iterator[Match]) -> Iterator[Match]:
        """For a matcher whose joins run in another order than the written one."""
        found = list(matches)
        if found:
            tables = [self.watches[atom.attribute].table.rows for atom in found[0][0].atoms]
            found.sort(
                key=lambda m: [rows[row] for rows, row in zip(tables, m[2:], strict=False)], reverse=True
            )
            yield found[0]
            yield from self.replay(found[1:])
