"""Writes Python for terms.

The code reads `S`, the state: for each slot a `Belief`, or a table of them. An expression that reads
uncertain values notes their least cf in `w`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from educe.engine.codegen.unit import Unit, tuple_of
from educe.ir import program as p
from educe.ir.analysis.binding import Modes
from educe.ir.attributes import Attribute, Kind
from educe.ir.scopes import free, is_pattern
from educe.types.calendar import is_between
from educe.types.functions import BUILT_IN, RANGE
from educe.types.values import List, type_of

Scope = dict[str, str]
"""The Python name of each bound variable."""
_MEMO = "#memo"
"""In a scope: the local that remembers aggregates and negations while a join runs."""


def _is_memoizable(node: p.Node) -> bool:
    """An aggregate or a negated join. Neither can read what the join around it concludes."""
    joins = type(node) is p.Not and type(node.condition) is p.And and free(node.condition) > free(node)
    if not (joins or type(node) is p.Aggregate):
        return False
    return all(each.pure and not each.foreign for each in p.walk(node))


def may_be_temporal(term: p.Term) -> bool:
    return term.type.temporal or term.type.untyped


class TermWriter(Unit, ABC):
    def __init__(self, modes: Modes, is_scalar: Callable[[Attribute], bool]) -> None:
        super().__init__()
        self.modes = modes
        self.is_scalar = is_scalar
        self.aggregate_slots: Mapping[int, int] = {}
        self.metered = False
        """Whether its loops add the facts that they try to the context's work."""

    @abstractmethod
    def strength(self, node: p.Condition, scope: Scope) -> str: ...

    @abstractmethod
    def join(self, parts: Sequence[p.Condition], scope: Scope, counting: bool = False) -> str: ...

    def maintained(self, node: p.Reading, reading: str, otherwise: str) -> str:
        """An expression that uses the node's running total, written `{}` in `reading`, where it has one."""
        if id(node) not in self.aggregate_slots:
            return otherwise
        total = f"S[{self.constant(self.aggregate_slots[id(node)])}]"
        return f"({reading.replace('{}', total)} if {total} else {otherwise})"

    def slot(self, attribute: Attribute) -> str:
        return f"S[{self.constant(attribute.slot)}]"

    def belief(self, attribute: Attribute, parts: Sequence[p.Term], scope: Scope) -> str:
        if self.is_scalar(attribute):
            return self.slot(attribute)
        key = (
            self.pattern(part, scope) if is_pattern(part) else self.valued(part, scope) + "[0]"
            for part in parts
        )
        return f"{self.slot(attribute)}.belief({tuple_of(key)})"

    def passing(self, scope: Scope, *nodes: p.Reading) -> Scope:
        """The part of the scope that a helper function for these nodes needs."""
        names = free(*nodes)
        inner = {name: local for name, local in scope.items() if name in names}
        if _MEMO in scope and any(map(_is_memoizable, p.walk(*nodes))):
            inner[_MEMO] = scope[_MEMO]
        return inner

    def memoize(self, scope: Scope, *nodes: p.Reading, memo: str = "{}") -> None:
        """Before the loops of a join: have its aggregates and negated joins worked out once for each group.

        `memo` is an expression for where they are kept.
        """
        if _MEMO not in scope and any(map(_is_memoizable, p.walk(*nodes))):
            scope[_MEMO] = self.fresh()
            self.emit(f"{scope[_MEMO]} = {memo}")

    def memoized(self, node: p.Reading, scope: Scope, expression: str) -> str:
        """For an expression that notes no cf, and whose failure need not be remembered."""
        if memo := self._memo_key(node, scope, ""):
            return "({0}[{1}] if {1} in {0} else remember({0}, {1}, {2}))".format(*memo, expression)
        return expression

    def _memo_key(self, term: p.Reading, scope: Scope, form: str) -> tuple[str, str] | None:
        """Expressions for the memo and for the node's key in it."""
        if _MEMO not in scope or not _is_memoizable(term) or id(term.children[0]) in self.aggregate_slots:
            return None
        values = (scope.get(name, "None") for name in sorted(free(term)))
        return scope[_MEMO], tuple_of([self.constant((id(term), form)), *values])

    # Terms: each gives an expression that raises one of FAILURES if there is no value

    def literal(self, term: p.Const) -> str:
        """The node goes in, and not its value, so that shared code can tell equal constants apart."""
        return self.constant(term)

    def variable(self, local: str) -> str:
        return f"known({local})"

    def term(self, term: p.Term, scope: Scope) -> str:
        match term:
            case p.Const():
                return self.literal(term)
            case p.Var(name):
                return self.variable(scope[name])
            case p.Build(None, (head, tail)):
                rest = self.term(tail, scope)
                quick = f"{rest} if type({rest}) is List else " if rest.isidentifier() else ""
                return f"List({self.term(head, scope)}, {quick}items({rest}))"
            case p.Build(name, parts):
                return f"known(build({self.constant(name)}, {self.terms(parts, scope)}))"
            case p.Apply():
                return self._apply(term, scope)
            case p.Read(attribute, parts):
                key = tuple_of(self.term(part, scope) for part in parts)
                belief = self.slot(attribute) + ("" if self.is_scalar(attribute) else f".belief({key})")
                return f"read(w, {belief}, {self.constant(attribute.name)})"
            case p.Template(parts):
                return f"shown({', '.join(self.valued(part, scope) + '[0]' for part in parts)})"
            case p.Today(timed):
                return "S[-1].now()" if timed else "S[-1].today()"
            case p.HostCall(_, parts):
                return f"S[-1].call({self.constant(term)}, ({self.terms(parts, scope)}))"
            case p.External(solver, parts, text):
                belief = f"{self.constant(solver)}.infer({self.readings(parts, scope)})[0]"
                return f"read(w, {belief}, {self.constant(text)})"
            case p.Choice(condition, then, otherwise):
                test = self.strength(condition, scope)
                return f"({self.term(then, scope)} if decide(w, {test}) else {self.term(otherwise, scope)})"
            case p.Aggregate():
                reading = f"{{}}.value({self.constant(term.function)})"
                return self.maintained(term, reading, self.aggregate(term, scope))
        assert type(term) is p.Certainty
        return f"as_number(measured({self._certainty(term.condition, scope)}))"

    def terms(self, terms: Iterable[p.Term], scope: Scope) -> str:
        return "".join(f"{self.term(term, scope)}, " for term in terms)

    def _apply(self, term: p.Apply, scope: Scope) -> str:
        if not term.operators:
            return f"{self.constant(BUILT_IN[term.function].apply)}({self.terms(term.parts, scope)})"
        operators = [BUILT_IN[sign].apply for sign in term.operators]
        if len(operators) > 2:
            return f"chain({self.constant(operators)}, {self.terms(term.parts, scope)})"
        left, right = term.parts[:2]
        result = self.term(left, scope)
        for apply, operand in zip(operators, term.parts[1:], strict=True):
            result = f"{self.constant(apply)}({result}, {self.term(operand, scope)})"
        if term.operators in (("+",), ("-",)) and type(left) is p.Var and type(right) is p.Const:
            if type(right.value) is int:  # counting is common enough to spare it a call
                quick = f"{scope[left.name]} {term.operators[0]} {self.literal(right)}"
                return f"({quick} if type({scope[left.name]}) is int else {result})"
        if term.operators in (("+",), ("-",)) and type(left) is p.Var and type(right) is p.Var:
            one, other = (
                scope[left.name],
                scope[right.name],
            )  # a small step cannot outgrow the limit on digits
            small = f"type({one}) is int is type({other}) and -1_000_000_000 < {other} < 1_000_000_000"
            return f"({one} {term.operators[0]} {other} if {small} else {result})"
        return result

    def equality(self, left: p.Term, right: p.Term, scope: Scope) -> str:
        """Python's `==`, but for a time beside a date, which is equal on that day."""
        one, other = self.term(left, scope), self.term(right, scope)
        if not (may_be_temporal(left) and may_be_temporal(right)):
            return f"({one} == {other})"
        if not (one.isidentifier() and other.isidentifier()):
            return f"compare('=', {one}, {other})"
        return f"({one} == {other} or type({one}) is not type({other}) and same_day({one}, {other}))"

    def items(self, listed: p.Term, scope: Scope) -> str:
        """A list that is written out need not be built."""
        if items := p.written_items(listed):
            return f"({self.terms(items, scope)})"
        return f"items({self.term(listed, scope)})"

    def membership(self, node: p.Member, scope: Scope) -> str:
        if type(node.collection) is p.Apply and node.collection.function == RANGE:
            terms = [self.term(each, scope) for each in (node.item, *node.collection.parts)]
            return f"{self.constant(is_between)}({', '.join(terms)})"
        item, collection = self.term(node.item, scope), self.items(node.collection, scope)
        listed = node.collection.value if type(node.collection) is p.Const else None
        if (
            not may_be_temporal(node.item)
            or type(listed) is List
            and not any(type_of(v).temporal for v in listed)
        ):
            return f"({item} in {collection})"
        return f"is_member({item}, {collection})"

    def _certainty(self, condition: p.Condition, scope: Scope) -> str:
        if type(condition) is p.Atom and free(condition) <= scope.keys():
            attribute = condition.attribute
            value = self.pattern(condition.parts[-1], scope) if attribute.valued else "YES"
            return f"{self.belief(attribute, condition.parts[: attribute.arity], scope)}.certainty({value})"
        if type(condition) is p.Not:
            return f"-measured({self._certainty(condition.condition, scope)})"
        if type(condition) is p.Degree:
            subject = self.term(condition.subject, scope)
            return f"{self.constant(condition.term)}.degree(float({subject}))"
        fuzzy = any(type(node) is p.Degree for node in p.walk(condition))
        strength = f"measured({self.strength(condition, scope)} or None)"
        return f"max(0, {strength})" if fuzzy else strength

    def aggregate(self, term: p.Aggregate, scope: Scope) -> str:
        return self._collected("collect", term, scope)

    def _collected(self, collect: str, term: p.Aggregate, scope: Scope) -> str:
        arguments = f"{self.constant(term.function)}, {term.distinct}, {self._matches(term, scope)}"
        if memo := self._memo_key(term, scope, collect):
            return f"recall(w, {', '.join(memo)}, {collect}, {arguments})"
        return f"{collect}(w, {arguments})"

    def _matches(self, term: p.Aggregate, scope: Scope) -> str:
        parts, pattern = p.conjuncts(term.condition), term.term
        if not is_pattern(pattern):
            pattern = p.Var(f"#{self.fresh()}")
            parts = (*parts, p.Unify(pattern, term.term))
        # An empty cell is one match; a missing answer or an undecided rule may stand for any number.
        many = any(
            r.attribute.derived or r.attribute.kind is Kind.MULTI for r in p.references(term.condition)
        )
        inner = self.passing(scope, term)
        arguments = ["S", *inner.values()]
        with self.function(*arguments) as name, self.block("for _ in ONCE:"):
            self.emit("summaries = S[-1].summaries")
            strength = self.join(parts, inner, counting=True)
            open_ended = "S[-1].summaries > summaries"
            if many:
                open_ended += f" or UNKNOWN in {tuple_of(inner.values())}"
            self.emit(f"yield {self.pattern(pattern, inner)}, {strength}, not {strength} and ({open_ended})")
        return f"{name}({', '.join(arguments)})"

    def valued(self, term: p.Term, scope: Scope) -> str:
        """An expression for the value and its cf, which are `UNKNOWN` and 0 if there is no value."""
        if type(term) is p.Const:
            return f"({self.literal(term)}, 1)"
        if type(term) is p.Read and self.is_scalar(term.attribute):
            return f"({self.slot(term.attribute)}.value, {self.slot(term.attribute)}.cf)"
        return self._guarded(term, scope, lambda inner: f"{self.term(term, inner)}, w[0]", "UNKNOWN, 0")

    def _guarded(self, node: p.Reading, scope: Scope, result: Callable[[Scope], str], otherwise: str) -> str:
        inner = self.passing(scope, node)
        arguments = ["S", *inner.values()]
        with self.function(*arguments) as name:
            self.emit("w = [1]")
            self.emit(f"try: return {result(inner)}")
            self.emit(f"except FAILURES: return {otherwise}")
        return f"{name}({', '.join(arguments)})"

    def readings(self, readings: Sequence[p.Reading], scope: Scope) -> str:
        def reading(node: Any) -> str:
            if type(node) is p.Whole and len(node.parts) < node.attribute.arity:
                return f"{self.slot(node.attribute)}.weighed(None, ())"
            if type(node) is p.Whole:
                return self.belief(node.attribute, node.parts, scope)
            return self.strength(node, scope) if isinstance(node, p.Condition) else self.valued(node, scope)

        return tuple_of(map(reading, readings))

    def pattern(self, term: p.Term, scope: Scope) -> str:
        """The value of a pattern whose variables are bound, perhaps to `UNKNOWN`."""
        if type(term) is p.Build:
            return f"build({self.constant(term.name)}, {', '.join(self.pattern(part, scope) for part in term.parts)})"
        return scope[term.name] if type(term) is p.Var else self.term(term, scope)
