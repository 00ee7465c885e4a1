"""What holds in a consultation at one moment: a working memory, its agenda, and the answers that stand."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime
from functools import partial
from typing import Any, NamedTuple

from educe.engine.codegen.runtime import Context
from educe.engine.interview.interviewer import Interviewer
from educe.engine.memory import WorkingMemory
from educe.engine.plan import EvaluationPlan
from educe.engine.production.agenda import Agenda
from educe.engine.production.matches import Identity, Match, identity_of
from educe.engine.production.ports import AnswerPort, Port
from educe.engine.production.sites import ADD
from educe.errors import AnswerError, Error
from educe.ir.attributes import Attribute, Kind
from educe.messages import answers as m
from educe.session.inputs.answers import NO_ANSWER, Given, Instance
from educe.session.inputs.rows import Rows
from educe.session.rulebase import Rulebase
from educe.types.values import NOTHING, UNKNOWN, Row

Writer = tuple[Rows, Port | AnswerPort, bool]
"""What reads the host's facts of a name, what states them, and whether a requirement rests on them."""


class Checkpoint(NamedTuple):
    """All that a state holds, apart from what can be derived again."""

    memory: WorkingMemory
    asked: dict[Instance, Given]
    waiting: list[Identity]
    output: list[str]
    fired: int
    stopped: bool
    log: list[tuple[int, int, Match]]
    spent: set[Identity] | None = None
    """The matches that have fired and still hold, where the rules or facts are about to differ."""

    def find_spent(self) -> list[Identity]:
        """A new agenda has every match that holds, so those beyond the waiting ones have fired."""
        holding, waiting = map(identity_of, Agenda(self.memory.branch()).waiting()), set(self.waiting)
        return [identity for identity in holding if identity not in waiting]


