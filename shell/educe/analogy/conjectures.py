"""Carries the source's other facts over to the target, and tests each against the rules."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Mapping, Set
from typing import Any, NamedTuple

from educe.analogy.mapping import Pairing, Source, best_pairing, things_in
from educe.api import KnowledgeBase, load, rulebase_of
from educe.engine.memory import WorkingMemory
from educe.engine.verdict import Claim
from educe.errors import Error
from educe.explain.citations import conclusion_of
from educe.explain.numbers import number
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.phrases import aligned, suggest
from educe.session.consultation import Consultation
from educe.session.instances import can_conflict, instances
from educe.session.requirements import broken
from educe.session.rulebase import Rulebase
from educe.types.values import UNKNOWN, Row, Structure, Value, fold, show, spell, to_python

_OF_A_PROPERTY = 0.5
"""A property of one thing, such as its colour, carries over less surely than a relation."""
_DENIED = "not "
"""Put before the name of a fact that is stated with `not`, which then matches only another such."""


class Conjecture(NamedTuple):
    fact: str
    origin: str
    """The fact of the source that suggests it."""
    cf: float
    status: str
    """`confirmed`, `refuted` or `open`."""
    reason: str


class Analogy(NamedTuple):
    mapping: dict[Any, Any]
    """From things of the source to things of the target."""
    matches: list[tuple[str, str]]
    conjectures: list[Conjecture]
    similarity: float
    """The share of the source's facts that the target has too."""
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        mapping = {str(thing): str(image) for thing, image in self.mapping.items()}
        return self._asdict() | {"mapping": mapping, "conjectures": [c._asdict() for c in self.conjectures]}

    def __repr__(self) -> str:
        if not self.mapping:
            return "No fact of the source matches one of the target, so there is no analogy."
        sections = {
            "Mapping": [[str(thing), "→", str(image)] for thing, image in self.mapping.items()],
            f"In common (similarity {number(self.similarity)})": [[a, "→", b] for a, b in self.matches],
            "Conjectures": [
                [c.fact, f"cf {number(c.cf)}", f"{c.status}: {c.reason}"] for c in self.conjectures
            ],
        }
        lines = []
        for title, rows in sections.items():
            lines += [f"{title}:", *(f"  {line}" for line in (aligned(rows) if rows else ["none"]))]
        return "\n".join([*lines, *self.notes])


def analogy(
    kb: KnowledgeBase | str | os.PathLike[str],
    source: Collection[str] | str,
    target: Collection[str] | str,
    alike: Mapping[str, str] | None = None,
) -> Analogy:
    """`source` and `target` name things. `alike` gives the target's names for relations of the source."""
    rulebase = rulebase_of(kb if isinstance(kb, KnowledgeBase) else load(kb))
    judge = _Judge(rulebase)
    stated = dict(_stated(judge.memory))
    sources, targets = _things(source, stated), _things(target, stated)
    if shared := sources & targets:
        raise Error(f"`{min(map(show, shared))}` is in both the source and the target", code="bad-analogy")
    side = Source(sources, _renaming(rulebase, alike or {}))
    facts, others = (
        [fact for fact in stated if things_in(fact, own) and not things_in(fact, foreign)]
        for own, foreign in ((sources, targets), (targets, sources))
    )
    pairing, rival, complete = best_pairing(side, facts, others, targets)
    images = {f: side.carried(f, pairing) for f in facts if pairing.keys() >= {*things_in(f, sources)}}
    matched = {fact: image for fact, image in images.items() if image in stated}
    similarity = len(matched) / max(len(facts), 1)
    conjectures = []
    for fact, image in images.items():
        if fact not in matched:
            cf = similarity * stated[fact] * (1 if side.is_relation(fact) else _OF_A_PROPERTY)
            conjectures.append(Conjecture(judge.text(image), judge.text(fact), cf, *judge.test(image)))
    notes = [] if complete else ["The search was cut short, so there may be a better mapping."]
    if rival:
        notes.append(f"Another mapping is just as good: {_arrows(rival)}.")
    if pairing and (alone := sorted(map(spell, sources - pairing.keys()))):
        notes.append(f"Nothing corresponds to {', '.join(alone)}, so their facts are not carried over.")
    in_order = (thing for fact in facts for thing in things_in(fact, sources) if thing in pairing)
    return Analogy(
        {to_python(thing): to_python(pairing[thing]) for thing in in_order},
        [(judge.text(fact), judge.text(image)) for fact, image in matched.items()],
        sorted(conjectures, key=lambda conjecture: -conjecture.cf),
        similarity,
        notes,
    )


def _arrows(pairing: Pairing) -> str:
    return ", ".join(sorted(f"{spell(thing)} → {spell(image)}" for thing, image in pairing.items()))


def _stated(memory: WorkingMemory) -> Iterator[tuple[Structure, float]]:
    """Each stated fact and each row of a table, as a structure, with the size of its cf."""
    for attribute in memory.plan.program.attributes:
        if attribute.arity and not attribute.hidden:
            rows = {fact.row: fact.cf for fact in (*attribute.facts, *attribute.denials)}
            for row, cf in rows.items():
                if cf and UNKNOWN not in row:
                    yield Structure(_DENIED * (cf < 0) + fold(attribute.name), row), abs(cf)


