"""The settings of a batch, which are the same whatever holds its rows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Any

from educe.batch.chunks import Chunk
from educe.batch.evaluation import Evaluator, Settings
from educe.batch.inputs import read_assumptions
from educe.batch.layout import Choices, Layout, Spelling
from educe.errors import Error
from educe.session.inputs.cases import Assumed
from educe.session.rulebase import Rulebase
from educe.syntax.nodes import Goals
from educe.tables.header import Heading
from educe.types.words import fold


class Batch:
    """The goals, what the user says about the columns, and where the chunks of rows are worked out."""

    def __init__(
        self,
        rulebase: Rulebase,
        goals: Sequence[str] = (),
        why: bool = False,
        today: date | None = None,
        renames: Mapping[str, str | None] | None = None,
        jobs: int = 1,
        scheduler: str | None = None,
        assume: Assumed = None,
        group: str | None = None,
        spelling: Spelling = Spelling(),  # noqa: B008
    ) -> None:
        if not isinstance(jobs, int) or jobs < 0:
            raise Error("`jobs` is a number of processes, or 0 for one on each core", code="bad-batch-option")
        if scheduler and jobs != 1:
            raise Error(
                "a cluster has its own workers, so `jobs` does not go with `scheduler`",
                code="bad-batch-option",
            )
        self.rulebase, self.jobs, self.scheduler = rulebase, jobs, scheduler
        self.group = group
        """The column in which the rows of one case agree, where each member of a list has a row."""
        assumed, cases = read_assumptions(rulebase, assume, rulebase.program.attributes)
        self.choices = Choices(renames or {}, assumed, spelling, optional=assume is True)
        # The date is read once, so that a batch that runs past midnight sees one day.
        self.evaluator = Evaluator(rulebase, Settings(tuple(goals), why, today or date.today(), cases))
        if not self.evaluator.goals and not self.evaluator.printing:
            raise Error(
                "the knowledge base has no goal",
                help="add `goal NAME.`, or name one for this batch",
                code="batch-without-goal",
            )

    def settle(self, heading: Heading) -> None:
        """A network on its own has every variable for a goal. Then the batch seeks those without a column."""
        goals, settings = self.evaluator.goals, self.evaluator.settings
        named = settings.goals or any(
            type(statement) is Goals for statement in self.rulebase.program.statements
        )
        if not named and goals and all(attribute.estimate for attribute, _ in goals):
            mapped = {fold(name) for name in self.choices.renames.values() if name}
            sought = [a.name for a, _ in goals if heading.find(a.name) is None and fold(a.name) not in mapped]
            if not sought and len(goals) > 1:
                raise Error(
                    f"{heading.name} has a column for each variable",
                    help="name the goal, as with `--goal`",
                    code="batch-without-goal",
                )
            self.evaluator = Evaluator(self.rulebase, settings._replace(goals=tuple(sought)))

    def layout(self, heading: Heading, holds_objects: Callable[[int], bool]) -> Layout:
        return Layout(
            self.rulebase, self.evaluator.goals, heading, self.evaluator.header, self.choices, holds_objects
        )

    def run(self, chunks: Iterable[tuple[Chunk, Any]]) -> Iterator[tuple[Any, list[Any]]]:
        if self.jobs == 1 and not self.scheduler:
            return ((kept, self.evaluator.evaluate(chunk)) for chunk, kept in chunks)
        from educe.batch.workers import evaluated

        return evaluated(self.evaluator, chunks, self.jobs, self.scheduler)
