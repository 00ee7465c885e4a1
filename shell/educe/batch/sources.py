"""A batch over a table, over any iterable of mappings, or over a data frame."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any

from educe.batch.chunks import Chunk
from educe.batch.evaluation import Evaluator, Settings
from educe.batch.layout import Choices, Layout, Spelling
from educe.batch.mappings import over_mappings
from educe.errors import AnswerError, Error
from educe.syntax.nodes import Goals
from educe.tables.frames import frame_library
from educe.tables.header import Heading
from educe.tables.reading import Reading
from educe.types.values import fold

if TYPE_CHECKING:
    from educe.session.knowledge import KnowledgeBase


class Batch:
    """What is the same for every source: the goals, the mapping of columns, and where chunks run."""

    def __init__(
        self,
        kb: KnowledgeBase,
        goals: Sequence[str] = (),
        why: bool = False,
        today: date | None = None,
        renames: Mapping[str, str | None] | None = None,
        jobs: int = 1,
        scheduler: str | None = None,
        assume: Iterable[str] | str = (),
        spelling: Spelling = Spelling(),  # noqa: B008
    ) -> None:
        if not isinstance(jobs, int) or jobs < 0:
            raise Error("`jobs` is a number of processes, or 0 for one on each core", code="bad-batch-option")
        if scheduler and jobs != 1:
            raise Error(
                "a cluster has its own workers, so `jobs` does not go with `scheduler`",
                code="bad-batch-option",
            )
        if isinstance(assume, Mapping):
            mend = 'give the values in a column, and name it: assume=["discount"]'
            raise AnswerError(
                "in a batch, `assume` takes names, not values", help=mend, code="bad-batch-option"
            )
        self.kb, self.jobs, self.scheduler = kb, jobs, scheduler
        assumed = [kb.attribute(name) for name in ([assume] if isinstance(assume, str) else assume)]
        self.choices = Choices(renames or {}, assumed, spelling)
        # The date is read once, so that a batch that runs past midnight sees one day.
        self.evaluator = Evaluator(kb, Settings(tuple(goals), why, today or date.today()))
        if not self.evaluator.goals and not self.evaluator.printing:
            raise Error(
                "the knowledge base has no goal",
                help="add `goal NAME.`, or name one for this batch",
                code="batch-without-goal",
            )

    def settle(self, heading: Heading) -> None:
        """A network on its own has every variable for a goal. Then the batch seeks those without a column."""
        goals, settings = self.evaluator.goals, self.evaluator.settings
        named = settings.goals or any(type(statement) is Goals for statement in self.kb.program.statements)
        if not named and goals and all(attribute.estimate for attribute, _ in goals):
            mapped = {fold(name) for name in self.choices.renames.values() if name}
            sought = [a.name for a, _ in goals if heading.find(a.name) is None and fold(a.name) not in mapped]
            if not sought and len(goals) > 1:
                raise Error(
                    f"{heading.name} has a column for each variable",
                    help="name the goal, as with `--goal`",
                    code="batch-without-goal",
                )
            self.evaluator = Evaluator(self.kb, settings._replace(goals=tuple(sought)))

    def layout(self, heading: Heading) -> Layout:
        return Layout(self.kb, self.evaluator.goals, heading, self.evaluator.header, self.choices)

    def run(self, chunks: Iterable[tuple[Chunk, Any]]) -> Iterator[tuple[Any, list[Any]]]:
        if self.jobs == 1 and not self.scheduler:
            return ((kept, self.evaluator.evaluate(chunk)) for chunk, kept in chunks)
        from educe.batch.workers import evaluated

        return evaluated(self.evaluator, chunks, self.jobs, self.scheduler)

    def over(self, rows: Any, options: Mapping[str, Any]) -> Any:
        if isinstance(rows, str | os.PathLike):
            from educe.batch.tabular import TableBatch

            table = TableBatch(self, rows, Reading.of(options, '{}="{}"'))
            table.layout.warn(depth=2)
            return table.mappings()
        if options:
            raise Error(
                f"`{next(iter(options))}` is no option for rows that do not come from a file",
                code="bad-batch-option",
            )
        if library := frame_library(rows):
            from educe.batch.frames import over_frame

            return over_frame(self, rows, library)
        if isinstance(rows, Mapping) or not isinstance(rows, Iterable):
            mend = 'pass a list such as [{"age": 40}], a pandas or polars frame, or the path of a table'
            raise AnswerError(
                f"a {type(rows).__name__} is not a series of cases", help=mend, code="not-a-table"
            )
        return over_mappings(self, rows)
