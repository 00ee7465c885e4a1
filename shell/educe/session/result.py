"""What a run or a consultation concluded."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from educe.engine.belief import Belief
from educe.engine.memory import WorkingMemory
from educe.engine.probe import Probe
from educe.engine.production.matches import Match
from educe.engine.questions.inquiry import Inquiry
from educe.engine.questions.needs import Need
from educe.errors import Error
from educe.files import write_text
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.session.naming import spelt_out
from educe.types.values import NO, UNKNOWN, YES, Row, Value, sort_key, to_json, to_python

if TYPE_CHECKING:
    from educe.explain.tree import Justification
    from educe.session.knowledge import KnowledgeBase


class Weighed(NamedTuple):
    value: Any
    cf: float


class Outcome:
    """What was concluded of one goal."""

    __slots__ = ("attribute", "belief", "key", "result")

    def __init__(self, result: Result, attribute: Attribute, key: Row, belief: Belief) -> None:
        self.result = result
        self.attribute = attribute
        self.key = key
        self.belief = belief

    @property
    def name(self) -> str:
        return self.attribute.instance(self.key)

    @property
    def status(self) -> str:
        """`concluded`, `none`, `unknown` or `conflict`."""
        return self.belief.status

    @property
    def value(self) -> Any:
        """The best believed value, or None."""
        value = self.belief.value
        if value is YES or value is NO:  # the commonest, and a host reads thousands
            return value is YES
        return value if type(value) is str else to_python(value)

    @property
    def cf(self) -> float | None:
        return self.belief.cf or None

    @property
    def values(self) -> list[Weighed]:
        return [Weighed(to_python(value), cf) for value, cf in self.belief.believed]

    @property
    def provisional(self) -> list[Weighed]:
        """Values that wait for an answer, or are in conflict."""
        return [Weighed(to_python(value), cf) for value, cf in self.belief.provisional]

    @property
    def distribution(self) -> Mapping[str, float] | None:
        return (self.belief.detail or {}).get("distribution")

    @property
    def missing(self) -> list[str]:
        """The unanswered inputs under its remaining rules."""
        if self.result.all_answered:
            return []
        inquiry = self.result.inquiry
        roots = [Need(self.attribute, self.key), *inquiry.under_actions(self.attribute)]
        return list(dict.fromkeys(need.attribute.instance(need.key) for need in inquiry.all_under(roots)))

    @property
    def faults(self) -> list[str]:
        """If it is unknown, each computation under it that failed, with its rule."""
        if self.status != "unknown":
            return []
        needs = self.result.fault_inquiry.all_under([Need(self.attribute, self.key)])
        rules = ((need.fault, need.rule) for need in needs if need.fault)
        return list(
            dict.fromkeys(
                f"{fault} in {rule.cite()}" for fault, rule in rules if isinstance(rule, p.Labelled)
            )
        )

    def to_dict(self) -> dict[str, Any]:
        belief = self.belief
        found = {
            "status": belief.status,
            "values": _weighed(belief.believed),
            "provisional": _weighed(belief.provisional) if belief.provisional else [],
            "missing": self.missing,
        }
        if belief.status == "unknown" and (faults := self.faults):
            found["faults"] = faults
        if belief.detail and (self.attribute.provider or self.attribute.estimate):
            found.update(belief.detail)
        return found

    @property
    def captioned(self) -> Attribute:
        """For putting it in words."""
        from educe.explain.wording import captioned

        return captioned(self.attribute, self.key, Probe(self.result.memory))

    def summary(self) -> Justification:
        from educe.explain.summary import summarise

        return summarise(self.captioned, self.key, self.belief, self.missing, self.faults)

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        from educe.session import report

        return report.outcome_in_notebook(self)


def _weighed(values: Sequence[tuple[Value, float]]) -> list[dict[str, Any]]:
    return [
        {"value": value if type(value) is str else to_json(value), "cf": 1.0 if cf == 1 else round(cf, 12)}
        for value, cf in values
    ]


def instances(memory: WorkingMemory, goal: p.Goal) -> list[tuple[Row, Belief]]:
    """The instances of a goal that have evidence, might yet get some, or were asked about."""
    attribute, key = goal
    memory.ensure([attribute])
    probe = Probe(memory)
    if UNKNOWN not in key:
        return [(key, probe.belief(attribute, key))]
    positions = tuple(i for i, value in enumerate(key) if value is not UNKNOWN)
    values, held = tuple(key[i] for i in positions), memory.state[attribute.slot]
    keys: dict[Row, None] = {(thing,): None for thing in _named_by_answers(memory, attribute)}
    keys |= {row[: attribute.arity]: None for row, strength in held.match(positions, values) if strength >= 0}
    for instance, belief in held.weighed(positions, values).items():
        if (belief.evidence or belief.detail) and all(instance[i] == key[i] for i in positions):
            keys[instance] = None
    return [(instance, probe.belief(attribute, instance)) for instance in keys]


def _named_by_answers(memory: WorkingMemory, attribute: Attribute) -> Iterator[Value]:
    """The things that the user named and its rules are about. They are listed even where every rule fails."""
    for rule in attribute.rules if attribute.arity == 1 else ():
        for part in p.conjuncts(rule.condition):
            if type(part) is p.Atom and part.attribute.asked and part.attribute.valued:
                if part.parts == rule.head.parts[:1] and type(part.parts[0]) is p.Var:
                    yield from (value for value, _ in memory.belief(part.attribute).believed)


class Result(Mapping[str, Outcome]):
    """A mapping from each goal to its outcome. Any other attribute can be looked up too."""

    def __init__(
        self,
        kb: KnowledgeBase,
        memory: WorkingMemory,
        goals: Sequence[p.Goal],
        output: Sequence[str] = (),
        fired: int = 0,
        log: Sequence[tuple[int, int, Match]] = (),
    ) -> None:
        self.kb = kb
        self.memory = memory
        self.goals = goals
        self.output = output
        """The lines that rules printed."""
        self.fired = fired
        self.log = log
        self._estimates: dict[Attribute, Belief] = {}
        self.ready: Mapping[str, Attribute] = {}
        """The attributes that can be read straight from the state."""

    def worked_out(self) -> Result:
        """Chain now, and not when a goal is first read, so that an error is raised now too."""
        if not self.memory.plan.backward:
            self.memory.chain_forward()
            self.ready = self.kb.scalars
        else:
            for goal in self.goals:
                instances(self.memory, goal)
        if self.kb.program.has_estimates:
            for attribute, _ in self.goals:
                if attribute.estimate and attribute not in self._estimates:
                    self._estimate(attribute, attribute.estimate)
        return self

    def _estimate(self, attribute: Attribute, provider: p.Provider) -> Belief:
        """The goals of one network are worked out together, which costs less than one by one."""
        wanted = [goal.attribute for goal in self.goals if goal.attribute.estimate is provider]
        wanted = wanted if attribute in wanted else [attribute]
        self._estimates.update(zip(wanted, provider.solver.estimate(self.memory, wanted), strict=True))
        return self._estimates[attribute]

    @cached_property
    def outcomes(self) -> dict[str, Outcome]:
        found = {}
        for goal in self.goals:
            attribute = goal.attribute
            if not attribute.arity:
                found[attribute.name] = self.outcome(attribute, ())
                continue
            for key, belief in instances(self.memory, goal):
                found[attribute.instance(key)] = Outcome(self, attribute, key, belief)
        return found

    def __getitem__(self, name: str) -> Outcome:
        memory = self.memory
        if attribute := self.ready.get(name):
            if attribute.estimate:
                return self.outcome(attribute, ())
            return Outcome(self, attribute, (), memory.state[attribute.slot])
        try:
            attribute, key = self.kb.instance(name)
        except Error as error:
            if name in self.outcomes:  # it stands for the instances that a missing answer would name
                return self.outcomes[name]
            raise NoSuchGoal(error.message, help=error.help) from None
        return self.outcome(attribute, key)

    def outcome(self, attribute: Attribute, key: Row) -> Outcome:
        memory = self.memory
        if attribute.estimate:
            belief = self._estimates.get(attribute) or self._estimate(attribute, attribute.estimate)
            return Outcome(self, attribute, key, belief)
        if not self.ready:
            memory.ensure([attribute])
        return Outcome(self, attribute, key, memory.belief(attribute, key))

    def __iter__(self) -> Iterator[str]:
        return iter(self.outcomes)

    def __len__(self) -> int:
        return len(self.outcomes)

    def __contains__(self, name: object) -> bool:
        return name in self.outcomes

    @cached_property
    def inquiry(self) -> Inquiry:
        return Inquiry(self.memory)

    @cached_property
    def fault_inquiry(self) -> Inquiry:
        return Inquiry(self.memory, faults=True)

    @cached_property
    def all_answered(self) -> bool:
        state = self.memory.state
        return all(
            not a.arity and not a.derived and state[a.slot].status != "unknown" for a in self.kb.inputs
        )

    @property
    def conflicts(self) -> list[dict[str, Any]]:
        """The open conflicts under the goals, each with the rules and the ways to settle it."""
        from educe.explain.summary import describe_conflicts

        if self.memory.plan.backward:
            self.worked_out()
        else:
            self.memory.ensure(self.kb.contested(self.goals))
        found: list[dict[str, Any]] = []
        for attribute in self.kb.contested(self.goals):
            held = self.memory.state[attribute.slot]
            beliefs = {(): held} if isinstance(held, Belief) else held.weighed(None, ()) if held else {}
            for key in sorted(
                (k for k, b in beliefs.items() if b.status == "conflict"), key=lambda k: [*map(sort_key, k)]
            ):
                found += describe_conflicts(attribute, key, beliefs[key])
        return found

    def how(self, text: str | None = None, depth: int | None = None) -> Justification:
        """The tree behind an attribute or a condition; without one, behind the goals."""
        from educe.session.queries import explain

        text = text and spelt_out(self.kb.program, text)
        return explain(self.kb, self.memory, text, self.goals, self.log, depth)

    def to_dict(self) -> dict[str, Any]:
        goals = {name: outcome.to_dict() for name, outcome in self.outcomes.items()}
        return {"goals": goals, "conflicts": self.conflicts, "output": list(self.output), "fired": self.fired}

    def summary(self) -> Justification:
        """The goals in words, as the command line shows them."""
        from educe.explain.tree import Justification

        nodes = [outcome.summary() for outcome in self.outcomes.values()]
        listed = {outcome.attribute for outcome in self.outcomes.values()}
        nodes += [
            Justification(goal.attribute.name, "none") for goal in self.goals if goal.attribute not in listed
        ]
        nodes += [
            Justification("conflict", conflict["message"], kind="conflict") for conflict in self.conflicts
        ]
        return Justification("", supports=nodes, kind="group")

    def __repr__(self) -> str:
        return str(self.summary())

    def report(self, path: str | os.PathLike[str] | None = None) -> str:
        """One HTML page with the conclusions, the answers and the explanation. With a path it is saved."""
        from educe.session import report

        page = report.page(self)
        if path is not None:
            write_text(Path(path), page)
        return page

    def _repr_html_(self) -> str:
        from educe.session import report

        return report.in_notebook(self)


class NoSuchGoal(Error, KeyError):
    __str__ = Error.__str__


def can_conflict(attribute: Attribute) -> bool:
    signs = {rule.cf for rule in attribute.rules if rule.strict} | {fact.cf for fact in attribute.facts}
    return attribute.derived and (
        attribute.kind is Kind.SINGLE or -1 in signs or attribute.inherits is not None
    )
