"""`diff` with a table: the rows whose outcome changes, by the rule that made the difference."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from typing import Any, NamedTuple

from educe.authoring.case_table import CaseRow, CaseSource, CaseTable
from educe.authoring.diff.edits import Blame
from educe.authoring.diff.versions import Difference, Run, Version, Versions
from educe.errors import AnswerError
from educe.explain.tree import Justification, shortened, tell_numbers_apart
from educe.explain.values import value_words
from educe.ir.attributes import Attribute, Kind
from educe.messages import AND, SEMICOLONS, Message
from educe.messages import diff as m
from educe.types.arithmetic import Total, negative, subtract
from educe.types.values import is_number, to_json

_MOST_SHOWN = 10


class ChangedRow(NamedTuple):
    place: str
    line: int
    label: str | None
    words: Message
    differences: list[dict[str, Any]]


class _Totals:
    """Of each goal that is a number, before and after. A row without a value adds nothing."""

    def __init__(self) -> None:
        self._sums: dict[Attribute, tuple[Total, Total]] = defaultdict(lambda: (Total(), Total()))

    def add(self, versions: Versions, *runs: Run) -> None:
        for side, run in enumerate(runs):
            for outcome in run.result.outcomes.values() if run.result is not None else ():
                attribute, value = versions.new.counterpart(outcome.attribute), outcome.belief.value
                if attribute and attribute.kind is Kind.SINGLE and is_number(value):
                    self._sums[attribute][side].add(value)

    def changed(self) -> Iterator[tuple[Attribute, Any, Any]]:
        sums = ((attribute, old.value(), new.value()) for attribute, (old, new) in self._sums.items())
        return (entry for entry in sums if entry[1] != entry[2])

    def nodes(self) -> Iterator[Justification]:
        for attribute, old, new in self.changed():
            change = subtract(new, old)
            before, after, by = (value_words(attribute, x) for x in (old, new, max(change, negative(change))))
            wording = m.TOTAL_RISES if change > 0 else m.TOTAL_FALLS
            yield Justification(wording(name=attribute.name, before=before, after=after, by=by), kind="total")

    def to_dict(self) -> dict[str, Any]:
        return {
            attribute.name: {
                "before": to_json(old),
                "after": to_json(new),
                "change": to_json(subtract(new, old)),
            }
            for attribute, old, new in self.changed()
        }


class TableDiff:
    def __init__(self, versions: Versions, source: CaseSource) -> None:
        self.notes = versions.notes
        self.rows = 0
        self.groups: dict[tuple[Message, ...], list[ChangedRow]] = defaultdict(list)
        self.totals = _Totals()
        self.group_totals: dict[tuple[Message, ...], _Totals] = defaultdict(_Totals)
        self.failed: list[str] = []
        """The rows that neither version can run, with the cause."""
        source = source._replace(goals=versions.goal_names)
        old, new = (CaseTable(version.rulebase, source) for version in versions)
        self.warnings = list(
            {warning.message: warning for warning in (*old.warnings, *new.warnings)}.values()
        )
        blame, today = Blame(versions), new.batch.evaluator.settings.today
        for one, row in zip(old.cases(), new.cases(), strict=True):
            before, after = _run(versions.old, one, today), _run(versions.new, row, today)
            self.rows += 1
            self.totals.add(versions, before, after)
            place = new.table.place(row.line)
            if differences := versions.differences(before, after):
                cause = blame.of(before, after, differences)
                self.groups[cause].append(_changed(place, row, differences))
                self.group_totals[cause].add(versions, before, after)
            elif after.error:
                self.failed.append(f"{place}: {after.error.message}")

    @property
    def found(self) -> bool:
        return bool(self.groups or self.notes)

    def _largest_first(self) -> list[tuple[tuple[Message, ...], list[ChangedRow]]]:
        return sorted(self.groups.items(), key=lambda group: -len(group[1]))

    def tree(self) -> Justification:
        changed = sum(map(len, self.groups.values()))
        nodes = [Justification(note, kind="note") for note in self.notes]
        nodes.append(
            Justification(m.ROWS_CHANGE(count=changed, rows=self.rows), supports=list(self.totals.nodes()))
        )
        for cause, rows in self._largest_first():
            shown = [
                Justification(
                    f"{row.place} ({row.label})" if row.label else row.place, row.words, kind="change"
                )
                for row in rows[:_MOST_SHOWN]
            ]
            totals = self.group_totals[cause].nodes() if len(self.groups) > 1 else ()
            supports = [*totals, *shortened(shown, len(rows), m.MORE_ROWS)]
            nodes.append(Justification(AND(cause), m.ROWS(count=len(rows)), supports, kind="rule"))
        if self.failed:
            causes = [Justification(text) for text in self.failed[:3]]
            nodes.append(Justification(m.ROWS_FAIL(count=len(self.failed)), supports=causes, kind="note"))
        return tell_numbers_apart(Justification("", supports=nodes, kind="group"))

    def to_dict(self) -> dict[str, Any]:
        groups = [
            {
                "rules": list(map(str, cause)),
                "totals": self.group_totals[cause].to_dict(),
                "rows": [{"line": row.line, "label": row.label, "changes": row.differences} for row in rows],
            }
            for cause, rows in self._largest_first()
        ]
        counts = {"rows": self.rows, "changed": sum(map(len, self.groups.values())), "failed": self.failed}
        return counts | {
            "totals": self.totals.to_dict(),
            "groups": groups,
            "notes": list(map(str, self.notes)),
        }


def _run(version: Version, row: CaseRow, today: date) -> Run:
    return Run(None, AnswerError(row.fault, code="bad-row")) if row.fault else version.run(row.answers, today)


def _changed(place: str, row: CaseRow, differences: list[Difference]) -> ChangedRow:
    """It holds no result, so that a large table takes little memory."""
    words = SEMICOLONS([difference.words for difference in differences])
    return ChangedRow(place, row.line, row.label, words, [difference.to_dict() for difference in differences])
