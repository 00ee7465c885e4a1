"""A session, and all that can be asked of it without changing it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from educe.engine.memory import WorkingMemory
from educe.ir.attributes import Attribute
from educe.session import queries
from educe.session.inputs.answers import Given
from educe.session.naming import spelt_out
from educe.session.result import Result
from educe.session.workspace import Workspace
from educe.types.values import YES

if TYPE_CHECKING:
    from educe.counterfactuals.what_if import WhatIf
    from educe.counterfactuals.why_not import WhyNot
    from educe.explain.tree import Justification
    from educe.planning.planner import Planner
    from educe.planning.plans import Plan
    from educe.reasoners.logic import Proof


class Session(Workspace):
    """One case over a shared knowledge base. Cheap to make; use each from one thread at a time."""

    def facts(self, name: str) -> list[tuple[Any, ...]]:
        """The rows of a name that hold, stated or derived: its arguments, then its value if it has one."""
        return queries.facts(self.memory, self.kb.goal(name).attribute)

    def model_for(self, reads: Sequence[Attribute], chain: str | None = None) -> WorkingMemory:
        """Goal-directed, unless forward chaining has already built the tables."""
        if chain is None:
            steps = (self.memory.plan.stratum_of.get(attribute.slot) for attribute in reads)
            built = all(step is None or step in self.memory.pending for step in steps)
            chain = "forward" if built or not self.kb.has_tables else "backward"
        if self.kb.evaluation_plan(chain) is self.kb.forward:
            return self.memory
        self._backward = self._backward or self.memory.branch(self.kb.evaluation_plan(chain), detached=False)
        return self._backward

    def query(self, text: str, chain: str | None = None, **values: Any) -> queries.Answers:
        """All the answers of a condition, or the value of an expression. `x=…` gives `?x` a value."""
        given = queries.given_values(values, self.kb.program.words)
        query = self.kb.query_of(text, *given)
        return queries.answer(self.model_for(query.reads, chain), query, given)

    def how(self, text: str | None = None, depth: int | None = None) -> Justification:
        """The tree behind an attribute or a condition; without one, behind the goals."""
        text = text and spelt_out(self.kb.program, text)
        memory = self.model_for(self.kb.reads_of(text)) if text else self.memory
        return queries.explain(
            self.kb, memory, text, self.goals, self._agenda.log if self._agenda else (), depth
        )

    def why_not(self, text: str, depth: int | None = None) -> WhyNot:
        """What stops a condition or a rule, and the smallest changes of answers that would make it hold."""
        from educe.counterfactuals.why_not import why_not

        return why_not(self, text, depth)

    def what_if(self, case: Mapping[Any, Any] | str) -> WhatIf:
        """The result with these answers, and its `changes`. The session stays as it is."""
        from educe.counterfactuals.what_if import what_if

        return what_if(self, case)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file from which `kb.resume` goes on. Only its owner can read it."""
        from educe.session.saving.storage import save

        save(self, path)

    def to_dict(self) -> dict[str, Any]:
        """What `save` would write, ready for JSON. `kb.resume` takes it too."""
        from educe.session.saving.storage import to_dict

        return to_dict(self)

    def as_test(self, name: str) -> str:
        """A `test` statement that gives these answers and expects these conclusions."""
        from educe.authoring.recording import as_test

        return as_test(self, name)

    def planner(self, name: str | None = None, starts: Iterable[Mapping[Any, Any] | str] = ()) -> Planner:
        """For a `plan` statement, from the facts as they stand. Each of `starts` is one way they may differ."""
        from educe.planning.planner import Planner

        cases = list(starts)
        # A fact that one start states is how it differs, so it does not hold in those that leave it out.
        absent = {
            entry.instance: entry._replace(parts=((YES, -1),))
            for case in cases
            for entry in self.kb.read_case(case)[0]
            if isinstance(entry, Given) and entry.parts == ((YES, 1),)
            if not (entry.attribute.valued or entry.attribute.asked or entry.attribute.derived)
        }
        models = []
        for case in cases:
            twin = self.copy()
            for given in absent.values():
                twin.perceive(given)
            twin.give(case)
            models.append(twin.memory)
        return Planner(models or [self.memory], name)

    def plan(
        self,
        name: str | None = None,
        search: str = "astar",
        starts: Iterable[Mapping[Any, Any] | str] = (),
        **settings: Any,
    ) -> Plan:
        """Find moves that reach a goal. The session stays as it is."""
        return self.planner(name, starts).search(search, **settings)

    def prove(
        self, text: str, method: str = "auto", seconds: float = 10.0, answers: int | None = None
    ) -> Proof:
        """Prove or refute a formula. The answers count as premises."""
        from educe.reasoners.logic import prove

        return prove(text, self, method, seconds, answers)

    def _repr_html_(self) -> str:
        return self.result()._repr_html_()

    def result(self, chain: str = "forward") -> Result:
        """The goals as they stand. Later changes to the session leave it as it is."""
        return self._result(self.memory.branch(self.kb.evaluation_plan(chain, self.goals)))

    def conclude(self, chain: str = "forward") -> Result:
        """Fire the action rules and work out the goals, for a session that is not used again."""
        self.fire()
        plan = self.kb.evaluation_plan(chain, self.goals)
        return self._result(
            self.memory if plan is self.memory.plan else self.memory.branch(plan, False)
        ).worked_out()

    def _result(self, memory: WorkingMemory) -> Result:
        if not self._agenda:
            return Result(self.kb, memory, self.goals)
        return Result(
            self.kb, memory, self.goals, list(self.output), self._agenda.fired, list(self._agenda.log)
        )
