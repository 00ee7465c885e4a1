"""What a search found, for people and for programs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from educe.messages import Message, Words
from educe.messages import planning as m
from educe.phrases import aligned
from educe.planning.frontier import Phase
from educe.planning.problem import Cost, Edge
from educe.types.values import from_float, show, spell, to_json, to_python


class PlanStep(NamedTuple):
    move: str
    bindings: dict[str, Any]
    """By the variable's name, without its `?`."""
    cost: Cost
    printed: Sequence[str]
    """What the move prints when it is carried out."""
    text: str

    @staticmethod
    def along(edge: Edge) -> PlanStep:
        pairs = ", ".join(f"{name} = {spell(value)}" for name, value in edge.bindings.items())
        bindings = {name[1:]: to_python(value) for name, value in edge.bindings.items()}
        text = f"{edge.move}: {pairs}" if pairs else edge.move
        return PlanStep(edge.move, bindings, to_python(edge.cost), edge.printed, text)

    def __str__(self) -> str:
        return self.text

    def to_dict(self) -> dict[str, Any]:
        bindings = {name: to_json(value) for name, value in self.bindings.items()}
        found = {"move": self.move, "bindings": bindings, "cost": to_json(self.cost)}
        return found | ({"printed": list(self.printed)} if self.printed else {})


@dataclass
class Branch:
    condition: str | None
    """On what the agent perceives. None is `else`."""
    plan: Contingency


@dataclass
class Contingency:
    """A plan with branches: some moves, and then the first branch whose condition holds, if any does."""

    moves: list[PlanStep]
    branches: list[Branch]

    @property
    def is_empty(self) -> bool:
        return not self.moves and not self.branches

    def __str__(self) -> str:
        def shown(plan: Contingency) -> str:
            return str(plan)[1:-1] if len(plan.moves) == 1 and not plan.branches else str(plan)

        arms = (
            f"if {x.condition} then {shown(x.plan)}" if x.condition else shown(x.plan) for x in self.branches
        )
        steps = [
            f"{x.move}({x.text.removeprefix(f'{x.move}: ')})" if x.bindings else x.move for x in self.moves
        ]
        return f"[{', '.join(filter(None, [*steps, ' else '.join(arms)]))}]"

    def to_dict(self) -> dict[str, Any]:
        branches = [{"if": branch.condition, **branch.plan.to_dict()} for branch in self.branches]
        return {"moves": [step.to_dict() for step in self.moves], "branches": branches}


class FrontierEntry(NamedTuple):
    """A node of the frontier, as a trace shows it."""

    state: str
    g: Cost
    h: Cost
    f: Cost


class TraceFrame(NamedTuple):
    """The frontier at one step."""

    first: list[FrontierEntry]
    """In order, so the first is the one that is taken."""
    size: int
    phase: Phase

    def _heading(self, number: int) -> Message:
        depth_limit, direction, temperature = self.phase
        if depth_limit is not None:
            return m.TRACE_STEP_WITHIN(number=number, depth=depth_limit)
        if direction:
            return (m.TRACE_STEP_FORWARD if direction == "forward" else m.TRACE_STEP_BACKWARD)(number=number)
        if temperature is not None:
            return m.TRACE_STEP_AT(number=number, temperature=show(from_float(float(f"{temperature:.4g}"))))
        return m.TRACE_STEP(number=number)

    def lines(self, number: int) -> list[str]:
        rows = [[f"g={show(e.g)}", f"h={show(e.h)}", f"f={show(e.f)}", e.state] for e in self.first]
        lines = [f"  {' ' if i else '→'} {line}" for i, line in enumerate(aligned(rows))]
        more = [f"    {m.MORE_NODES(more=self.size - len(rows))}"] if self.size > len(rows) else []
        return [str(self._heading(number)), *lines, *more]

    def to_dict(self) -> dict[str, Any]:
        entries = [{name: to_json(value) for name, value in e._asdict().items()} for e in self.first]
        phase = {name: value for name, value in self.phase._asdict().items() if value is not None}
        return {"frontier": entries, "size": self.size, **phase}


