"""Type inference over joins.

Values of different types never match, so a join of two declared types that cannot meet is refused, and an
untyped field is read as the type that it is joined with. A time beside a date is the exception: `=` compares
them by the day, so it must not be turned into an index lookup.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cache
from itertools import combinations, product
from typing import NamedTuple, TypeAlias

from educe.errors import Error
from educe.ir import program as p
from educe.ir.analysis.binding import Modes
from educe.ir.analysis.strata import strong_components
from educe.ir.attributes import Attribute
from educe.ir.printer import Printer
from educe.ir.scopes import free
from educe.types import ANY, NUMBER, TEXT, ValueType, type_of
from educe.types.functions import BUILT_IN
from educe.types.notation import number_readings
from educe.types.values import List


class Column(NamedTuple):
    attribute: Attribute
    position: int

    def __str__(self) -> str:
        attribute, position = self
        if position == attribute.arity:
            return f"`{attribute.name}`"
        name = attribute.fields[position] if attribute.fields else f"argument {position + 1}"
        return f"{name} of `{attribute.name}`"


Origin: TypeAlias = Column | ValueType
"""Where a value comes from: a column, or a computation of some type."""
Branches: TypeAlias = tuple[tuple[int, int], ...]
"""The branch taken at each `or` on the way down to a node."""


class _Site(NamedTuple):
    origin: Origin
    branches: Branches
    binds: bool


class _Join(NamedTuple):
    left: Origin
    right: Origin
    exact: bool
    """A shared variable, and not a comparison."""
    written: str | None = None
    """The constant on the right, if it is one."""


def _together(one: Branches, other: Branches) -> bool:
    taken = dict(one)
    return all(taken.get(junction, branch) == branch for junction, branch in other)


class _RuleSites:
    """Where each variable of one rule stands, and what is compared with what."""

    def __init__(self, condition: p.Condition) -> None:
        self.sites: dict[tuple[str, int], list[_Site]] = {}
        """By a variable's name and the scope that owns it."""
        self.tests: list[tuple[p.Node, dict[str, int], Branches]] = []
        self.visit(condition, {}, (), True)
        self.equations = [test for test in self.tests if type(test[0]) is p.Unify]
        self.bound = {key for key, sites in self.sites.items() if any(site.binds for site in sites)}
        self.moments: dict[tuple[str, int], p.Node] = {}
        """The variables that one equation gives a date or a time, which their other equations only compare."""
        sides = [
            (_key(variable, owners), term, node, owners, branches)
            for node, owners, branches in self.equations
            for variable, term in (node.children, node.children[::-1])
            if type(variable) is p.Var and _key(variable, owners) not in self.bound
        ]
        for key, term, node, _, branches in sides:
            if isinstance(term, p.Term) and type(term) is not p.Var and term.type.temporal:
                if all(other[: len(branches)] == branches for each, *_, other in sides if each == key):
                    self.moments.setdefault(key, node)
        for key, term, node, owners, branches in sides:
            if self.moments.get(key, node) is node:
                found = [_Site(origin, branches, True) for origin in self.origins(term, owners, branches)]
                self.sites.setdefault(key, []).extend(found)

    def visit(
        self,
        node: p.Node,
        owners: dict[str, int],
        branches: Branches,
        binds: bool,
        own: Set[str] = frozenset(),
    ) -> None:
        """An atom under `not` binds only the variables that are the negation's `own`."""
        own = own if node.monotone or isinstance(node, p.Reference) else frozenset()
        if isinstance(node, p.Scope):
            local = free(*node.children) - node.shared
            owners, own = owners | dict.fromkeys(local, id(node)), own | local
        if isinstance(node, p.Reference):
            for position, part in enumerate(node.parts):
                if type(part) is p.Var and not part.anonymous:
                    gives = type(node) is p.Atom and (binds or part.name in own)
                    site = _Site(Column(node.attribute, position), branches, gives)
                    self.sites.setdefault(_key(part, owners), []).append(site)
        elif isinstance(node, p.ValueTest | p.Apply | p.Aggregate):
            self.tests.append((node, owners, branches))
        splits = isinstance(node, p.Junction) and node.needed < len(node.parts) or type(node) is p.Choice
        for number, child in enumerate(node.children):
            if child.children:
                below = (*branches, (id(node), number)) if splits else branches
                self.visit(child, owners, below, binds if node.monotone else type(node) is p.Aggregate, own)

    def origins(self, term: p.Node, owners: dict[str, int], branches: Branches) -> list[Origin]:
        if type(term) is p.Var:
            sites = self.sites.get(_key(term, owners), ())
            return [site.origin for site in sites if _together(site.branches, branches)] or [ANY]
        if type(term) is p.Read and term.attribute.valued:
            return [Column(term.attribute, term.attribute.arity)]
        return [term.type if isinstance(term, p.Term) and type(term) is not p.Const else ANY]

    def is_bound_before(self, term: p.Node, owners: dict[str, int], branches: Branches) -> bool:
        """Whether it has its value before the innermost of these branches is taken."""
        sites = self.sites.get(_key(term, owners), ()) if type(term) is p.Var else ()
        return any(s.binds and s.branches == branches[:n] for s in sites for n in range(len(branches)))

    def joins(self) -> Iterator[_Join]:
        for sites in self.sites.values():
            for one, other in combinations(sites, 2):
                if _together(one.branches, other.branches):
                    yield _Join(one.origin, other.origin, True)
        for node, owners, branches in self.tests:
            if isinstance(node, p.ValueTest):
                yield from self._compared(node, owners, branches)
            elif type(node) is p.Apply and not (takes := BUILT_IN[node.function].takes).untyped:
                for part in node.parts:
                    yield from (
                        _Join(each, takes, False, "") for each in self.origins(part, owners, branches)
                    )
            elif type(node) is p.Aggregate and node.type.numeric and node.function != "count":
                yield from (
                    _Join(each, node.type, False, "") for each in self.origins(node.term, owners, branches)
                )

    def _compared(self, node: p.ValueTest, owners: dict[str, int], branches: Branches) -> Iterator[_Join]:
        left, right = sorted(node.children, key=lambda term: type(term) is p.Const)
        if type(node) is p.Member and right is not node.collection:
            return
        lefts = self.origins(left, owners, branches)
        if type(right) is p.Const:
            values = (
                list(right.value) if type(right.value) is List and type(node) is p.Member else [right.value]
            )
            if len(set(map(type_of, values))) == 1 and type(left) is p.Var:
                yield from (
                    _Join(each, type_of(values[0]), False, Printer()(p.Const(values[0]))) for each in lefts
                )
        elif type(node) is not p.Member:
            yield from (_Join(*pair, False) for pair in product(lefts, self.origins(right, owners, branches)))


