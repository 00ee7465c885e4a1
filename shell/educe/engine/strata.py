"""A stratum of an evaluation plan, and the limits on its work."""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from educe.engine.codegen.runtime import Context
from educe.engine.verdict import Verdict
from educe.errors import LimitError
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.limits import Limits
from educe.types.values import Row, Value

if TYPE_CHECKING:
    from educe.engine.memory import WorkingMemory

Changes = dict[int, dict[Row, None]]
"""By slot, the rows that may have come, gone or changed. The stated rows of a derived name go by `~slot`."""


class Selection(NamedTuple):
    """The rows of a table that have one of some values at one position."""

    position: int
    values: set[Value]


class Stratum(ABC):
    """Decides some names from those that it reads. It is shared, and keeps what it finds in the memory."""

    holds_tables = False
    """Its code stays bound to the tables that it reads, so it must start over when one is replaced."""

    def __init__(self, outputs: Sequence[Attribute], reads: Sequence[Attribute]) -> None:
        self.outputs = outputs
        self.slots = {attribute.slot for attribute in outputs}
        self.reads = reads
        self.tables: list[int] = []
        """The slots whose changes it is told row by row."""
        self.aggregates: list[Stratum] = []
        """What its code reads in place of scanning a whole relation."""
        self.timed = False
        """Its result depends on when answers came, and not only on what it reads."""

    @property
    def selections(self) -> Mapping[int, Selection]:
        """By slot, for the tables of which it reads only a part."""
        return {}

    @cached_property
    def reads_today(self) -> bool:
        nodes: list[p.Reading] = [rule.condition for output in self.outputs for rule in output.rules]
        nodes += [read for output in self.outputs if output.provider for read in output.provider.reads]
        return p.reads_today(nodes)

    def expire(self) -> None:  # noqa: B027
        """Something that it reads has changed since it last ran."""

    def discard(self, memory: WorkingMemory) -> None:  # noqa: B027
        """Drop what others would read without running it first."""

    @abstractmethod
    def update(self, memory: WorkingMemory, changes: Changes | None) -> None:
        """Bring the outputs up to date. Without `changes`, anything may have changed."""

    def verdict(self, memory: WorkingMemory, attribute: Attribute, key: Row) -> Verdict | None:
        """The working behind a belief that crisp code reached without any."""
        return None


def may_invent(rule: p.Rule) -> bool:
    """Whether the rule can conclude a value that none of the facts holds."""
    return any(node.invents for node in p.walk(rule.head, rule.condition))


def runaway(rule: p.Labelled, what: str, limit: str = "facts") -> LimitError:
    return LimitError(
        f"{rule.cite().render()} ran away: {what}",
        rule.span,
        f"add a condition that ends it, such as `?n < 100`. To allow more, pass `--limit {limit}=…`, "
        "or `limits=` from Python",
        code="runaway-recursion",
    )


class Deadline:
    """A limit on processor time, for work that need not end by itself."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._end = time.thread_time() + seconds
        self._earliest = time.monotonic() + seconds

    @property
    def passed(self) -> bool:
        return time.monotonic() > self._earliest and time.thread_time() > self._end  # the second is slow


class Budget:
    """Bounds the work of one recursion that makes new values, and so need not end."""

    def __init__(self, context: Context, limits: Limits, rule: p.Labelled) -> None:
        self.context = context
        self.most = limits.work
        self.rule = rule
        self._end = context.work + limits.work
        self._deadline = None if limits.seconds is None else Deadline(limits.seconds)

    def spend(self, work: int) -> None:
        """Besides the facts tried, which generated code counts."""
        self.context.work += work
        if self.context.work > self._end:
            raise runaway(
                self.rule, f"it was still making new values after {self.most:,} units of work", "work"
            )
        if self._deadline and self._deadline.passed:
            what = f"it was still making new values after {self._deadline.seconds:g} seconds"
            raise runaway(self.rule, what, "seconds")
