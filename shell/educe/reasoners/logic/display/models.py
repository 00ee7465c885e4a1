"""A model in the names of its problem."""

from __future__ import annotations

from typing import Any

from educe.messages import Words
from educe.messages import logic as m
from educe.reasoners.logic import formulas as f
from educe.reasoners.logic.certificates import Model
from educe.reasoners.logic.formulas import Problem, Term


def describe(problem: Problem, model: Model) -> dict[str, Any]:
    return _assignment(problem, model) if problem.is_propositional else _structure(problem, model)


def _assignment(problem: Problem, model: Model) -> dict[str, bool]:
    def value(term: Term) -> int:
        return model.values.get((term[0], *map(value, term[1:])), 0)

    truths = {f.show_term(atom): bool(value(atom)) for atom in problem.atoms}
    if problem.format == "dimacs":
        return {name: truths[name] for name in sorted(truths, key=int)}
    return truths


def _structure(problem: Problem, model: Model) -> dict[str, Any]:
    listed: dict[str, list[Term]] = {symbol: [] for symbol in problem.symbols}
    for key in sorted(model.values):
        listed.get(key[0], []).append(key)
    functions: dict[str, int] = {}
    predicates: dict[str, Any] = {}
    for symbol, keys in listed.items():
        name, arity = f.name_of(symbol), f.arity_of(symbol)
        if f.is_predicate(symbol):
            name = f"{name}/{arity}" if name in predicates else name
            predicates[name] = [list(key[1:]) for key in keys] if arity else bool(keys)
        elif keys:
            functions |= {f.show_term(key): model.values[key] for key in keys}
        else:
            functions[f"{name}(…)" if arity else name] = 0
    return {"domain": list(range(model.size)), "functions": functions, "predicates": predicates}


def show_assignment(title: Words, truths: dict[str, bool]) -> Words:
    pairs = ", ".join([f"{name} = {str(truth).lower()}" for name, truth in truths.items()])
    return m.ASSIGNMENT(model=title, values=pairs) if pairs else m.ANY_ASSIGNMENT(model=title)


def show_structure(title: Words, structure: dict[str, Any]) -> tuple[Words, list[Words]]:
    """A heading, and under it a line for the constants, for each function and for each predicate."""
    by_function: dict[str, list[str]] = {}
    for term, thing in structure["functions"].items():
        by_function.setdefault(term.rpartition("(")[0], []).append(f"{term} = {thing}")
    lines: list[Words] = [", ".join(entries) for entries in by_function.values()]
    for name, rows in structure["predicates"].items():
        if isinstance(rows, bool):
            lines.append(m.IS_TRUE(name=name) if rows else m.IS_FALSE(name=name))
        elif things := ", ".join(str(tuple(row) if len(row) > 1 else row[0]) for row in rows):
            lines.append(m.TRUE_OF(name=name, things=things))
        else:
            lines.append(m.TRUE_OF_NOTHING(name=name))
    return m.STRUCTURE(model=title, domain=f"{{{', '.join(map(str, structure['domain']))}}}"), lines
