"""The facts that a host program states and removes. Under the name of a list, they are its members."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from educe.session.editor import Editor
from educe.session.requirements import broken, refuse_broken
from educe.session.timeline import Timeline
from educe.types.values import UNKNOWN, spell


def add(timeline: Timeline, name: str, values: tuple[Any, ...], fields: dict[str, Any]) -> bool | str:
    writer = timeline.state.writers.get(name)
    if writer is None and timeline.rulebase.names_list(name):
        member = values[0] if len(values) == 1 and not fields else values or fields
        return spell(Editor(timeline).add_members(name, [member])[0])
    rows, port, required = writer or timeline.state.writer(name)
    row = rows.named(values, fields) if fields else rows.row(values)
    if required or timeline.journal or UNKNOWN in row:
        with _guard(timeline, required):
            return bool(timeline.add_rows(port.attribute, [row], UNKNOWN in row, once=True))
    return port.add(row)


def add_all(timeline: Timeline, name: str, given: Iterable[Any]) -> int:
    if timeline.rulebase.names_list(name):
        return len(Editor(timeline).add_members(name, given))
    rows, port, required = timeline.state.writer(name)
    read, gaps = rows.many(given)
    with _guard(timeline, required):
        return timeline.add_rows(port.attribute, read, gaps)


def remove(timeline: Timeline, name: str, values: tuple[Any, ...], fields: dict[str, Any]) -> bool:
    writer = timeline.state.writers.get(name)
    if writer is None and timeline.rulebase.names_list(name):
        return Editor(timeline).remove_member(name, values, fields)
    rows, port, required = writer or timeline.state.writer(name)
    if fields:
        cells = {i: rows.cell(i, raw) for i, raw in sorted(rows.cells(values, fields).items())}
    elif required or timeline.journal:
        cells = dict(enumerate(rows.row(values)))
    else:
        return port.remove(rows.row(values))
    with _guard(timeline, required):
        return timeline.remove_rows(port.attribute, tuple(cells), tuple(cells.values()))


def _guard(timeline: Timeline, required: bool) -> AbstractContextManager[None]:
    return _unless_broken(timeline) if required and not timeline.state.running else nullcontext()


@contextmanager
def _unless_broken(timeline: Timeline) -> Iterator[None]:
    """Takes the change back if it breaks a requirement. To try it on a copy would cost as much as all the facts."""
    timeline.follow_clock()
    agenda, journal = timeline.state.ready_agenda(), timeline.journal
    known, noted, deferred = (
        set(broken(agenda.memory)),
        len(journal.events) if journal else 0,
        agenda.deferred,
    )
    try:
        with agenda.whole():
            agenda.deferred = deferred  # or a requirement could change the order of firing
            yield
            refuse_broken(agenda.memory, known)
    except BaseException:
        if journal:
            del journal.events[noted:]
        raise
