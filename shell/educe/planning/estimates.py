"""The estimate of a plan, for any state."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace

from educe.engine.probe import bind_patterns
from educe.engine.statespace.queries import TermQuery, unfold
from educe.engine.statespace.store import State, StateStore
from educe.engine.statespace.views import Views
from educe.engine.statespace.writer import can_be_crisp, reads_of
from educe.errors import Error
from educe.ir import program as p
from educe.ir.attributes import Kind
from educe.ir.scopes import free
from educe.planning.problem import Cost
from educe.types import INTEGER
from educe.types.arithmetic import total
from educe.types.functions import FAILURES, NoValue
from educe.types.values import UNKNOWN, Row, Value, is_number, negative, spell

_MOST_PREDICTIONS = 50_000


class AdditiveTerm(dict[int, Cost]):
    """A sum or count to which each changing fact adds an amount of its own, as in the Manhattan distance.

    The amounts are remembered by the numbers of the differences, so a state need not be loaded to be summed.
    """

    def __init__(self, views: Views, term: p.Aggregate, atom: p.Atom) -> None:
        self.store = store = views.store
        self.atom = atom
        self.names = sorted(free(atom))
        rest = p.And(tuple(part for part in p.conjuncts(term.condition) if part is not atom))
        self.share = TermQuery(views, replace(term, condition=rest, shared=set(self.names)), self.names)
        self.plus: Callable[[Iterable[Cost], Cost], Cost] = sum
        """Python's own sum is the quickest, and is exact while all amounts are whole."""
        self.base: Cost = total([self._amount(row) for row in store.plain[atom.attribute].start_rows])

    def _amount(self, row: Row) -> Cost:
        bindings = bind_patterns(self.atom.parts, row, {})
        amount: Cost = 0 if bindings is None else self.share.value(*(bindings[name] for name in self.names))
        if not is_number(amount):
            raise NoValue("a term has no value")
        if not INTEGER.holds(amount):
            self.plus = _exact_sum
        return amount

    def __missing__(self, number: int) -> Cost:
        fact = self.store.differences[number]
        amount = self._amount(fact.subject) if fact.attribute is self.atom.attribute else 0
        self[number] = amount if number > 0 else negative(amount)
        return self[number]


def _exact_sum(amounts: Iterable[Cost], start: Cost) -> Cost:
    return total([start, *amounts])


def _changing_atom(store: StateStore, term: p.Aggregate) -> p.Atom | None:
    """The only part of an aggregate that varies, if that is a plain fact."""
    varying = [reference for reference in p.references(term) if reference.attribute in store.varying]
    if term.function in ("sum", "count") and not term.distinct and len(varying) == 1:
        for part in p.conjuncts(term.condition):
            if type(part) is p.Atom and part is varying[0] and part.attribute in store.plain:
                return part
    return None


class StateFunction:
    """The value of a term in any state, from the additive terms in it where that is all that varies."""

    def __init__(self, views: Views, term: p.Term) -> None:
        self.views = views
        self.store = store = views.store
        self.whole = TermQuery(views, term)
        self.parts: dict[str, AdditiveTerm] = {}
        rest = self._without_additive(term)
        self.combine = None if type(rest) is p.Var else TermQuery(views, rest, list(self.parts))
        """Gives the term from the sums of its additive parts, unless it is just one of those."""
        self.additive = bool(self.parts) and store.is_static(rest)

    def _without_additive(self, term: p.Term) -> p.Term:
        if type(term) is p.Apply:
            return term.mapped(self._without_additive)
        if type(term) is p.Aggregate and (atom := _changing_atom(self.store, term)):
            name = f"#sum{len(self.parts)}"
            try:
                self.parts[name] = AdditiveTerm(self.views, term, atom)
            except NoValue:
                return term
            return p.Var(name)
        return term

    def of(self, state: State) -> Value:
        if self.additive:
            try:
                sums = []
                for part in self.parts.values():
                    amounts = list(map(part.__getitem__, state))
                    sums.append(part.plus(amounts, part.base))
            except FAILURES:
                self.additive = False
            else:
                return self.combine.value(*sums) if self.combine else sums[0]
        self.store.load(state)
        return self.whole.value()


def _features(views: Views, term: p.Term) -> list[StateFunction]:
    """The inputs of the learnt model that gives the term, if they are certain formulas on the state."""
    store = views.store
    provider = term.attribute.provider if type(term) is p.Read and not term.parts else None
    features = []
    for attribute in reads_of(*provider.reads) if provider else ():
        if attribute in store.varying:
            formula = unfold(store, p.Read(attribute, ()))
            single = not attribute.arity and attribute.kind is Kind.SINGLE
            if not single or not can_be_crisp(formula) or views.under(reads_of(formula)) is None:
                return []
            features.append(StateFunction(views, formula))
    return features


class Estimate:
    def __init__(self, views: Views, plan: p.Plan) -> None:
        assert plan.estimate
        self.span = plan.span
        term = unfold(views.store, plan.estimate)
        self.function = StateFunction(views, term)
        self.features = _features(views, term)
        self.predictions: dict[Row, Value] = {}
        """A learnt model is slow to ask, and many states have the same features."""
        self.lacking = False
        """It has had no value in some state."""

    def of(self, state: State) -> Cost:
        value: Cost = self._remembered(state) if self.features else self.function.of(state)
        if type(value) is int or is_number(value):  # the call would show in a search's time
            return value
        if value is not UNKNOWN:
            raise Error(
                f"the estimate is {spell(value)}, which is not a number", self.span, code="invalid-estimate"
            )
        self.lacking = True
        return 0  # the one guess that never overshoots; the result says so

    def _remembered(self, state: State) -> Value:
        key = tuple([feature.of(state) for feature in self.features])
        if UNKNOWN in key or key not in self.predictions:
            if len(self.predictions) > _MOST_PREDICTIONS:
                self.predictions.clear()
            self.predictions[key] = self.function.of(state)
        return self.predictions[key]
