"""When two rules have the same condition, whatever they call their variables."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

from educe.ir import program as p
from educe.ir.printer import is_lifted
from educe.ir.scopes import variables

_MIRRORED = {">": "<", ">=": "<="}


def canonical_conditions(rule: p.Rule) -> frozenset[Hashable]:
    """A rule's `and`-ed conditions, each in a form that equals another rule's if it says the same."""
    written = [part for part in p.conjuncts(rule.condition) if not is_lifted(part)]
    names = variables(*rule.head.parts[: rule.head.attribute.arity], *written)
    numbers = {name: number for number, name in enumerate(filter(p.is_written, names))}
    lifted = {node.children[0]: node.children[1] for node in p.walk(rule.condition) if is_lifted(node)}

    def canonical(node: p.Node) -> Hashable:
        match node:
            case p.Var():
                return canonical(lifted[node]) if node in lifted else numbers.get(node.name)
            case p.Compare(operator, left, right) if operator in _MIRRORED:
                return canonical(p.Compare(_MIRRORED[operator], right, left))
            case p.External():
                return node.text
            case p.Junction():
                parts = [canonical(part) for part in node.parts if not is_lifted(part)]
                needed = min(node.needed, len(parts))
                return parts[0] if len(parts) == 1 else (needed, frozenset(Counter(parts).items()))
        return node.mapped(canonical)

    return frozenset(map(canonical, written))
