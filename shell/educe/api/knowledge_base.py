"""The public face of a rulebase. What only some callers need is imported on first use, for start-up time."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from educe.api.session import Session
from educe.limits import Limits
from educe.session.consultation import Consultation
from educe.session.inputs.cases import Assumed, Case, read_today
from educe.session.result import Result
from educe.session.rulebase import Allowed, Functions, Rulebase, load_rulebase, parse_rulebase
from educe.session.runs import run_case

if TYPE_CHECKING:
    from educe.authoring.testing import TestResult
    from educe.check import Fault
    from educe.planning.plans import Plan
    from educe.reasoners.logic import Proof


def load(
    path: str | os.PathLike[str],
    functions: Functions | None = None,
    limits: Limits | None = None,
    allow: Allowed = (),
) -> KnowledgeBase:
    """Load a file, or a bundled knowledge base by name. `functions` are those that its rules may call.

    It may read files under its own folder, and the files, folders and database URLs in `allow`.
    """
    return KnowledgeBase(load_rulebase(path, functions, limits, allow))


def parse(
    text: str, functions: Functions | None = None, limits: Limits | None = None, allow: Allowed = ()
) -> KnowledgeBase:
    """Load a knowledge base from text. Files that it names are relative to the working folder."""
    return KnowledgeBase(parse_rulebase(text, functions, limits, allow))


def rulebase_of(kb: KnowledgeBase) -> Rulebase:
    return kb._rulebase


@dataclass(frozen=True, repr=False)
class KnowledgeBase:
    """It never changes, so it can be shared between threads. It can be pickled if its functions can."""

    _rulebase: Rulebase

    @property
    def title(self) -> str | None:
        return self._rulebase.title

    @property
    def path(self) -> Path | None:
        """The file that it was loaded from."""
        return self._rulebase.path

    @property
    def fingerprint(self) -> str:
        """It changes with the rules and the data, and not with layout, comments or tests."""
        return self._rulebase.fingerprint()

    def schema(self) -> dict[str, Any]:
        """The JSON Schema of a case."""
        from educe.session.schema import case_schema

        return {"$schema": "https://json-schema.org/draft/2020-12/schema", **case_schema(self._rulebase)}

    def __repr__(self) -> str:
        return f"<KnowledgeBase {self.title or self.path or 'from text'}>"

    def session(self, goals: Iterable[str] | str | None = None, today: date | str | None = None) -> Session:
        return Session(Consultation(self._rulebase, self._rulebase.goals(goals), read_today(today)))

    def resume(self, path: str | os.PathLike[str] | Mapping[str, Any]) -> Session:
        """From what `save` wrote, or `to_dict` gave. Its `dropped` lists what no longer fits."""
        from educe.session.saving.storage import resume

        return Session(resume(self._rulebase, path))

    def run(
        self,
        case: Case | None = None,
        chain: str = "forward",
        goals: Iterable[str] | str | None = None,
        today: date | str | None = None,
        assume: Assumed = None,
    ) -> Result:
        """One case, without questions. What is left out stays unknown. Only `assume` overrules the rules."""
        rulebase = self._rulebase
        sought = rulebase.goals(goals) if goals else rulebase.program.goals
        return run_case(rulebase, case or {}, sought, chain, read_today(today) if today else None, assume)

    def batch(
        self,
        rows: Any,
        goals: Iterable[str] | str | None = None,
        *,
        columns: Mapping[str, str | None] | None = None,
        why: bool = False,
        today: date | str | None = None,
        jobs: int = 1,
        scheduler: str | None = None,
        assume: Assumed = None,
        group: str | None = None,
        **options: Any,
    ) -> Any:
        """One case a row, with the columns of `educe batch` added. `columns` maps columns to inputs.

        A pandas or polars frame gives a new frame. An iterable of mappings gives an iterator of dictionaries,
        and so does the path of a table, which takes the reader's `options`.
        """
        from educe.batch.batch import Batch
        from educe.batch.sources import run_batch

        sought = [goals] if isinstance(goals, str) else list(goals or ())
        batch = Batch(self._rulebase, sought, why, read_today(today), columns, jobs, scheduler, assume, group)
        return run_batch(batch, rows, options)

    def plan(
        self, name: str | None = None, search: str = "astar", case: Case | None = None, **settings: Any
    ) -> Plan:
        """Find moves that reach a goal, from the facts that the case and the action rules leave."""
        consultation = Consultation(self._rulebase, rehearsal=True)
        consultation.give(case or {})
        consultation.fire()
        return Session(consultation).plan(name, search, **settings)

    def prove(
        self, text: str, method: str = "auto", seconds: float = 10.0, answers: int | None = None
    ) -> Proof:
        """Prove or refute a formula from the axioms, the certain facts and the plain rules."""
        return self.session().prove(text, method, seconds, answers)

    def check(self) -> list[Fault]:
        """The faults that can be found without a case, in file order."""
        from educe.check import check

        return check(self._rulebase.forward)

    def test(self) -> list[TestResult]:
        """Run the `test` statements, each both forward and backward."""
        from educe.authoring.testing import run_tests

        return run_tests(self._rulebase)
