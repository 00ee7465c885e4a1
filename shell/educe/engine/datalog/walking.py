"""Clauses that walk down a list or a structure, compiled to a plain loop.

Where each call makes at most one more, on a part of its own argument, the calls can neither repeat nor
go on for ever. They need no tables: one loop goes down, and one builds the answers on the way back.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from educe.engine.codegen.crisp import CrispWriter
from educe.engine.codegen.terms import Scope
from educe.engine.codegen.unit import tuple_of
from educe.ir import program as p
from educe.ir.analysis.binding import Positions, bound_positions
from educe.ir.attributes import Attribute
from educe.ir.scopes import free

Clause = tuple[p.Rule, list[p.Condition]]


class _Cut(NamedTuple):
    """A clause, cut at its recursive call if it has one."""

    head: p.Atom
    before: list[p.Condition]
    call: p.Atom | None
    after: list[p.Condition]


def _cut(writer: CrispWriter, clause: Clause, positions: Positions) -> _Cut | None:
    head = clause[0].head
    bound = free(*(head.parts[i] for i in positions))
    steps = writer.modes.schedule(clause[1], bound).steps
    calls = [step for step in steps if type(step) is p.Atom and step.attribute is head.attribute]
    if not calls:
        return _Cut(head, steps, None, [])
    cut = steps.index(calls[0])
    if calls[1:] or bound_positions(calls[0], bound | free(*steps[:cut])) != positions:
        return None
    return _Cut(head, steps[:cut], calls[0], steps[cut + 1 :])


def _shrinks(head: p.Atom, call: p.Atom, position: int) -> bool:
    whole, part = head.parts[position], call.parts[position]
    return type(whole) is p.Build and any(part == inner for inner in p.walk(*whole.parts))


def compile_walk(
    writer: CrispWriter, clauses: Mapping[Attribute, list[Clause]], positions: Positions
) -> Callable[..., Any] | None:
    """None if the clauses are of another kind. The loop gives None if a call turns out to branch."""
    if len(clauses) > 1:
        return None
    found = [_cut(writer, clause, positions) for own in clauses.values() for clause in own]
    cuts = [cut for cut in found if cut]
    if len(cuts) < len(found):
        return None
    recursive = [(cut, cut.call) for cut in cuts if cut.call]
    if not any(all(_shrinks(cut.head, call, i) for cut, call in recursive) for i in positions):
        return None
    with writer.function("key") as name:
        writer.emit("frames = []")
        with writer.block("while True:"):
            scopes = _descend(writer, cuts, positions)
        writer.emit("rows = found if len(found) < 2 else dict.fromkeys(found)")
        with writer.block("for clause, found, values in reversed(frames):"):
            for number, ((cut, call), scope) in enumerate(zip(recursive, scopes, strict=True)):
                with writer.block(f"if clause == {number}:"):
                    writer.emit(f"{tuple_of(scope.values())} = values")
                    writer.scan(call, positions, "rows", scope)
                    writer.steps(cut.after, scope)
                    writer.emit(f"found.append(({writer.terms(cut.head.parts, scope)}))")
            writer.emit("rows = found if len(found) < 2 else dict.fromkeys(found)")
        writer.emit("return rows")
    return writer.finish(name, "S", "stated")


def _descend(writer: CrispWriter, cuts: list[_Cut], positions: Positions) -> list[Scope]:
    """One level on the way down. Gives, for each recursive clause, the variables that its frame keeps."""
    scopes: list[Scope] = []
    writer.emit(f"found = [*stated.lookup({positions}, key)] if {writer.hoist('stated.rows')} else []")
    writer.emit("keys = (key,); key = None")
    for head, before, call, _ in cuts:
        scope: Scope = {}
        with writer.nested():
            writer.bind_all([head.parts[i] for i in positions], "keys", scope)
            writer.steps(before, scope)
            if call is None:
                writer.emit(f"found.append(({writer.terms(head.parts, scope)}))")
                continue
            writer.emit("if key is not None: return None")
            writer.emit(f"key = {writer.key(call, positions, scope)}")
            writer.emit(f"frames.append(({len(scopes)}, found, {tuple_of(scope.values())}))")
            scopes.append(scope)
    writer.emit("if key is None: break")
    return scopes