class Overshoot(NamedTuple):
    """A state whose estimate is more than a known way from there to a goal costs."""

    state: str
    estimate: Cost
    cost: Cost

    @property
    def words(self) -> Message:
        return m.OVERSHOOT(estimate=show(self.estimate), state=self.state, cost=show(self.cost))

    def __str__(self) -> str:
        return str(self.words)


@dataclass(repr=False)
class Plan:
    """The result of a search. `reason` and `notes` are the English of `reason_words` and `note_words`."""

    name: str
    search: str
    status: str
    """`found`; `none` if there is no plan; `gave_up` if that is not settled."""
    moves: list[PlanStep] = field(default_factory=list)
    cost: Cost | None = None
    """Of all the moves, if a plan was found."""
    end: str | None = None
    """The state that the moves lead to, in words."""
    contingency: Contingency | None = None
    """From `andor`. Then `moves` are those before the first branch, and `cost` is that of the worst case."""
    expanded: int = 0
    largest_frontier: int = 0
    seconds: float = 0
    reason_words: Words | None = None
    """Why there is no plan to show."""
    overshoot: Overshoot | None = None
    note_words: list[Message] = field(default_factory=list)
    trace: list[TraceFrame] | None = None

    @property
    def found(self) -> bool:
        return self.status == "found"

    @property
    def reason(self) -> str | None:
        return None if self.reason_words is None else str(self.reason_words)

    @property
    def notes(self) -> list[str]:
        return list(map(str, self.note_words))

    def to_dict(self) -> dict[str, Any]:
        found = {
            "status": self.status,
            "cost": to_json(self.cost),
            "moves": [step.to_dict() for step in self.moves],
            "expanded": self.expanded,
            "largest_frontier": self.largest_frontier,
            "end": self.end,
            "plan": self.name,
            "search": self.search,
            "seconds": round(self.seconds, 3),
            "reason": self.reason,
            "overshoot": self.overshoot and {k: to_json(v) for k, v in self.overshoot._asdict().items()},
            "notes": self.notes,
        }
        if self.contingency:
            found["branches"] = self.contingency.to_dict()["branches"]
        return found | ({} if self.trace is None else {"trace": [frame.to_dict() for frame in self.trace]})

    def __str__(self) -> str:
        lines: list[Words]
        if self.contingency and not self.contingency.is_empty:
            lines = [str(self.contingency), m.WORST_CASE(cost=show(self.cost))]
        elif self.found:
            rows = [
                [f"{number}.", step.text, str(m.COST(cost=show(step.cost))), "; ".join(step.printed)]
                for number, step in enumerate(self.moves, 1)
            ]
            total = m.FOUND(count=len(rows), cost=show(self.cost), end=self.end)
            lines = [*aligned(rows, right={0}), total if rows else m.ALREADY_THERE()]
        else:
            lines = [(m.NOT_FOUND if self.status == "none" else m.GAVE_UP)(cause=self.reason_words)]
        lines.append(m.WORK(search=self.search, count=self.expanded, frontier=self.largest_frontier))
        return "\n".join(map(str, [*lines, *(m.NOTE(note=note) for note in self.note_words)]))

    __repr__ = __str__


class Comparison(dict[str, Plan]):
    """By method. One that cannot work on the problem has the status `not_applicable`."""

    def to_dict(self) -> dict[str, Any]:
        return {"searches": {method: plan.to_dict() for method, plan in self.items()}}

    def __str__(self) -> str:
        rows = [["search", "result", "cost", "moves", "expanded", "frontier", "seconds"]]
        notes: dict[str, list[str]] = {}
        for method, plan in self.items():
            found = [show(plan.cost), f"{len(plan.moves):,}"] if plan.found else ["", ""]
            work = [f"{plan.expanded:,}", f"{plan.largest_frontier:,}", f"{plan.seconds:.2f}"]
            result = "no plan" if plan.status == "none" else plan.status.replace("_", " ")
            rows.append([method, result, *found, *([""] * 3 if plan.status == "not_applicable" else work)])
            for note in filter(None, [plan.reason, *plan.notes]):
                notes.setdefault(note, []).append(method)
        remarks = [f"{', '.join(methods)}: {note}" for note, methods in notes.items()]
        return "\n".join([*aligned(rows, right={2, 3, 4, 5, 6}), *remarks])

    __repr__ = __str__