def _key(variable: p.Var, owners: dict[str, int]) -> tuple[str, int]:
    return variable.name, owners.get(variable.name, 0)


class Joins:
    def __init__(self, program: p.Program) -> None:
        self.program = program
        self._flows: dict[Column, dict[Origin, None]] = {}
        """For each column, what rules and actions put into it."""
        self._joins: dict[_Join, p.Labelled] = {}
        self._rules: list[tuple[p.Labelled, _RuleSites]] = []
        self._sources: dict[Column, frozenset[Origin]] = {}
        self._changed = {
            a.attribute
            for rule in (*program.action_rules, *program.moves)
            for a in rule.actions
            if a.verb != "remove"
        }
        concluding = (rule for attribute in program.attributes for rule in attribute.rules)
        for rule in (*concluding, *program.action_rules, *program.moves):
            if rule not in program.repeats:
                self._read(rule)

    def _read(self, rule: p.Labelled) -> None:
        if isinstance(rule, p.Rule) and not rule.has_variables:
            self._flow(rule.head.attribute, rule.head.parts, None)
            return
        sites = _RuleSites(rule.condition)
        if isinstance(rule, p.Rule):
            self._flow(rule.head.attribute, rule.head.parts, sites)
        for action in rule.actions if isinstance(rule, p.ActionRule) else ():
            for term in filter(None, action.terms):
                sites.visit(term, {}, (), False)
            if action.attribute and action.verb in ("add", "set", "change"):
                self._flow(action.attribute, action.terms, sites)
        for join in sites.joins():
            self._joins.setdefault(join, rule)
        if sites.equations:
            self._rules.append((rule, sites))

    def _flow(self, attribute: Attribute, parts: Sequence[p.Term | None], sites: _RuleSites | None) -> None:
        for position, (column, part) in enumerate(zip(attribute.columns, parts, strict=False)):
            if part and column.type.untyped:
                origins = sites.origins(part, {}, ()) if sites else [ANY]
                self._flows.setdefault(Column(attribute, position), {}).update(dict.fromkeys(origins))

    def sources(self, origin: Origin) -> frozenset[Origin]:
        """The types, and the untyped columns of stated facts, that its values come from in the end."""
        if not isinstance(origin, Column):
            return frozenset([origin])
        if origin not in self._sources:
            for cycle in strong_components([origin], self._unsettled_flows):
                found: set[Origin] = set()
                for column in cycle:
                    found.update(self._own_sources(column))
                    for other in self._flows.get(column, ()):
                        found.update(self._sources.get(other, ()) if isinstance(other, Column) else [other])
                self._sources.update(dict.fromkeys(cycle, frozenset(found)))
        return self._sources[origin]

    def _unsettled_flows(self, column: Column) -> list[Column]:
        return [x for x in self._flows.get(column, ()) if isinstance(x, Column) and x not in self._sources]

    def _own_sources(self, column: Column) -> Iterable[Origin]:
        attribute, position = column
        domain = attribute.columns[position]
        if domain.choices:
            return set(map(type_of, domain.choices.values()))
        if not domain.type.untyped:
            return [domain.type]
        if attribute.rules and not (attribute.facts or attribute.origin or attribute.asked):
            return [] if all(free(rule.head) <= free(rule.condition) for rule in attribute.rules) else [ANY]
        return [column] if attribute.arity and (attribute.origin or attribute not in self._changed) else [ANY]

    def _type(self, origin: Origin) -> ValueType | None:
        """The type of all its values, if that is known. A whole number counts as a number."""
        types = []
        for source in self.sources(origin):
            if not (isinstance(source, ValueType) and source.family):
                return None
            types.append(source)
        kinds = {(each.family, each.temporal and each) for each in types}
        return max(types, key=lambda each: not each.discrete) if len(kinds) == 1 else None

    def _stated_moment(self, origin: Origin) -> ValueType | None:
        """Date or time, if its values come from untyped facts in the file that are all the one or all the other."""
        types: set[ValueType] = set()
        for source in self.sources(origin):
            if not isinstance(source, Column) or source.attribute.origin:
                return None
            types |= _held(source) - {ANY}
        return types.pop() if len(types) == 1 and all(each.temporal for each in types) else None

    def infer(self, errors: list[Error]) -> None:
        """Refuse the joins that can never match, and note what each untyped field is expected to hold."""
        if self._infer():
            for rule in self.program.repeats:  # each of them may have the fault with a constant of its own
                self._read(rule)
            errors += self._infer()

    def _infer(self) -> list[Error]:
        errors: list[Error] = []
        groups: dict[Column, list[Column]] = {}
        clues: dict[Origin, set[ValueType | None]] = {}
        type_at = cache(self._type)

        @cache
        def stated(origin: Origin) -> list[Column]:
            return [source for source in self.sources(origin) if isinstance(source, Column)]

        @cache
        def united(origin: Origin) -> Column:
            first, *others = stated(origin)
            for other in others:
                _merge(groups, first, other)
            return first

        for join, rule in self._joins.items():
            left, right = type_at(join.left), type_at(join.right)
            if left and right:
                errors += _mismatch(join, left, right, rule)
            elif known := left or right:
                untyped = join.right if left else join.left
                if join.exact and known.temporal:
                    moment = self._stated_moment(untyped) or known
                    errors += _mismatch(join, left or moment, right or moment, rule)
                clues.setdefault(untyped, set()).update(_evidence(join, known))
            elif stated(join.left) and stated(join.right):
                _merge(groups, united(join.left), united(join.right))
        evidence: dict[Column, set[ValueType | None]] = {}
        for origin, types in clues.items():
            for column in stated(origin):
                evidence.setdefault(column, set()).update(types)
        for column in {**evidence, **groups}:
            group = groups.get(column, [column])
            if column == group[0]:
                _expect(group, {type_ for member in group for type_ in evidence.get(member, ())})
        return errors

    def keep_day_comparisons(self) -> None:
        """Turn each `=` that may have a time beside a date into a test that binds nothing. Tables are read by now."""
        modes = Modes(self.program.repeats)
        changed = {rule for rule, sites in self._rules if self._keep_days(rule, sites, modes)}
        for rule, first in self.program.repeats.items():
            if first in changed:
                self._keep_days(rule, _RuleSites(rule.condition), modes)

    def _keep_days(self, rule: p.Labelled, sites: _RuleSites, modes: Modes) -> bool:
        tests = set()
        for node, owners, branches in sites.equations:
            if self._may_mix(sites, modes, node, owners, branches):
                tests.add(id(node))
            elif all(type(side) is p.Var and _key(side, owners) in sites.bound for side in node.children):
                if all(sites.is_bound_before(side, owners, branches) for side in node.children):
                    continue  # a branch of `or` is tested on pairs that are made already
                self._keep_out_times([sites.origins(side, owners, branches) for side in node.children])
        if tests:
            rule.condition = _as_tests(rule.condition, tests)
        return bool(tests)

    def _keep_out_times(self, sides: list[list[Origin]]) -> None:
        """`=` between two untyped fields stays a lookup, since a test would try every pair of their rows."""
        one, other = ({column for origin in side for column in self._host_columns(origin)} for side in sides)
        if one and other and len(one | other) > 1:
            for attribute, position in one | other:
                attribute.columns[position].exact = True

    def _host_columns(self, origin: Origin) -> Iterator[Column]:
        """The untyped fields through which the host may give it values."""
        for source in (origin, *self.sources(origin)):
            if isinstance(source, Column) and source.attribute.columns[source.position].type.untyped:
                if not source.attribute.origin and (source.attribute.facts or not source.attribute.rules):
                    yield source

    def _may_mix(
        self, sites: _RuleSites, modes: Modes, node: p.Node, owners: dict[str, int], branches: Branches
    ) -> bool:
        named = [_key(side, owners) for side in node.children if type(side) is p.Var]
        variables = [key for key in named if sites.moments.get(key, node) is node]
        if not variables or not sites.bound.issuperset(variables):
            return False
        types: set[ValueType] = set()
        for side in node.children:
            origins = [side.type] if type(side) is p.Const else sites.origins(side, owners, branches)
            for source in (source for origin in origins for source in self.sources(origin)):
                types.update(_held(source) if isinstance(source, Column) else [source])
        if (
            not any(each.temporal for each in types)
            or sum(each.temporal or each.untyped for each in types) < 2
        ):
            return False
        return all(
            any(
                s.binds and isinstance(s.origin, Column) and modes.accepts(s.origin.attribute, ())
                for s in sites.sites[key]
            )
            for key in variables
        )


