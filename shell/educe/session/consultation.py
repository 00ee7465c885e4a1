"""One case over a rulebase: its state, and the journal by which its answers are revised."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime
from typing import TYPE_CHECKING, Any

from educe.engine.codegen.runtime import Context
from educe.engine.memory import WorkingMemory
from educe.engine.production.agenda import Agenda
from educe.engine.questions.needs import Need
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.messages import Message
from educe.session import interview, queries
from educe.session import journal as j
from educe.session.calls import CallLog, LoggingContext
from educe.session.editor import Editor
from educe.session.firings import Firing, firing_of
from educe.session.inputs.answers import Given, Instance
from educe.session.inputs.cases import Case, Entries
from educe.session.journal import Journal
from educe.session.justify import justify
from educe.session.members import Change
from educe.session.naming import spelt_out
from educe.session.replay import occasion_of, replay
from educe.session.result import Result
from educe.session.rulebase import Rulebase
from educe.session.state import State, frozen
from educe.types.values import UNKNOWN, Row, Structure, spell

if TYPE_CHECKING:
    from educe.explain.tree import Justification
    from educe.session.question import Question


class Consultation:
    """It takes an answer for any name. `today` pins the date. In a `rehearsal` no `call` reaches the host."""

    def __init__(
        self,
        rulebase: Rulebase,
        goals: Sequence[p.Goal] | None = None,
        today: date | None = None,
        rehearsal: bool = False,
    ) -> None:
        self.rulebase = rulebase
        self.goals = rulebase.program.goals if goals is None else goals
        self.pinned = today is not None
        context = Context(rulebase.functions, today)
        self.state = State(rulebase, WorkingMemory(rulebase.forward, context, rulebase.limits), {})
        self.journal: Journal | None = None
        """Kept only with action rules, from the first question or answer on."""
        self.calls = CallLog(rehearsal)
        self.dropped: Sequence[Message] = ()
        """After `resume` or a reload: what no longer fitted the knowledge base."""
        self.changed: Sequence[Message] = ()
        """After `resume` under other rules: the outcomes that differ from those that were saved."""
        self.retired: dict[Instance, int] = {}
        """For each list, the highest number of a member that was removed."""
        self.broken = ""
        """The message of the requirement for which `submit` last took answers back."""
        self._follows_clock = not self.pinned
        """Off while the date is pinned, and during a replay, which takes its dates from the journal."""
        if rehearsal:
            self.state.use(LoggingContext(context, self))

    @property
    def memory(self) -> WorkingMemory:
        return self.state.memory

    @property
    def agenda(self) -> Agenda:
        return self.state.agenda

    @property
    def asked(self) -> dict[Instance, Given]:
        return self.state.asked

    @property
    def answers(self) -> list[Given]:
        """Those that stand, oldest first."""
        return list(self.state.asked.values())

    @property
    def output(self) -> list[str]:
        return self.state.output.lines

    @property
    def on_print(self) -> Callable[[str], None] | None:
        return self.state.output.on_print

    @on_print.setter
    def on_print(self, on_print: Callable[[str], None] | None) -> None:
        self.state.output.on_print = on_print

    # Copies

    def copy(self, rehearsal: bool = False) -> Consultation:
        """An independent consultation in the same state."""
        twin = self._blank(rehearsal)
        if self.rulebase.program.action_rules:
            twin.state = State.restored(self.rulebase, self.state.checkpoint(False), twin.memory.context)
            twin.journal = self.journal and self.journal.copy()
        else:
            context, twin.state = (
                twin.memory.context,
                State(self.rulebase, self.memory.branch(), dict(self.asked)),
            )
            twin.state.use(context)
        return twin

    def rehearse(self, answers: Sequence[Given]) -> Consultation:
        """A copy with these answers too, which makes no real call and stays on one day."""
        journal, revised = self.journal.revised(self.asked, answers) if self.journal else (None, set())
        if journal and revised:  # the replay makes a new state, so this one need not be copied
            twin = self._blank(True)
            twin.replay(journal)
        else:
            twin = self.copy(rehearsal=True)
        twin._follows_clock = False
        for given in answers:
            if given.instance not in revised:
                twin.accept(given)
        return twin

    def _blank(self, rehearsal: bool) -> Consultation:
        self.follow_clock()
        twin = Consultation(self.rulebase, self.goals, self.today)
        twin.pinned, twin._follows_clock, twin.calls = self.pinned, self._follows_clock, self.calls.copy()
        twin.calls.rehearsing |= rehearsal
        twin.memory.context.time = self.memory.context.time
        twin.retired = dict(self.retired)
        if self.journal or twin.calls.rehearsing:
            twin.state.use(LoggingContext(twin.memory.context, twin))
        return twin

    # The date

    @property
    def today(self) -> date | None:
        """The date, once it is pinned or a rule has read it."""
        return self.state.memory.context.date

    def follow_clock(self) -> None:
        """Called before a run, a question or a reading, and never during one, so that each sees one day."""
        context = self.state.memory.context
        if context.date and self._follows_clock and not self.state.running:
            time = context.time
            now = datetime.now().replace(microsecond=0) if time else None
            today = now.date() if now else date.today()
            if today != context.date:
                self.redo(j.NewDay(context.date, today))
            if time and now and now != time:
                self.redo(j.NewTime(time, now))

    def pin(self, today: date) -> None:
        """What action rules have done since the first question is done again on that date."""
        moved = today != self.today or bool(self.journal and self.journal.first_day())
        if moved and self.journal and not self.state.running:
            self.replay(
                self.journal.edited(lambda event: None if isinstance(event, j.NewDay | j.NewTime) else event),
                today=today,
            )
        elif moved:
            self.state.set_today(today)
            self.state.set_time(None)
        self.pinned, self._follows_clock = True, False

    def unpin(self) -> None:
        self.pinned, self._follows_clock = False, True

    # Facts

    def add(self, name: str, values: tuple[Any, ...], fields: dict[str, Any]) -> bool | str:
        """State one fact, unless it is there, and give whether it is new. To a list, add a member and name it."""
        writer = self.state.writers.get(name)
        if writer is None and self.rulebase.names_list(name):
            return spell(
                self.add_member(name, values[0] if len(values) == 1 and not fields else values or fields)
            )
        rows, port = writer or self.state.writer(name)
        row = rows.named(values, fields) if fields else rows.row(values)
        if self.journal or row is not values and UNKNOWN in row:
            return bool(self.add_rows(port.attribute, [row], UNKNOWN in row, once=True))
        return port.add(row)

    def add_all(self, name: str, rows: Iterable[Any]) -> int:
        if self.rulebase.names_list(name):
            return len(self.add_members(name, rows))
        reader, port = self.state.writer(name)
        return self.add_rows(port.attribute, *reader.many(rows))

    def add_rows(self, attribute: Attribute, rows: list[Row], gaps: bool, once: bool = False) -> int:
        """Each row counts, even an equal one. With `once`, a row that is there already is left as it is."""
        self._note(j.Added(attribute, rows, gaps, once))
        return self.state.add_rows(attribute, rows, gaps, once)

    def remove(self, name: str, values: tuple[Any, ...], fields: dict[str, Any]) -> bool:
        writer = self.state.writers.get(name)
        if writer is None and self.rulebase.names_list(name):
            return self.remove_member(name, *values, **fields)
        rows, port = writer or self.state.writer(name)
        if fields:
            given = {i: rows.cell(i, raw) for i, raw in sorted(rows.cells(values, fields).items())}
            return self.remove_rows(port.attribute, tuple(given), tuple(given.values()))
        row = rows.row(values)
        if self.journal:
            return self.remove_rows(port.attribute, tuple(range(len(row))), row)
        return port.remove(row)

    def remove_rows(self, attribute: Attribute, positions: tuple[int, ...], key: Row) -> bool:
        """Every row with `key` at these positions."""
        self._note(j.Removed(attribute, positions, key))
        return self.state.remove_rows(attribute, positions, key)

    # Action rules

    def run(self, most: int | None = None) -> int:
        """Fire action rules without asking, and chain forward. Gives the number fired."""
        state = self.state
        if self.journal or state.memory.state[-1].date:  # `memory.context`, without the cost of a call
            self._before_run(most)
        fired = (state.ready or state.ready_agenda()).run(most)
        if state.memory.plan.eager:
            state.memory.chain_forward()
        return fired

    def fire(self) -> None:
        """Fire action rules without asking, and leave the rest to be worked out when it is read."""
        if self.rulebase.program.action_rules:
            self._before_run(None)
            self.state.ready_agenda().run()

    def _before_run(self, most: int | None) -> None:
        self.follow_clock()
        if self.journal:
            self.journal.commit_kept()
            self._note(j.Ran(most))

    def step(self) -> Firing | None:
        """Fire the first match on the agenda."""
        return firing_of(self.agenda.log[-1][2]) if self.run(1) else None

    def waiting(self, most: int | None = None) -> list[Firing]:
        self.follow_clock()
        return [firing_of(match) for match in self.agenda.waiting(most)]

    @property
    def firings(self) -> list[Firing]:
        return [firing_of(match) for _, _, match in self.agenda.log]

    # Questions and answers

    def next_question(self) -> Question | None:
        from educe.session.question import Question

        need = self.advance()
        return need and Question(self.memory, need, self.asked.get((need.attribute, need.key)))

    def advance(self) -> Need | None:
        """Fire action rules until an answer is needed, and give that need."""
        self.follow_clock()
        if not self.rulebase.program.action_rules:
            return interview.for_goals(self.memory, self.goals, self.asked)
        journal = self._begin()
        if journal.kept:
            return self.replay(Journal(journal.origin, [*journal.events, j.Advanced()], journal.kept))
        if not journal.events or type(journal.events[-1]) is not j.Advanced:
            journal.events.append(j.Advanced())
        need = interview.for_agenda(self.state.ready_agenda(), self.asked)
        need = need or interview.for_goals(self.memory, self.goals, self.asked)
        journal.question = need and ((need.attribute, need.key), occasion_of(need, self.state, self.calls))
        return need

    def read_answer(self, name: str | tuple[Any, ...], answer: Any) -> Entries:
        """Text is read as a person types it, and anything else as in a case."""
        return Editor(self).read_answer(name, answer)

    def answer(self, name: str | tuple[Any, ...], answer: Any) -> list[Given]:
        return self.submit(self.read_answer(name, answer))

    def submit(self, answer: Entries) -> list[Given]:
        """One answer. Gives the later answers that it took back, since with them it would break a requirement."""
        return Editor(self).submit(answer)

    def give(self, case: Case | Entries, append: bool = False) -> None:
        """Several answers and facts at once. With `append`, members are added to the lists, and replace none."""
        Editor(self).give(case if isinstance(case, Entries) else self.rulebase.read_case(case), append)

    def add_members(self, name: str, objects: Iterable[Any]) -> list[Structure]:
        """To the list `child`, or `job(adult(1))`."""
        return Editor(self).add_members(name, objects)

    def add_member(self, name: str, fields: Any) -> Structure:
        return self.add_members(name, [fields])[0]

    def remove_member(self, name: str, /, *which: Any, **fields: Any) -> bool:
        """A member by its name; or, of a list, by its number or its fields. Gives whether there was one."""
        return Editor(self).remove_member(name, which, fields)

    def apply(self, change: Change, today: date | None = None) -> None:
        """Unchecked. The entries are one change to the agenda, and those that revise an answer share one replay."""
        entries = change.entries
        if change.withdrawn:
            self._withdraw(change.withdrawn)
        if today:
            self.pin(today)
        revised = self._revise([entry for entry in entries if isinstance(entry, Given)])
        new = [entry for entry in entries if not (isinstance(entry, Given) and entry.instance in revised)]
        grouped = len(new) > 1 and not self.state.running
        if grouped:
            if self.rulebase.program.action_rules and any(isinstance(entry, Given) for entry in new):
                self._begin()
            self.redo(j.Grouped(True))
        for entry in new:
            if isinstance(entry, Given):
                self.accept(entry)
            else:
                self.add_rows(*entry)
        if grouped:
            self.redo(j.Grouped(False))

    def accept(self, given: Given, prompted: bool = True) -> None:
        """An answer. If it is not `prompted`, it is no reply to the question that was asked last."""
        if self._revise([given]):
            return
        if self.rulebase.program.action_rules:
            journal = self.journal if self.state.running else self._begin()
            question = journal.question if journal and prompted else None
            self._note(j.Answered(given, question[1] if question and question[0] == given.instance else None))
        self.state.enter(given)

    def perceive(self, given: Given) -> None:
        """A new reading of an input. Unlike a changed answer, it leaves what earlier ones caused."""
        self._note(j.Perceived(given))
        self.state.enter(given)

    # Revising

    def retract(self, name: str) -> bool:
        given = self.asked.get(self.rulebase.instance(name))
        if given:
            self._withdraw(Editor(self).lists.with_members(given))
        return given is not None

    def back(self) -> str | None:
        events = self.journal.events if self.journal else ()
        noted = [event.given for event in events if type(event) is j.Answered]
        if not (noted or self.asked):
            return None
        given, change = Editor(self).lists.undoing(noted or self.answers, in_place=bool(noted))
        self.apply(change)
        return given.name

    def restart(self) -> None:
        if self.journal:
            self.replay(self.journal.edited(lambda e: None if isinstance(e, j.Answered | j.Advanced) else e))
            self.calls.forget_spare()  # a new case makes its own calls
        if self.asked:
            self._withdraw(self.answers)
        self.retired = {}

    def _revise(self, answers: list[Given]) -> set[Instance]:
        """Replay the journal if any of these changes an answer in it. Gives which did."""
        if not self.journal or self.state.running:
            return set()
        journal, revised = self.journal.revised(self.asked, answers)
        if revised:
            pairs = ((self.asked[new.instance], new) for new in answers if new.instance in revised)
            self.replay(journal, [old for old, new in pairs if old.parts != new.parts])
        return revised

    def _withdraw(self, answers: Sequence[Given]) -> None:
        going = {id(given): given for given in answers}
        if self.journal and going.keys() <= {id(event.given) for event in self.journal.answers()}:
            journal = self.journal.edited(
                lambda e: None if type(e) is j.Answered and id(e.given) in going else e
            )
            self.replay(journal, answers)
        else:  # an answer is older than the journal, which would bring it back
            self.journal = None
            for given in going.values():
                self.state.withdraw(given)

    # The journal

    def _begin(self) -> Journal:
        if self.journal is None:
            self.journal = Journal(self.state.checkpoint())
            self.calls.ledger.clear()
            self.state.use(LoggingContext(self.memory.context, self))
        return self.journal

    def _note(self, event: j.Event) -> None:
        if self.journal is None:
            return
        if self.state.running:  # it is a host function's doing
            if self.calls.effects is not None:
                self.calls.effects.append(event)
            return
        self.journal.events.append(event)
        if type(event) is j.Answered and event.occasion is not None:
            self.journal.question = None
        if len(self.journal.events) > j.MOST_EVENTS:
            self.journal = None

    def redo(self, event: j.Event) -> None:
        match event:
            case j.Answered(given):
                old = None if self.state.running else self.asked.get(given.instance)
                if not old or self.journal and not self.journal.standing(old):
                    self.accept(given, prompted=False)
            case j.Perceived(given):
                self.perceive(given)
            case j.Added(attribute, rows, gaps, once):
                self.add_rows(attribute, rows, gaps, once)
            case j.Removed(attribute, positions, key):
                self.remove_rows(attribute, positions, key)
            case j.Grouped(begin) if self.rulebase.program.action_rules:
                self._note(event)
                self.agenda.deferred = begin
                if not begin:
                    self.state.ready_agenda().catch_up()
            case j.NewTime(after=time):
                self.state.set_time(time)
                self._note(event)
            case j.NewDay(after=after):
                self.state.set_today(after)
                self._note(event)

    def replay(
        self, journal: Journal, revised: Iterable[Given] = (), today: date | None = None
    ) -> Need | None:
        """Start again from the origin. Only lines that are new are printed. If it fails, nothing changes."""
        state, present, calls, follows = self.state, self.journal, self.calls, self._follows_clock
        context = LoggingContext(state.memory.context, self)
        context.date = today or journal.first_day() or context.date
        context.time = None if today else journal.first_time() or context.time
        self.calls, self._follows_clock = calls.rewound(state.asked, revised), False
        try:
            self.state = State.restored(self.rulebase, journal.origin, context)
            need = replay(self, journal)
        except BaseException:
            calls.note_failed(self.calls)
            self.state, self.journal, self.calls = state, present, calls
            raise
        finally:
            self._follows_clock = follows
        if need is None or not (self.journal and self.journal.kept):
            self.calls.settle(self.asked, finished=need is None)
        self.state.output.take_over(state.output, state.output.on_print)
        return need

    # Reading

    def memory_for(self, reads: Sequence[Attribute], chain: str | None = None) -> WorkingMemory:
        """A memory in which to read these names. It is valid until the consultation changes."""
        self.follow_clock()
        return self.state.memory_for(reads, chain)

    def facts(self, name: str) -> list[tuple[Any, ...]]:
        self.follow_clock()
        return queries.facts(self.memory, self.rulebase.goal(name).attribute)

    def query(self, text: str, chain: str | None = None, **values: Any) -> queries.Answers:
        given = {f"?{name.casefold()}": value for name, value in values.items()}
        query = self.rulebase.query_of(text, *given)
        return queries.answer(self.memory_for(query.reads, chain), query, queries.given_values(given, query))

    def how(self, text: str | None = None, depth: int | None = None) -> Justification:
        rulebase = self.rulebase
        text = text and spelt_out(rulebase.program, text)
        memory = self.memory_for(rulebase.reads_of(text)) if text else self.memory_for((), "forward")
        return justify(
            rulebase, memory, text, self.goals, self.state.opened.log if self.state.opened else (), depth
        )

    def result(self, chain: str = "forward") -> Result:
        """The goals as they stand. Later changes leave it as it is."""
        self.follow_clock()
        return self._result(frozen(self.memory, self.rulebase.evaluation_plan(chain, self.goals)))

    def conclude(self, chain: str = "forward") -> Result:
        """Fire the action rules and work out the goals, for a consultation that is not used again."""
        self.follow_clock()
        self.fire()
        plan, memory = self.rulebase.evaluation_plan(chain, self.goals), self.memory
        return self._result(memory if plan is memory.plan else memory.branch(plan, False)).worked_out()

    def _result(self, memory: WorkingMemory) -> Result:
        if not (agenda := self.state.opened):
            return Result(self.rulebase, memory, self.goals)
        return Result(self.rulebase, memory, self.goals, list(self.output), agenda.fired, list(agenda.log))
