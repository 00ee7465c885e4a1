"""Turns a snapshot of version 1 into one of today.

Version 1 never stated a row twice. It told the equal rows of a `relation … from` apart by a hidden last cell,
which numbered them from 0.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.session.rulebase import Rulebase
from educe.session.saving import snapshot as shot
from educe.types.values import Row
from educe.types.words import fold


def upgraded(old: shot.Snapshot, rulebase: Rulebase) -> shot.Snapshot:
    upgrade = _Upgrade(rulebase)
    state = replace(
        old.state,
        changes=upgrade.changes(old.state.changes),
        waiting=list(map(upgrade.match, old.state.waiting)),
        spent=list(map(upgrade.match, old.state.spent)),
    )
    return replace(
        old,
        state=state,
        history=list(map(upgrade.event, old.history)),
        kept=list(map(upgrade.answer, old.kept)),
        calls=[replace(call, effects=list(map(upgrade.event, call.effects))) for call in old.calls],
    )


class _Upgrade:
    def __init__(self, rulebase: Rulebase) -> None:
        self.rulebase = rulebase
        self.rules = {rule.span.text: rule for rule in rulebase.program.action_rules}

    def _numbered(self, name: str, width: int) -> Attribute | None:
        """The relation, if rows of this width end in a hidden number."""
        attribute = self.rulebase.program.names.get(fold(name))
        return attribute if attribute and attribute.origin and width == attribute.arity + 1 else None

    def answer(self, answer: shot.Answer) -> shot.Answer:
        numbered = self._numbered(answer.name, len(answer.arguments))
        return replace(answer, arguments=answer.arguments[:-1]) if numbered else answer

    def event(self, event: shot.Event) -> shot.Event:
        match event:
            case shot.Answer():
                return self.answer(event)
            case shot.Facts(name=name, rows=rows):
                numbered = rows and self._numbered(name, len(rows[0]))
                return replace(event, rows=[row[:-1] for row in rows] if numbered else rows, once=True)
            case shot.Removal(name=name, positions=positions, rows=rows) if self._numbered(
                name, len(positions)
            ):
                return replace(event, positions=positions[:-1], rows=[row[:-1] for row in rows])
        return event

    def changes(self, changes: list[shot.Event]) -> list[shot.Event]:
        """A state now gives all the copies of each row that it changes, where it gave single numbered rows."""
        numbers: dict[tuple[str, Row], set[object]] = {}
        last: dict[tuple[str, Row], int] = {}
        for place, change in enumerate(changes):
            for attribute, row in self._numbered_rows(change):
                key = attribute.name, row[:-1]
                if key not in numbers:
                    table = self.rulebase.forward.initial.stated[attribute.slot]
                    numbers[key] = set(range(table.copies.get(row[:-1], row[:-1] in table.rows)))
                (numbers[key].add if type(change) is shot.Facts else numbers[key].discard)(row[-1])
                last[key] = place
        found: list[shot.Event] = []
        for place, change in enumerate(changes):
            keys = dict.fromkeys((attribute.name, row[:-1]) for attribute, row in self._numbered_rows(change))
            if not keys:
                found.append(self.answer(change) if type(change) is shot.Answer else change)
                continue
            name, first = next(iter(keys))
            settled = [key for key in keys if last[key] == place]
            gone = [key[1] for key in settled if not numbers[key]]
            found.append(shot.Removal(name=name, positions=tuple(range(len(first))), rows=gone))
            rows = [key[1] for key in settled for _ in numbers[key]]
            found.append(shot.Facts(name=name, rows=rows, cf=change.cf if type(change) is shot.Facts else 1))
        return found

    def _numbered_rows(self, change: shot.Event) -> Iterator[tuple[Attribute, Row]]:
        if isinstance(change, shot.Facts | shot.Removal) and change.rows:
            if attribute := self._numbered(change.name, len(change.rows[0])):
                yield from ((attribute, row) for row in change.rows)

    def match(self, match: shot.Match) -> shot.Match:
        """Its facts are the rows of the plain atoms of its rule, in the order in which they are written."""
        rule = self.rules.get(match.rule)
        atoms = iter([part for part in p.conjuncts(rule.condition) if type(part) is p.Atom] if rule else [])
        facts = []
        for row in match.facts:
            atom = next((a for a in atoms if len(a.parts) + bool(a.attribute.origin) == len(row)), None)
            facts.append(row[:-1] if atom and atom.attribute.origin else row)
        return replace(match, facts=tuple(facts))