def _things(names: Collection[str] | str, facts: Collection[Structure]) -> Set[Value]:
    known, pending = dict[str, Value](), [part for fact in facts for part in fact.arguments]
    while pending:
        value = pending.pop()
        known[fold(show(value))] = value
        pending += value.arguments if isinstance(value, Structure) else ()
    wanted = [names] if isinstance(names, str) else names
    if not wanted:
        raise Error("name the things of the source, and those of the target", code="bad-analogy")
    for name in wanted:
        if fold(name) not in known:
            raise Error(f"no fact is about `{name}`", help=suggest(name, known), code="bad-analogy")
    return {known[fold(name)] for name in wanted}


def _renaming(rulebase: Rulebase, alike: Mapping[str, str]) -> dict[str, str]:
    renaming: dict[str, str] = {}
    for pair in alike.items():
        one, other = map(rulebase.attribute, pair)
        if (one.arity, one.valued) != (other.arity, other.valued):
            raise Error(f"`{one.name}` and `{other.name}` do not take the same arguments", code="bad-analogy")
        renaming |= {sign + fold(one.name): sign + fold(other.name) for sign in ("", _DENIED)}
    return renaming


class _Judge:
    """Tests conjectures. That no rule concludes one does not refute it: something must speak against it."""

    def __init__(self, rulebase: Rulebase) -> None:
        self.rulebase, self.memory = rulebase, _worked_out(rulebase)
        self.contradictions = set(_contradictions(self.memory))

    def _proposition(self, fact: Structure) -> tuple[Attribute, Row, Value, bool]:
        attribute = self.rulebase.program.names[fact.name.removeprefix(_DENIED)]
        key, value = fact.arguments[: attribute.arity], attribute.value_in(fact.arguments)
        return attribute, key, value, fact.name.startswith(_DENIED)

    def text(self, fact: Structure) -> str:
        attribute, key, value, denied = self._proposition(fact)
        return attribute.proposition(key, value, denied)

    def test(self, fact: Structure) -> tuple[str, str]:
        attribute, key, value, denied = self._proposition(fact)
        belief = self.memory.belief(attribute, key)
        strength, claims = belief.test(value), _claims(self.memory, attribute, key)
        rivalled = attribute.kind is Kind.SINGLE and belief.believed
        if strength > 0 or strength < 0 and (rivalled or value in (belief.evidence or ()) or belief.detail):
            known = belief.value if strength < 0 and rivalled else value
            holds = strength > 0 or bool(rivalled)
            grounds = (c for c in claims if c.value == known and (c.rule.cf > 0) == holds)
            said = attribute.proposition(key, known, not holds)
            reason = next(
                (f"{claim.rule.cite()} gives {said}" for claim in grounds), f"it is known that {said}"
            )
            return "confirmed" if (strength > 0) != denied else "refuted", reason
        opposite = fact.name.removeprefix(_DENIED) == fact.name and fact.arguments
        if denial := next((each for each in attribute.denials if each.row == opposite), None):
            return "refuted", f"{denial.span.place} states the opposite"
        try:
            supposed = self.rulebase.revised(
                self.rulebase.program.statements, f"{self.text(fact)}.", "conjecture"
            )
        except Error as error:
            return "refuted", error.message
        new = (each for each in _contradictions(_worked_out(supposed)) if each not in self.contradictions)
        return next((("refuted", f"with it, {each}") for each in new), ("open", "nothing speaks against it"))


def _worked_out(rulebase: Rulebase) -> WorkingMemory:
    memory = Consultation(rulebase, rulebase.program.goals, None, True).memory_for((), "forward")
    memory.chain_forward()
    return memory


def _claims(memory: WorkingMemory, attribute: Attribute, key: Row) -> list[Claim]:
    """Those of the rules and facts that hold of an instance."""
    if not attribute.derived:
        return []
    stratum = memory.plan.stratum_of[attribute.slot]
    verdict = memory.belief(attribute, key).verdict or stratum.verdict(memory, attribute, key)
    return [claim for claim in verdict.claims if claim.strength > 0] if verdict else []


def _contradictions(memory: WorkingMemory) -> Iterator[str]:
    """Broken requirements, open conflicts, and stated facts that a rule overturns."""
    yield from (f"a requirement fails: {breach.message(memory)}" for breach in broken(memory))
    for attribute in memory.plan.program.attributes:
        if can_conflict(attribute) and not (attribute.hidden or attribute.on_demand):
            for key, belief in instances(memory, p.Goal(attribute, (UNKNOWN,) * attribute.arity)):
                if belief.status == "conflict":
                    yield f"{attribute.instance(key)} is in conflict"
                for loser, (winner, _) in belief.verdict.defeats.items() if belief.verdict else ():
                    if loser.rule.stated:
                        yield f"{winner.rule.cite()} gives {conclusion_of(winner, key)}, against {loser.rule.cite()}"
