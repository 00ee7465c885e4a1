"""Formulas and problems, and how they are written.

A term is a variable or a tuple of a symbol and its arguments. A variable is a name in a formula and
a number in a clause. An atom has the shape of a term, and a literal is a sign with an atom.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from educe.messages import Words
from educe.messages import logic as m

Term: TypeAlias = Any
Literal: TypeAlias = tuple[bool, Term]
Literals: TypeAlias = tuple[Literal, ...]

EQUALS = "="
DEPTH = 150
"""How deep formulas and terms may be nested. Every pass over them relies on this bound."""


def function(name: str, *arguments: Term) -> Term:
    """A symbol carries its kind and arity, so that one name can serve as several."""
    return (f"{name}/f{len(arguments)}", *arguments)


def predicate(name: str, *arguments: Term) -> Term:
    return (f"{name}/p{len(arguments)}", *arguments)


def name_of(symbol: str) -> str:
    return symbol.rpartition("/")[0]


def arity_of(symbol: str) -> int:
    return int(symbol.rpartition("/")[2][1:])


def is_predicate(symbol: str) -> bool:
    return symbol.rpartition("/")[2][0] == "p"


class Formula(NamedTuple):
    kind: str
    """`atom`, `not`, `and`, `or`, `implies`, `iff`, `forall` or `exists`."""
    parts: tuple[Formula, ...] = ()
    term: Term = None
    """The atom, or the names that a quantifier binds."""

    def __str__(self) -> str:
        return show(self)


TRUE = Formula("and")
FALSE = Formula("or")
QUANTIFIERS = ("forall", "exists")


def atom(term: Term) -> Formula:
    return Formula("atom", (), term)


def negation(formula: Formula) -> Formula:
    return Formula("not", (formula,))


def literal(sign: bool, term: Term) -> Formula:
    return atom(term) if sign else negation(atom(term))


def join(kind: str, parts: Iterable[Formula]) -> Formula:
    parts = tuple(parts)
    return parts[0] if len(parts) == 1 else Formula(kind, parts)


def quantify(kind: str, names: Iterable[str], body: Formula) -> Formula:
    names = tuple(dict.fromkeys(names))
    return Formula(kind, (body,), names) if names else body


def closed(formula: Formula) -> Formula:
    return quantify("forall", free_variables(formula), formula)


def subformulas(*formulas: Formula) -> Iterator[Formula]:
    stack = list(reversed(formulas))
    while stack:
        formula = stack.pop()
        yield formula
        stack += formula.parts[::-1]


def subterms(*terms: Term) -> Iterator[Term]:
    stack = list(reversed(terms))
    while stack:
        term = stack.pop()
        yield term
        if type(term) is tuple:
            stack += term[:0:-1]


def variables(*terms: Term) -> list[Any]:
    found: dict[Any, None] = {}
    stack = list(terms[::-1])
    while stack:
        if type(term := stack.pop()) is tuple:
            stack += term[:0:-1]
        else:
            found[term] = None
    return list(found)


def variables_in(literals: Literals) -> list[Any]:
    return variables(*[atom for _, atom in literals])


def proper_terms(*atoms: Term) -> list[Term]:
    """The terms within these atoms that are no variable."""
    arguments = [argument for atom in atoms for argument in atom[1:]]
    return [term for term in dict.fromkeys(subterms(*arguments)) if type(term) is tuple]


def atoms(*formulas: Formula) -> list[Term]:
    found: dict[Term, None] = {}
    stack = list(formulas[::-1])
    while stack:
        kind, parts, term = stack.pop()
        if kind == "atom":
            found[term] = None
        else:
            stack += parts[::-1]
    return list(found)


def symbols(*terms: Term) -> list[str]:
    found = dict.fromkeys(term[0] for term in subterms(*terms) if type(term) is tuple)
    return [symbol for symbol in found if symbol != EQUALS]


def free_variables(formula: Formula) -> list[str]:
    if formula.kind == "atom":
        return variables(formula.term) if len(formula.term) > 1 else []
    found = dict.fromkeys([name for part in formula.parts for name in free_variables(part)])
    return [name for name in found if name not in (formula.term or ())]


def assign(term: Term, values: dict[Any, Term]) -> Term:
    """The term with values for some of its variables."""
    if type(term) is not tuple:
        return values.get(term, term)
    return (term[0], *[assign(argument, values) for argument in term[1:]])


def instance(formula: Formula, values: dict[str, Term]) -> Formula:
    """The formula with ground terms for some of its free variables."""
    if formula.kind == "atom":
        return atom(assign(formula.term, values))
    free = {name: value for name, value in values.items() if name not in (formula.term or ())}
    return formula._replace(parts=tuple([instance(part, free) for part in formula.parts]))


def too_deep(*formulas: Formula) -> bool:
    level = list(formulas)
    terms: list[Term] = []
    for _ in range(DEPTH):
        terms = [argument for term in terms if type(term) is tuple for argument in term[1:]]
        terms += [term for kind, _, term in level if kind == "atom"]
        level = [inner for _, parts, _ in level for inner in parts]
        if not level and not terms:
            return False
    return True


def is_propositional(*formulas: Formula) -> bool:
    parts = list(formulas)
    for kind, inner, term in parts:
        if kind in QUANTIFIERS or (kind == "atom" and term[0] == EQUALS):
            return False
        parts += inner
    return True


class Premise(NamedTuple):
    formula: Formula
    label: Words = m.PREMISE()
    """How a proof cites it."""
    supports: bool = False
    """Whether it is part of the question, and so in the set of support from which a search may start."""


@dataclass(frozen=True)
class Problem:
    """Does some goal follow from the premises? Without a goal: do they contradict each other?"""

    premises: list[Premise]
    goals: list[Formula] = field(default_factory=list)
    name: str | None = None
    """Set for a problem that comes from a file, as is `format`."""
    format: str | None = None
    wants_answers: bool = True
    """False for a conjecture of TPTP, which, unlike a question there, asks for no values."""

    @cached_property
    def claims(self) -> list[Premise]:
        """The premises and the negated goals. A counter-model satisfies them all; a proof refutes them."""
        return self.premises + [Premise(negation(goal), m.NEGATED_CONCLUSION(), True) for goal in self.goals]

    @cached_property
    def formulas(self) -> list[Formula]:
        return [premise.formula for premise in self.premises] + self.goals

    @cached_property
    def atoms(self) -> list[Term]:
        return atoms(*self.formulas)

    @cached_property
    def symbols(self) -> list[str]:
        return symbols(*self.atoms)

    @cached_property
    def is_propositional(self) -> bool:
        return self.format == "dimacs" or is_propositional(*self.formulas)

    @property
    def is_too_deep(self) -> bool:
        """DIMACS has only flat clauses, and so many that it pays not to look at them."""
        return self.format != "dimacs" and too_deep(*self.formulas)


# Writing

_SIGNS = {"and": " ∧ ", "or": " ∨ ", "implies": " → ", "iff": " ↔ ", "forall": "∀", "exists": "∃"}
Namer: TypeAlias = Callable[[Any], str]


def primes(count: int) -> str:
    """The mark that tells variables of the same name apart: x, x′, x′′ and so on."""
    return "′" * count if count <= 3 else f"′{count}′"


def show_term(term: Term, variable: Namer = str) -> str:
    if type(term) is not tuple:
        return variable(term)
    if len(term) == 1:
        return name_of(term[0])
    arguments = [show_term(argument, variable) for argument in term[1:]]
    if term[0] == EQUALS:
        return " = ".join(arguments)
    return f"{name_of(term[0])}({', '.join(arguments)})"


def show_literal(literal: Literal, variable: Namer = str) -> str:
    sign, term = literal
    if not sign and term[0] == EQUALS:
        return f"{show_term(term[1], variable)} ≠ {show_term(term[2], variable)}"
    return ("" if sign else "¬") + show_term(term, variable)


def show_clause(literals: Literals, variable: Namer = str) -> str:
    return " ∨ ".join([show_literal(literal, variable) for literal in literals]) or "□"


def show(formula: Formula, inner: bool = False) -> str:
    """Every inner connective gets brackets, so that no reader needs to know their precedence."""
    kind, parts, term = formula
    if kind == "atom":
        return show_term(term)
    if kind == "not":
        return show_literal((False, parts[0].term)) if parts[0].kind == "atom" else f"¬{show(parts[0], True)}"
    if kind in QUANTIFIERS:
        return " ".join([*(_SIGNS[kind] + name for name in term), show(parts[0], True)])
    if not parts:
        return "true" if kind == "and" else "false"
    text = _SIGNS[kind].join([show(part, True) for part in parts])
    return f"({text})" if inner else text
