"""Rewriting the conditions of rules: substituting for their variables, and renaming them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from typing import Any

from educe.ir import program as p
from educe.ir.printer import Printer
from educe.ir.scopes import variables
from educe.types.values import List, Structure
from educe.types.words import fold


def rewrite(node: Any, change: Callable[[Any], Any]) -> Any:
    """A copy in which `change` has replaced each node that it gives something for."""
    if (changed := change(node)) is not None:
        return changed
    if not node.children or type(node) is p.External:
        return node
    return node.mapped(lambda child: rewrite(child, change))


class Substitution(dict[str, p.Term]):
    def end(self, term: p.Term) -> p.Term:
        while type(term) is p.Var and term.name in self:
            term = self[term.name]
        return term

    def apply(self, node: Any) -> Any:
        def change(part: Any) -> Any:
            return self.apply(self.end(part)) if type(part) is p.Var and part.name in self else None

        return rewrite(node, change)

    def unify(self, older: tuple[p.Term, ...], newer: tuple[p.Term, ...]) -> None:
        """The example satisfies both sides, so this cannot fail. Of two variables, the older name lasts."""
        pairs = list(zip(older, newer, strict=False))
        while pairs:
            old, new = map(self.end, pairs.pop())
            if old == new:
                continue
            if type(old) is p.Var and (type(new) is not p.Var or new.written and not old.written):
                self[old.name] = new
            elif type(new) is p.Var:
                self[new.name] = old
            elif type(old) is p.Build:
                pairs += zip(old.parts, _parts(new, len(old.parts)), strict=True)
            elif type(new) is p.Build:
                pairs += zip(_parts(old, len(new.parts)), new.parts, strict=True)


def _parts(term: p.Term, count: int) -> tuple[p.Term, ...]:
    """A constant, or a list written with another number of items, in `count` parts."""
    if type(term) is p.Const and isinstance(term.value, Structure):
        return tuple(map(p.Const, term.value.arguments))
    if type(term) is p.Const and isinstance(term.value, List):
        return p.Const(term.value.head), p.Const(term.value.tail)
    assert type(term) is p.Build
    return term.parts


def _paired(node: Any) -> Any:
    """Lists as head and tail, so that two patterns for one list always have the same shape."""
    if type(node) is p.Build and node.name is None and len(node.parts) > 2:
        return rewrite(p.Build(None, (node.parts[0], p.Build(None, node.parts[1:]))), _paired)
    return None


def _flattened(node: Any) -> Any:
    if type(node) is not p.Build or node.name is not None:
        return None
    items = list[p.Term]()
    tail: p.Term = node
    while type(tail) is p.Build and tail.name is None:
        items, tail = [*items, *tail.parts[:-1]], tail.parts[-1]
    return p.Build(None, tuple(rewrite(part, _flattened) for part in (*items, tail)))


def renamed(node: Any, use: int) -> Any:
    """A copy whose variables are renamed apart, for this use of its rule."""
    return rewrite(rewrite(node, _paired), lambda n: p.Var(f"{n.name}@{use}") if type(n) is p.Var else None)


def spelt(nodes: list[Any]) -> list[str]:
    """The nodes as text. A variable takes its author's name, numbered if that is taken; a lone one is `_`."""
    names: dict[str, p.Var] = {}
    uses = Counter(node.name for node in p.walk(*nodes) if type(node) is p.Var)
    taken, numbers = set[str](), Counter[str]()
    for name in variables(*nodes):
        wanted = fresh = re.sub(r"\W", "_", name.partition("@")[0][1:]) if p.is_written(name) else "v"
        if uses[name] > 1:
            while fold(fresh) in taken:
                numbers[wanted] += 1
                fresh = f"{wanted}_{numbers[wanted] + 1}"
            taken.add(fold(fresh))
        names[name] = p.Var(f"?{fresh}" if uses[name] > 1 else "_")

    def named(node: Any) -> Any:
        return names[node.name] if type(node) is p.Var else None

    texts = (Printer()(rewrite(rewrite(node, named), _flattened)) for node in nodes)
    return [f"({text})" if type(node) is p.Or else text for node, text in zip(nodes, texts, strict=True)]