def _held(column: Column) -> set[ValueType]:
    """The types in an untyped column. Without a table, the host may add any."""
    attribute, position = column
    types = set(
        map(type_of, {type(fact.row[position]): fact.row[position] for fact in attribute.facts}.values())
    )
    return types if attribute.origin else types | {ANY}


def _mismatch(join: _Join, left: ValueType, right: ValueType, rule: p.Labelled) -> list[Error]:
    if join.written == "" or {left.family, right.family} == {"text", "yesno"}:
        return []  # a function that is given the wrong type says so when it runs; `yes` may be text
    if left.family == right.family and not (join.exact and left.temporal and left is not right):
        return []
    names = [str(side) if isinstance(side, Column) else "a computed value" for side in join[:2]]
    message = (
        f"{names[0]} is {left.noun} and {join.written or names[1]} is {right.noun}, so they can never match"
    )
    mend = (
        "give each its own variable, and compare them with `=`"
        if left.family == right.family
        else "give both the same type"
    )
    return [Error(message, rule.span, mend, code="types-cannot-meet")]


def _evidence(join: _Join, known: ValueType) -> list[ValueType | None]:
    """What a join says of an untyped field. None only speaks against the other types."""
    if known.temporal:
        return [known if join.exact else None]
    if known.textual and join.written and not number_readings(join.written.strip('"')):
        return []  # a column of numbers may well hold a word such as `none`
    return [TEXT] if known.textual else [NUMBER] if known.numeric else []


def _merge(groups: dict[Column, list[Column]], one: Column, other: Column) -> None:
    first, second = groups.setdefault(one, [one]), groups.setdefault(other, [other])
    if first is not second:
        larger, smaller = (second, first) if len(second) > len(first) else (first, second)
        larger += smaller
        groups.update(dict.fromkeys(smaller, larger))


def _expect(group: list[Column], evidence: set[ValueType | None]) -> None:
    """Fields that are joined with each other share one domain, so that their tables are read alike."""
    domain = group[0].attribute.columns[group[0].position]
    domain.expected = evidence.pop() if len(evidence) == 1 else None
    for attribute, position in group[1:]:
        for key, word in attribute.columns[position].words.items():
            domain.words.setdefault(key, word)
        attribute.set_column(position, domain)


def _as_tests(node: p.Condition, equations: set[int]) -> p.Condition:
    if id(node) in equations and type(node) is p.Unify:
        return p.Compare("=", node.left, node.right)
    return node.mapped(lambda child: _as_tests(child, equations))