class Output:
    """The lines that rules have printed, and the host's callback for each."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.on_print: Callable[[str], None] | None = None

    def say(self, line: str) -> None:
        self.lines.append(line)
        if self.on_print:
            self.on_print(line)

    def take_over(self, earlier: Output, on_print: Callable[[str], None] | None) -> None:
        """After a run was made again in silence: show its lines from where they first differ."""
        self.on_print = on_print
        pairs = enumerate(zip(earlier.lines, self.lines, strict=False))
        first = next((number for number, (one, other) in pairs if one != other), len(earlier.lines))
        if on_print:
            for line in self.lines[first:]:
                on_print(line)


def _forget(asked: dict[Instance, Given], attribute: Attribute, pattern: Row) -> None:
    for held, key in list(asked):
        if held is attribute and all(
            want is UNKNOWN or want == value for want, value in zip(pattern, key, strict=True)
        ):
            del asked[held, key]


def frozen(memory: WorkingMemory, plan: EvaluationPlan | None = None) -> WorkingMemory:
    """A branch with a clock of its own, which stays when that of the consultation moves."""
    twin, context = memory.branch(plan), memory.context
    twin.context = Context(context.functions, context.date)
    twin.context.time = context.time
    return twin


class State:
    """It keeps no history: a replay makes a new state, and a replay that fails puts the old one back.

    Queries may chain backward in a second memory, which is valid only until something changes. So every change
    begins with `changing`, or goes through `writers`, `adders` or `ready`, which making that memory empties.
    """

    def __init__(self, rulebase: Rulebase, memory: WorkingMemory, asked: dict[Instance, Given]) -> None:
        self.rulebase = rulebase
        self.memory = memory
        self.asked = asked
        """The answers that stand, oldest first."""
        self.output = Output()
        self.opened: Agenda | None = None
        """The agenda, if anything has needed it."""
        self.ready: Agenda | None = None
        self.writers: dict[str, Writer] = {}
        self.adders: dict[str, Callable[[tuple[Any, ...]], bool | None]] = {}
        """For some of the writers: what adds a row of known values in one step."""
        self.interviewer: Interviewer | None = None
        self._backward: WorkingMemory | None = None
        self._profiled = False

    def __del__(self) -> None:
        if self.opened:
            self.opened.close()

    @classmethod
    def restored(cls, rulebase: Rulebase, checkpoint: Checkpoint, context: Context) -> State:
        state = cls(rulebase, checkpoint.memory.branch(), dict(checkpoint.asked))
        state.memory.context = context
        state.output.lines += checkpoint.output
        state._open_agenda(carried=checkpoint)
        return state

    def checkpoint(self, detached: bool = True) -> Checkpoint:
        """Unless `detached`, it lasts only until the state changes."""
        agenda = self.agenda
        waiting = [identity_of(match) for match in agenda.waiting()]
        memory, output = frozen(self.memory) if detached else self.memory, list(self.output.lines)
        return Checkpoint(
            memory, dict(self.asked), waiting, output, agenda.fired, agenda.stopped, list(agenda.log)
        )

    # The agenda

    @property
    def agenda(self) -> Agenda:
        return self.opened or self._open_agenda()

    @property
    def running(self) -> bool:
        """Whether rules are firing, so that whoever calls now is a host function."""
        return self.opened is not None and self.opened.running

    def _open_agenda(self, graded: Iterable[Attribute] = (), carried: Checkpoint | None = None) -> Agenda:
        earlier = self.opened
        agenda = self.opened = Agenda(self.memory, set(graded))
        if earlier and self._profiled:
            agenda.start_profile(earlier.profile())
        agenda.say, agenda.on_forget = self.output.say, partial(_forget, self.asked)
        agenda.output = self.output.lines
        self.ready, self.writers, self.adders = None, {}, {}
        if carried:
            agenda.take_over(carried.waiting, carried.spent)
            agenda.stopped = carried.stopped
            agenda.firings.carry_over(carried.fired, carried.log)
        return agenda

    def start_profile(self) -> None:
        """Measure the action rules from now on. `agenda.profile()` gives the figures."""
        self._profiled = True
        self.agenda.start_profile()

    def _admit_uncertainty(self, attribute: Attribute) -> None:
        """Action rules that read a name must be matched another way once it is no plain set."""
        agenda = self.agenda
        if attribute not in agenda.graded and not attribute.derived and not attribute.asked:
            if agenda.running:
                raise Error(
                    f"a host function cannot add the first unknown value to {attribute.name}",
                    help="add it after the run",
                    code="change-while-running",
                )
            deferred = agenda.deferred
            carried = self.checkpoint(detached=False)
            self.memory = self.memory.branch()
            self._open_agenda({*agenda.graded, attribute}, carried).deferred = deferred
            agenda.close()

    def use(self, context: Context) -> None:
        self.memory.context = context

    # Reading

    def memory_for(self, reads: Sequence[Attribute], chain: str | None = None) -> WorkingMemory:
        """One that chains backward, unless forward chaining has already built the tables."""
        rulebase, memory = self.rulebase, self.memory
        if chain is None:
            strata = (memory.plan.stratum_of.get(attribute.slot) for attribute in reads)
            built = all(stratum is None or stratum in memory.pending for stratum in strata)
            chain = "forward" if built or not rulebase.has_tables else "backward"
        plan = rulebase.evaluation_plan(chain)
        if plan is rulebase.forward:
            return memory
        backward = self._backward or memory.branch(plan, detached=False)
        if not self.running:  # or else the next firing would outdate it
            self._backward, self.ready, self.writers, self.adders = backward, None, {}, {}
        return backward

    # Changing

    def changing(self) -> None:
        self._backward = None

    def ready_agenda(self) -> Agenda:
        """The agenda, for firing rules."""
        self.changing()
        self.ready = self.agenda
        return self.ready

    def writer(self, name: str) -> Writer:
        attribute = self.rulebase.attribute(name)
        if attribute.provider or attribute.score:
            raise AnswerError(m.WORKED_OUT(name=attribute.name), help=m.OVERRULE_IT())
        port = self.ready_agenda().port(attribute)
        required = attribute in self.rulebase.read_by_requirements()
        rows = self.rulebase.rows(attribute)
        if not required:
            self.adders[name] = rows.passing_on(port.update(ADD))
        found = self.writers[name] = rows, port, required
        return found

    def add_rows(self, attribute: Attribute, rows: list[Row], gaps: bool, once: bool = False) -> int:
        """Each row counts, even an equal one. With `once`, a row that is there already is left as it is."""
        if gaps:
            self.agenda.admit_gaps(attribute)
        port = self.ready_agenda().port(attribute)
        return sum(port.add(row) for row in rows) if once else port.add_all(rows)

    def remove_rows(self, attribute: Attribute, positions: tuple[int, ...], key: Row) -> bool:
        """Every row with `key` at these positions."""
        port = self.ready_agenda().port(attribute)
        whole = len(key) == attribute.arity + attribute.valued
        return port.remove(key) if whole else port.remove_matching(positions, key)

    def enter(self, given: Given) -> None:
        """Make an answer stand."""
        attribute, key, parts = given
        program = self.rulebase.program
        self.changing()
        self.asked.pop((attribute, key), None)
        self.asked[attribute, key] = given
        scalar = attribute in self.memory.plan.scalars
        stated = not (attribute.asked or attribute.rules or attribute.provider or scalar)
        if (
            stated
            and program.action_rules
            and all(abs(cf) == 1 and value is not UNKNOWN for value, cf in parts)
        ):
            self._enter_as_facts(given)
            return
        if stated and (self.opened or program.action_rules):
            self._admit_uncertainty(attribute)
        silent = parts == NO_ANSWER and attribute.derived
        self.memory.answer(attribute, key, None if silent else self.memory.plan.answered(attribute, parts))
        if self.opened:
            self.opened.catch_up()

    def _enter_as_facts(self, given: Given) -> None:
        """So that actions can change it again."""
        attribute, key, parts = given
        port, emptied = self.agenda.port(attribute), parts[0][0] is NOTHING
        if emptied or attribute.kind is Kind.MULTI:
            port.remove_matching(tuple(range(attribute.arity)), key)
        for (value, cf), count in () if emptied else Counter(parts).items():
            port.state(attribute.row(key, value), cf, False)
            if count > 1:
                port.add_all([attribute.row(key, value)] * (count - 1))

    def withdraw(self, given: Given) -> None:
        """Take an answer back in place. The facts of the file that it had replaced hold again."""
        attribute, memory = given.attribute, self.memory
        self.changing()
        del self.asked[given.instance]
        memory.answer(attribute, given.key, None)
        if not (attribute.derived or attribute.asked) and attribute.slot in memory.stated:
            original = memory.plan.initial.stated[attribute.slot]
            rows = original.lookup(tuple(range(attribute.arity)), given.key)
            self.add_rows(attribute, [row for row in rows for _ in range(original.copies.get(row, 1))], False)
        if self.opened:
            self.opened.catch_up()

    def set_today(self, today: date) -> None:
        """A match that the new date makes true joins the agenda. One that has fired does not fire again."""
        self.changing()
        self.memory.set_today(today)
        if self.opened:
            self.opened.catch_up()

    def set_time(self, time: datetime | None) -> None:
        """The same for `now()`. With None it is read anew."""
        self.changing()
        self.memory.forget_time()
        self.memory.context.time = time
        if self.opened:
            self.opened.catch_up()
