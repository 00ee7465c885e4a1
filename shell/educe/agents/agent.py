"""An agent: a session that takes one percept after another, and says what it does about each."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import islice
from typing import Any, NamedTuple

from educe.agents.percepts import Percept, read_percept
from educe.api import KnowledgeBase, Session, consultation_of
from educe.engine.production.matches import rule_of
from educe.ir import program as p
from educe.messages import agents as m
from educe.session.consultation import Consultation
from educe.session.inputs.answers import NO_ANSWER
from educe.session.result import Result
from educe.syntax import nodes as s
from educe.types.host import from_python
from educe.types.values import UNKNOWN, Structure, show

ACTION = "action"
PLANNER = "next_move"
_WITHOUT_MOVE = {"found": "done", "none": "no_plan", "gave_up": "gave_up"}


class Turn(NamedTuple):
    """What an agent did about one percept."""

    step: int
    actions: list[str]
    """What it printed and called, in order; then the values of `action`, if there is such an attribute."""
    output: list[str]
    """The printed lines alone."""
    fired: int
    rules: list[str]
    """The action rules that fired."""
    goals: dict[str, Any]
    """As in the JSON of a run."""
    news: list[str]
    """The goals that differ from the step before, in words."""

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if name != "news"}

    def __str__(self) -> str:
        quiet = m.FIRED(rules=", ".join(dict.fromkeys(self.rules))) if self.rules else "-"
        return f"{self.step}: {'; '.join([*self.actions, *self.news]) or quiet}"


class Agent:
    def __init__(self, source: KnowledgeBase | Session) -> None:
        self.session = source if isinstance(source, Session) else source.session()
        self._consultation = consultation = consultation_of(self.session)
        self.steps = 0
        program = consultation.rulebase.program
        action = program.names.get(ACTION)
        self._action = action if action and action.valued and not action.arity else None
        self._goals = _reported(consultation)
        self._before: dict[str, Any] = {}
        self._actions: list[str] = []
        self._watch_calls()

    def _watch_calls(self) -> None:
        """Supply `next_move`, and wrap the functions that rules `call`, so that each call is listed as an action."""
        program, context = self._consultation.rulebase.program, self._consultation.memory.context
        functions = {PLANNER: self._next_move, **context.functions}
        calls = (a.terms[0] for rule in program.action_rules for a in rule.actions if a.verb == "call")
        for name in {call.function for call in calls if type(call) is p.HostCall} & functions.keys():
            functions[name] = self._recorded(name, functions[name])
        context.functions = functions

    def step(self, percept: Mapping[str, Any] | str) -> Turn:
        """Update the facts and run the rules. A percept that does not fit changes nothing."""
        consultation, actions = self._consultation, self._actions
        read = read_percept(consultation.rulebase, percept)
        actions.clear()
        consultation.output.clear()  # a stream has no end, so only the latest lines are kept
        on_print, consultation.on_print = consultation.on_print, actions.append
        try:
            self._perceive(read)
            fired = consultation.run()
        finally:
            consultation.on_print = on_print
        self.steps += 1
        if self._action:
            actions += [show(value) for value, _ in consultation.memory.belief(self._action).believed]
        latest = islice(reversed(consultation.agenda.log), fired)
        rules = [rule_of(match).label for *_, match in latest][::-1]
        return Turn(self.steps, list(actions), list(consultation.output), fired, rules, *self._report())

    def _perceive(self, percept: Percept) -> None:
        consultation = self._consultation
        if percept.today:
            consultation.give({"today": percept.today})
        for attribute, row in percept.removed:
            positions = tuple(i for i, value in enumerate(row) if value is not UNKNOWN)
            consultation.remove_rows(attribute, positions, tuple(row[i] for i in positions))
        if consultation.rulebase.program.action_rules:
            self._withdraw(percept)
        for given in percept.answers:
            consultation.perceive(given)
        for attribute, rows, gaps in percept.added:
            consultation.add_rows(attribute, rows, gaps)

    def _withdraw(self, percept: Percept) -> None:
        """What is perceived again is first taken away, so that it is a new event and its rules fire again."""
        consultation = self._consultation
        for attribute, rows, _ in percept.added:
            for row in rows:
                consultation.remove_rows(attribute, tuple(range(len(row))), row)
        for given in percept.answers:
            if given.attribute.asked or given.attribute.rules or given.attribute.provider:
                consultation.perceive(given._replace(parts=NO_ANSWER))
            else:
                consultation.remove_rows(given.attribute, tuple(range(len(given.key))), given.key)

    def _report(self) -> tuple[dict[str, Any], list[str]]:
        if not self._goals:
            return {}, []
        outcomes = Result(self._consultation.rulebase, self._consultation.memory, self._goals).outcomes
        goals = {name: outcome.to_dict() for name, outcome in outcomes.items()}
        news = [
            " ".join(repr(outcome).split())
            for name, outcome in outcomes.items()
            if goals[name] != self._before.get(name)
            and not (outcome.attribute is self._action and outcome.values)
        ]
        news += [str(m.NO_LONGER(goal=name)) for name in self._before if name not in goals]
        self._before = goals
        return goals, news

    def _recorded(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            self._actions.append(show(Structure(name, tuple(from_python(value) for value in arguments))))
            return function(*arguments)

        return call

    def _next_move(self, name: str | None = None) -> str:
        """The first move of a cheapest plan from the facts as they stand: what it prints, or else its name."""
        plan = self.session.plan(name)
        if not plan.moves:
            return _WITHOUT_MOVE[plan.status]
        return " ".join(plan.moves[0].printed) or plan.moves[0].move


def _reported(consultation: Consultation) -> list[p.Goal]:
    """The goals to report. If none is declared, leave out the names that only serve the conditions of action rules."""
    program = consultation.rulebase.program
    if consultation.goals is not program.goals or any(isinstance(x, s.Goals) for x in program.statements):
        return list(consultation.goals)
    read = {
        r.attribute for rule in program.action_rules + program.moves for r in p.references(rule.condition)
    }
    return [goal for goal in program.goals if goal.attribute not in read]
