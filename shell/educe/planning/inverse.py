"""The move that undoes a move: it removes what that one added, and adds what it removed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from educe.engine.statespace.store import StateStore
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.ir.scopes import free, is_pattern


class Irreversible(Exception):
    """Its text says why."""


def inverse(store: StateStore, rule: p.ActionRule) -> p.ActionRule:
    parts, removed, added = _exchange(store, rule)
    gone, come = (Counter(atom.attribute for atom in atoms) for atoms in (removed, added))
    if uneven := [*(come - gone), *(gone - come)]:
        raise Irreversible(f"it changes how many facts `{uneven[0].name}` has")

    def still_holds(part: p.Condition) -> bool:
        untouched = type(part) is p.Atom and part.attribute in store.plain and part.attribute not in gone
        return untouched or store.is_static(part)

    kept = list(filter(still_holds, parts))
    solved = [equation for part in kept for equation in _solved(part)]
    steps, bound = store.schedule([*added, *kept, *solved])
    if lost := sorted(free(*removed) - bound):
        what = f"what {lost[0]} was" if p.is_written(lost[0]) else "all that it took away"
        raise Irreversible(f"the state after it does not tell {what}")
    actions = [p.Action("remove", rule.span, atom.attribute, atom.parts) for atom in added]
    actions += [p.Action("add", rule.span, atom.attribute, atom.parts) for atom in removed]
    condition = p.And(tuple(replace(step, fact=None) if type(step) is p.Atom else step for step in steps))
    return replace(rule, condition=condition, actions=tuple(actions), cost=p.Const(0))


def _exchange(store: StateStore, rule: p.ActionRule) -> tuple[list[p.Condition], list[p.Atom], list[p.Atom]]:
    """The move as the parts of its condition, the facts that it removes, and those that it adds."""
    parts = [as_atom(part) for part in p.conjuncts(rule.condition)]
    unnamed = _unnamed_values(store, parts)
    parts = [_with_values(part, unnamed) for part in parts]
    parts += [p.Atom(attribute, (variable,)) for attribute, variable in unnamed.items()]
    matched = [part for part in parts if type(part) is p.Atom]
    removed: list[p.Atom] = []
    added: list[p.Atom] = []
    for action in rule.actions:
        if attribute := action.attribute:
            terms = tuple(term and _with_values(term, unnamed) for term in action.terms)
            unnamed.pop(attribute, None)  # later actions read its new value
            old, new = _effect(action._replace(terms=terms), attribute, matched)
            if old and (old not in matched or old in removed):
                raise Irreversible(
                    f"its condition does not name the fact of `{attribute.name}` that it takes away"
                )
            removed += [old] if old else []
            added += [_named(new, parts)] if new else []
    return parts, removed, added


def as_atom(node: p.Condition) -> p.Condition:
    """`level = 3` says the same as `level is 3`."""
    if type(node) is p.Unify:
        for read, value in ((node.left, node.right), (node.right, node.left)):
            if type(read) is p.Read and all(map(is_pattern, (*read.parts, value))):
                return p.Atom(read.attribute, (*read.parts, value))
    return node


def _unnamed_values(store: StateStore, parts: list[p.Condition]) -> dict[Attribute, p.Var]:
    """A variable for each changing value that a move need not match to use, as in `set n = n + step`."""
    named = {part.attribute for part in parts if type(part) is p.Atom}
    single = (
        a for a, numbers in store.plain.items() if a.kind is Kind.SINGLE and not a.arity and numbers.start
    )
    return {attribute: p.Var(f"#was{attribute.slot}") for attribute in single if attribute not in named}


def _with_values(node: Any, values: dict[Attribute, p.Var]) -> Any:
    if type(node) is p.Read:
        return values.get(node.attribute, node)
    if isinstance(node, p.Apply | p.Comparison):
        return node.mapped(lambda child: _with_values(child, values))
    return node


def _effect(
    action: p.Action, attribute: Attribute, matched: list[p.Atom]
) -> tuple[p.Atom | None, p.Atom | None]:
    """The fact that an action takes away, and the one that it states."""
    if action.fact:
        old = next(atom for atom in matched if atom.fact == action.fact)
        terms = (new or term for new, term in zip(action.terms, old.parts, strict=False))
        return old, p.Atom(attribute, tuple(terms)) if action.verb == "change" else None
    atom = p.Atom(attribute, tuple(term or p.Var("_") for term in action.terms))
    if action.verb == "remove" or action.cf == -1:
        return atom, None
    any_value = p.Atom(attribute, (*atom.parts[:-1], p.Var("_")))
    if attribute.kind is Kind.SINGLE:
        replaced = (a for a in matched if a.attribute is attribute and a.parts[:-1] == atom.parts[:-1])
        return next(replaced, any_value), atom
    return any_value if action.verb == "set" and attribute.valued else None, atom


def _named(atom: p.Atom, parts: list[p.Condition]) -> p.Atom:
    """The atom with a variable for each expression in it. Their equations are added to `parts`."""
    terms: list[p.Term] = []
    for term in atom.parts:
        if not is_pattern(term):
            variable = p.Var(f"#added{len(parts)}")
            parts.append(p.Unify(variable, term))
            term = variable
        terms.append(term)
    return p.Atom(atom.attribute, tuple(terms))


def _solved(part: p.Condition) -> Iterator[p.Condition]:
    """`?z = ?x + ?y` and `?z = ?x - ?y`, solved for ?x and for ?y."""
    if type(part) is p.Unify and type(part.right) is p.Apply and part.right.operators in (("+",), ("-",)):
        z, (x, y) = part.left, part.right.parts
        adding = part.right.operators == ("+",)
        yield p.Unify(x, p.Apply("+", (z, y), ("-" if adding else "+",)))
        yield p.Unify(y, p.Apply("+", (z, x) if adding else (x, z), ("-",)))
