"""A loaded knowledge base: immutable, and shared between sessions and threads."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property, lru_cache
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from educe.engine.codegen.runtime import Context
from educe.engine.memory import WorkingMemory
from educe.engine.plan import EvaluationPlan, InitialFacts
from educe.errors import AnswerError, Error, LoadError, Source, Span
from educe.ir import program as p
from educe.ir.analysis.checks import check_goal
from educe.ir.attributes import Attribute, Fact
from educe.ir.loader import Loader, read_source, with_includes
from educe.ir.lowering.conclusions import lower_findings
from educe.ir.lowering.rules import lower_goal
from educe.ir.lowering.vocabulary import Vocabulary
from educe.limits import Limits
from educe.phrases import suggest
from educe.reasoners.plugins import Plugins
from educe.session.inputs.answers import group_findings
from educe.session.inputs.beliefs import Beliefs
from educe.session.inputs.cases import Entry, read_mapping, read_today
from educe.session.inputs.rows import Rows
from educe.session.locating import locate
from educe.session.queries import Query, lower_query
from educe.session.result import Result, can_conflict
from educe.session.session import Session
from educe.syntax import nodes as s
from educe.syntax.parser import (
    Parsed,
    parse_expression,
    parse_findings,
    parse_statements,
    source_of,
)
from educe.tables.access import Access
from educe.types.domains import Words
from educe.types.values import UNKNOWN, Row, fold

if TYPE_CHECKING:
    from educe.authoring.testing import TestResult
    from educe.check import Fault
    from educe.planning.plans import Plan
    from educe.reasoners.logic import Proof

Functions = Mapping[str, Callable[..., Any]]
Case = Mapping[Any, Any] | str
Allowed = Iterable[str | os.PathLike[str]]


class Confined(Plugins):
    """Every file that a statement names goes through `access`, the tables of relations included."""

    def __init__(self, access: Access, limits: Limits | None) -> None:
        super().__init__()
        self.access = access
        self.limits = limits or Limits()

    def finish(self, vocabulary: Vocabulary) -> None:
        program = vocabulary.program
        for order, statement in enumerate(program.statements):
            if type(statement) is s.Relation and statement.origin and not vocabulary.errors:
                with vocabulary.collecting():
                    attribute = program.names[statement.name.key]
                    attribute.facts += self.facts(attribute, order, program.words)
        super().finish(vocabulary)

    def facts(self, attribute: Attribute, order: int, words: Words) -> list[Fact]:
        from educe.tables.relations import read_facts

        return read_facts(attribute, order, self.access, words, self.limits.facts)

    def locate(self, location: str, span: Span) -> Path:
        return self.access.locate(location, span)


def load(
    path: str | os.PathLike[str],
    functions: Functions | None = None,
    limits: Limits | None = None,
    allow: Allowed = (),
) -> KnowledgeBase:
    """Load a file, or a bundled knowledge base by name. `functions` are those that its rules may call.

    It may read files under its own folder, and the files, folders and database URLs in `allow`.
    """
    found = locate(path)
    plugins = Confined(Access(found.parent, allow), limits)
    try:
        parsed = with_includes(read_source(found, plugins), Source(str(found), "", found), plugins)
    except Error as error:
        raise (error if isinstance(error, LoadError) else LoadError([error])) from None
    return KnowledgeBase(parsed, plugins, functions, limits, found)


def parse(
    text: str, functions: Functions | None = None, limits: Limits | None = None, allow: Allowed = ()
) -> KnowledgeBase:
    """Load a knowledge base from text. Files that it names are relative to the working folder."""
    plugins = Confined(Access(None, allow), limits)
    parsed = with_includes(parse_statements(source_of("<text>", text)), None, plugins)
    return KnowledgeBase(parsed, plugins, functions, limits)


class KnowledgeBase:
    def __init__(
        self,
        parsed: Parsed,
        plugins: Confined,
        functions: Functions | None,
        limits: Limits | None,
        path: Path | None = None,
    ) -> None:
        self.parsed = parsed
        self.path = path
        self.access = plugins.access
        self.limits = limits or Limits()
        self.functions = {fold(name): function for name, function in (functions or {}).items()}
        self._loader = Loader(parsed, plugins)
        self.program = program = self._loader.program
        self._initial = InitialFacts(program, self._loader.modes)
        self.forward = EvaluationPlan(self._initial)
        self.title = program.title
        self.inputs = [attribute for attribute in program.attributes if attribute.asked]
        self.scalars = {a.name: a for a in program.names.values() if a in self._initial.scalars}
        self.has_tables = any(a.arity and a.rules for a in program.attributes)
        timed = "recency" in program.strategy or any("recency" in a.strategy for a in program.attributes)
        self.quick = not (timed or program.action_rules)
        self._readers = {
            name: (a.slot, Beliefs(a, program)) for name, a in self.scalars.items() if not a.derived
        }
        self._rows: dict[Attribute, Rows] = {}
        self.query_of = lru_cache(maxsize=1024)(self._query_of)
        self.goal = lru_cache(maxsize=1024)(self._goal)
        self._network = lru_cache(maxsize=64)(lambda goals: EvaluationPlan(self._initial, True, goals))
        self._contested = lru_cache(maxsize=64)(self._find_contested)

    def open(self, path: str | os.PathLike[str]) -> KnowledgeBase:
        """Load a file with the same settings as this one."""
        return load(path, self.functions, self.limits, self.access.allow)

    def revised(
        self, statements: Iterable[s.Statement], text: str = "", name: str = "typed"
    ) -> KnowledgeBase:
        """A knowledge base of these statements of this one, and of those in `text`."""
        plugins = Confined(Access(self.access.folder, self.access.allow), self.limits)
        more = with_includes(parse_statements(source_of(name, text)), None, plugins)
        parsed = Parsed([*statements, *more.statements], self.parsed.words + more.words, more.errors)
        return KnowledgeBase(parsed, plugins, self.functions, self.limits, self.path)

    def __repr__(self) -> str:
        return f"<KnowledgeBase {self.title or self.path or 'from text'}>"

    # Names

    def attribute(self, name: str) -> Attribute:
        attribute = self.program.names.get(fold(name.strip("'")))
        if attribute is None:
            known = [attribute.name for attribute in self.program.names.values()]
            raise AnswerError(f"the knowledge base has nothing called `{name}`", help=suggest(name, known))
        return attribute

    def names_attribute(self, text: str) -> bool:
        """Whether the text is an attribute or an instance, and not some other condition or expression."""
        if fold(text) in self.program.names:
            return True
        node = parse_expression(text)
        return isinstance(node, s.Name | s.Call) and s.name_of(node).key in self.program.names

    def _goal(self, text: str, check: bool = True) -> p.Goal:
        with self._initial.lock:
            node: s.Expression
            if "(" not in text or fold(text) in self.program.names:
                name = self.attribute(text).name
                node = s.Name(name, fold(name), Span(Source("goal", text), 0, len(text)))
            else:
                node = parse_expression(text, "name")
            goal = lower_goal(self._loader.vocabulary, node)
            if check:
                check_goal(self._loader.modes, goal)
            return goal

    def instance(self, name: str | tuple[Any, ...]) -> tuple[Attribute, Row]:
        """`lights`, `noise(north)`, or `("noise", "north")`."""
        if isinstance(name, tuple):
            attribute, arguments = self.attribute(name[0]), name[1:]
            rows = self.rows(attribute)
            key: Row = (UNKNOWN,)
            if len(arguments) == attribute.arity:
                key = tuple(map(rows.cell, count(), arguments))
        else:
            attribute, key = self.goal(str(name), False)
        if UNKNOWN in key:
            raise AnswerError(
                f"`{name}` does not name one instance",
                help=f"write it like `{attribute.instance('abcdefghijkl'[: attribute.arity])}`",
            )
        return attribute, key

    def goals(self, names: Iterable[str] | str | None) -> Sequence[p.Goal]:
        if isinstance(names, Mapping):
            raise AnswerError("these are answers, where goals belong", help="pass them to `session.give`")
        if not names:
            return self.program.goals
        return tuple(map(self.goal, [names] if isinstance(names, str) else names))

    def _query_of(self, text: str, *given: str) -> Query:
        with self._initial.lock:
            return lower_query(self._loader, text, given)

    def reads_of(self, text: str) -> Sequence[Attribute]:
        return [self.goal(text, False).attribute] if self.names_attribute(text) else self.query_of(text).reads

    def rows(self, attribute: Attribute) -> Rows:
        if attribute not in self._rows:
            self._rows[attribute] = Rows(attribute, self.program.words)
        return self._rows[attribute]

    def evaluation_plan(self, chain: str, goals: Sequence[p.Goal] = ()) -> EvaluationPlan:
        if chain not in ("forward", "backward"):
            raise Error(f"`{chain}` is no way to chain", help="write forward or backward")
        if chain == "forward":
            return self.forward
        if goals is self.program.goals:
            return self._to_goals
        return self._network(frozenset(goal.attribute for goal in goals))

    @cached_property
    def _to_goals(self) -> EvaluationPlan:
        return EvaluationPlan(self._initial, True, [goal.attribute for goal in self.program.goals])

    def contested(self, goals: Sequence[p.Goal]) -> list[Attribute]:
        """The names under these goals that could be in conflict."""
        return self._contested(None if goals is self.program.goals else tuple(goals))

    def _find_contested(self, goals: Sequence[p.Goal] | None) -> list[Attribute]:
        read = [r.attribute for rule in self.program.action_rules for r in p.references(rule.condition)]
        cone = self.forward.cone([*read, *(goal.attribute for goal in goals or self.program.goals)])
        return [
            attribute
            for attribute in self.program.attributes
            if attribute in cone and can_conflict(attribute)
        ]

    # Cases

    def read_case(self, case: Case) -> tuple[list[Entry], date | None]:
        """Answers and lists of facts, and the date if the case pins it."""
        if not isinstance(case, str):
            return read_mapping(self, case)
        if not case.strip():
            return [], None
        with self._initial.lock:
            findings, today = lower_findings(self._loader.vocabulary, parse_findings(case))
        return list(group_findings(findings)), today

    def session(self, goals: Iterable[str] | str | None = None, today: date | str | None = None) -> Session:
        return Session(self, self.goals(goals), read_today(today))

    def run(
        self,
        case: Case | None = None,
        chain: str = "forward",
        goals: Iterable[str] | str | None = None,
        today: date | str | None = None,
    ) -> Result:
        """One case, without questions. What is left out stays unknown."""
        sought = self.goals(goals) if goals else self.program.goals
        plan = self.forward if chain == "forward" else self.evaluation_plan(chain, sought)
        memory = WorkingMemory(
            plan,
            Context(self.functions, self.program.words, read_today(today) if today else None),
            self.limits,
        )
        if self.quick and self._enter(memory.state, case or {}):
            return Result(self, memory, sought).worked_out()
        session = Session(self, sought, memory.state[-1].date)
        session.give(case or {})
        return session.conclude(chain)

    def _enter(self, state: list[Any], case: Any) -> bool:
        """The short way for the common case, where every answer is to a plain input."""
        readers = self._readers
        try:
            for name, raw in case.items():
                slot, beliefs = readers[name]
                try:
                    state[slot] = beliefs[raw]
                except TypeError:  # a list cannot be remembered
                    state[slot] = beliefs.read(raw)
        except (KeyError, AttributeError):
            return False
        return True

    def batch(
        self,
        rows: Any,
        goals: Iterable[str] | str | None = None,
        *,
        columns: Mapping[str, str] | None = None,
        why: bool = False,
        today: date | str | None = None,
        jobs: int = 1,
        scheduler: str | None = None,
        **options: Any,
    ) -> Any:
        """One case a row, with the columns of `educe batch` added. `columns` maps columns to inputs.

        A pandas or polars frame gives a new frame. An iterable of mappings gives an iterator of dictionaries,
        and so does the path of a table, which takes the reader's `options`.
        """
        from educe.batch.sources import Batch

        sought = [goals] if isinstance(goals, str) else list(goals or ())
        return Batch(self, sought, why, read_today(today), columns, jobs, scheduler).over(rows, options)

    def plan(
        self, name: str | None = None, search: str = "astar", case: Case | None = None, **settings: Any
    ) -> Plan:
        """Find moves that reach a goal, from the facts that the case and the action rules leave."""
        session = self.session()
        session.give(case or {})
        session.fire()
        return session.plan(name, search, **settings)

    def prove(
        self, text: str, method: str = "auto", seconds: float = 10.0, answers: int | None = None
    ) -> Proof:
        """Prove or refute a formula from the axioms, the certain facts and the plain rules."""
        from educe.reasoners.logic import prove

        return prove(text, self, method, seconds, answers)

    def check(self) -> list[Fault]:
        """The faults that can be found without a case, in file order."""
        from educe.check import check

        return check(self.forward)

    def resume(self, path: str | os.PathLike[str] | Mapping[str, Any]) -> Session:
        """From what `save` wrote, or `to_dict` gave. Its `dropped` lists what no longer fits."""
        from educe.session.saving.storage import resume

        return resume(self, path)

    def test(self) -> list[TestResult]:
        """Run the `test` statements, each both forward and backward."""
        from educe.authoring.testing import run_tests

        return run_tests(self)
