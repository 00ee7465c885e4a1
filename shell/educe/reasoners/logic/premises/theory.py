"""A knowledge base as logic: its axioms, and those of its rules that are plain implications.

`name(arguments) is value` becomes a predicate with the value as its last argument.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from copy import copy
from functools import cached_property, lru_cache
from itertools import combinations
from math import comb

from educe.errors import Span
from educe.ir import program as p
from educe.ir.attributes import Attribute, Fact
from educe.reasoners.logic import formulas as f
from educe.reasoners.logic.formats.notation import Notation
from educe.reasoners.logic.formulas import Formula, Premise, Problem, Term
from educe.reasoners.logic.premises.links import linked
from educe.syntax import nodes as s
from educe.types.values import NO, UNKNOWN, YES, List, Structure, Value, fold, spell, spell_name, type_of

_MOST_REMEMBERED = 20_000
_MOST_GROUPS = 1_000
"""`at least` is spelt out as a disjunction of this many conjunctions at most."""


class _NotLogic(Exception):
    """The rule uses `not`, arithmetic or something else that an implication does not say."""


class ProgramNotation(Notation):
    """The notation of formulas that speak of a knowledge base."""

    def __init__(self, program: p.Program) -> None:
        super().__init__()
        self.program = program
        self.spellings |= {key: word for key, word in program.words.items() if type_of(word).textual}
        self.predicates |= {key: (a.name, a.arity + a.valued, a.span) for key, a in program.names.items()}
        domains = (domain for a in program.attributes for domain in (a.domain, *a.field_domains))
        self.words = {*program.words.values(), *(word for each in domains for word in each.choices.values())}
        """The words of the program, in each spelling that its declarations give them."""

    def copy(self) -> ProgramNotation:
        twin = copy(self)
        twin.spellings, twin.values, twin.predicates = (
            {**self.spellings},
            {**self.values},
            {**self.predicates},
        )
        return twin

    def question(self, span: Span, outer: Collection[str] = (), arrow_sequent: bool = False) -> Problem:
        """The predicates that a question brings of its own are forgotten after it."""
        known = len(self.predicates)
        try:
            return super().question(span, outer, arrow_sequent)
        finally:
            while len(self.predicates) > known:
                self.predicates.popitem()

    def is_valued(self, name: str) -> bool:
        attribute = self.program.names.get(fold(name))
        return attribute is not None and attribute.valued

    def attribute(self, symbol: str) -> Attribute | None:
        return self.program.names.get(fold(f.name_of(symbol).strip("'"))) if symbol != f.EQUALS else None

    def attributes_in(self, problem: Problem) -> list[Attribute]:
        return [attribute for atom in problem.atoms if (attribute := self.attribute(atom[0]))]

    def things_in(self, problem: Problem) -> list[p.Term]:
        """Its constants, as values of the knowledge base."""
        return [p.Const(self.values[term]) for term in f.proper_terms(*problem.atoms) if term in self.values]

    def proposition(self, attribute: Attribute, row: list[Term]) -> Formula:
        return f.atom(self.predicate(attribute.name, attribute.span, *row))

    def value(self, value: Value) -> Term:
        if isinstance(value, Structure):
            name = self.spellings.get(fold(value.name), value.name)
            return f.function(spell_name(name), *map(self.value, value.arguments))
        if isinstance(value, List):
            return _list([*map(self.value, value), f.function("[]")])
        value = repr(value) if value is YES or value is NO else value
        if type_of(value).textual and (word := self.spellings.get(fold(value))):
            # Other text is exact: "PRO" is the word `pro` only where a formula names that word.
            value = word if value in self.words or f.function(spell(word)) in self.values else value
        return f.function(spell(value))


def _list(parts: list[Term]) -> Term:
    *items, term = parts
    for item in reversed(items):
        term = f.function("[|]", item, term)
    return term


class ProvingSolver:
    """The base of the solver of `provable`, by which a theory knows the rules that call the prover."""


class Theory:
    def __init__(self, program: p.Program) -> None:
        self.program = program
        self.names = ProgramNotation(program)

    def for_query(self) -> Theory:
        """A copy whose notation may learn a query's spellings, so that a loaded program does not change."""
        twin = Theory(self.program)
        vars(twin).update(axioms=self.axioms, names=self.names.copy())
        return twin

    @cached_property
    def symbols_of(self) -> Callable[[Formula], list[str]]:
        return lru_cache(maxsize=_MOST_REMEMBERED)(lambda formula: f.symbols(*f.atoms(formula)))

    @cached_property
    def axioms(self) -> list[Premise]:
        return [self.names.axiom(st.formula) for st in self.program.statements if isinstance(st, s.Axiom)]

    @cached_property
    def rules(self) -> dict[p.Rule, Premise]:
        found = {}
        for rule in self.program.rules:
            if rule.cf == 1 and rule.priority == 0 and not rule.head.attribute.score:
                try:
                    condition, head = self._condition(rule.condition), self._condition(rule.head)
                except _NotLogic:
                    continue
                formula = head if condition == f.TRUE else Formula("implies", (condition, head))
                if not f.too_deep(formula):
                    found[rule] = Premise(f.closed(formula), rule.cite())
        return found

    @cached_property
    def _names_in_rules(self) -> list[list[Attribute]]:
        return [[each.attribute for each in p.references(rule.head, rule.condition)] for rule in self.rules]

    @cached_property
    def _names_in_axioms(self) -> list[Attribute]:
        return self.names.attributes_in(Problem(self.axioms))

    def around(self, question: Problem) -> tuple[list[Premise], list[Attribute]]:
        """The axioms, and the rules and names that are linked to them or to the question."""
        seeds = self.names.attributes_in(question) + self._names_in_axioms
        names = linked(self._names_in_rules, seeds if question.goals else self.program.names.values())
        rules = zip(self.rules.values(), self._names_in_rules, strict=True)
        return self.axioms + [premise for premise, used in rules if used[0] in names], list(names)

    def _resting_on(self, attributes: Iterable[Attribute]) -> set[Attribute]:
        """These names, and all that are worked out from them."""
        found = set(stack := list(attributes))
        for attribute in stack:
            stack += (more := self._readers.get(attribute, set()) - found)
            found |= more
        return found

    @cached_property
    def _readers(self) -> dict[Attribute | None, set[Attribute]]:
        readers: dict[Attribute | None, set[Attribute]] = {}
        for attribute in self.program.attributes:
            read = [reference.attribute for reference in p.references(*_inputs(attribute))]
            for other in [attribute.inherits, *read]:
                readers.setdefault(other, set()).add(attribute)
        return readers

    @cached_property
    def after_proofs(self) -> set[Attribute]:
        """The attributes that depend on a `provable`. A proof may not read them, or it would depend on itself."""

        def calls(attribute: Attribute) -> bool:
            nodes = p.walk(*_inputs(attribute))
            return any(
                isinstance(node, p.External) and isinstance(node.solver, ProvingSolver) for node in nodes
            )

        return self._resting_on(filter(calls, self.program.attributes))

    @cached_property
    def beyond_logic(self) -> set[Attribute]:
        """The attributes that can hold for reasons that the premises do not state, or that can have endless rows."""
        attributes = self.program.attributes
        return self._resting_on(
            a for a in attributes if a.provider or a.inherits or not all(map(self._is_plain, a.rules))
        )

    def _is_plain(self, rule: p.Rule) -> bool:
        """Whether the rule is a premise that builds no values and binds all its variables from stored rows."""
        nodes = list(p.walk(rule.head, rule.condition))
        atoms = (part for part in p.conjuncts(rule.condition) if type(part) is p.Atom)
        listed = (atom for atom in atoms if not (atom.attribute.asked or atom.attribute.score))
        bound = {part for atom in listed for part in atom.parts}
        closed = all(node in bound for node in nodes if type(node) is p.Var)
        return rule in self.rules and closed and not any(node.invents for node in nodes)

    @cached_property
    def denials(self) -> dict[Attribute, list[Fact]]:
        """The facts stated with `not`."""
        attributes = self.program.attributes
        found = {a: [fact for fact in [*a.facts, *a.denials] if fact.cf == -1] for a in attributes}
        return {a: [fact for fact in facts if UNKNOWN not in fact.row] for a, facts in found.items()}

    def _condition(self, node: p.Condition) -> Formula:
        match node:
            case p.Atom(attribute, parts):
                return self.names.proposition(attribute, [*map(self._term, parts)])
            case p.HasValue(attribute, parts) if attribute.valued:
                value = self.names.proposition(attribute, [*map(self._term, parts), "value"])
                return f.quantify("exists", ["value"], value)
            case p.Junction(needed=count, parts=parts) if (
                count == 1 or comb(len(parts), count) <= _MOST_GROUPS
            ):
                groups = combinations(map(self._condition, parts), count)
                return f.join("or", [f.join("and", group) for group in groups])
            case p.Comparison(operator="=", left=left, right=right):
                return self._equation(left, right)
            case p.Compare("!=", left, right) if p.Read not in (type(left), type(right)):
                return f.negation(self._equation(left, right))
            case p.Member(item, p.Const(List() as values)):
                return f.join("or", [self._equation(item, p.Const(value)) for value in values])
        raise _NotLogic

    def _equation(self, left: p.Term, right: p.Term) -> Formula:
        if isinstance(left, p.Read) and isinstance(right, p.Read):
            both = [self._equation(side, p.Var("value")) for side in (left, right)]
            return f.quantify("exists", ["value"], f.join("and", both))
        for read, value in ((left, right), (right, left)):
            if isinstance(read, p.Read) and read.attribute.valued:
                return self._condition(p.Atom(read.attribute, (*read.parts, value)))
        return f.atom((f.EQUALS, self._term(left), self._term(right)))

    def _term(self, node: p.Term) -> Term:
        match node:
            case p.Const(value):
                return self.names.value(value)
            case p.Var(name):
                return name
            case p.Build(name, parts):
                arguments = [*map(self._term, parts)]
                return self.names.function(name, *arguments) if name else _list(arguments)
        raise _NotLogic


def _inputs(attribute: Attribute) -> list[p.Reading]:
    providers = filter(None, [attribute.provider, attribute.estimate])
    reads = [read for provider in providers for read in provider.reads]
    return [*(rule.condition for rule in attribute.rules), *reads]
