"""`how`: the rules, answers and arithmetic behind a conclusion."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

from educe.engine.belief import TOLERANCE, Belief
from educe.engine.datalog.inheritance import speaks_of
from educe.engine.memory import WorkingMemory
from educe.engine.production.matches import Match, bindings_of, facts_of, rule_of
from educe.engine.table import Table
from educe.explain.members import name_members
from educe.explain.numbers import cf_figure, value_figure
from educe.explain.propositions import Proposition, only_rules_conclude
from educe.explain.rules import RuleExplainer
from educe.explain.templates import captioned, reason_of
from educe.explain.tree import MOST_LISTED, Justification, forest, shortened, tell_numbers_apart
from educe.explain.values import certainty, statement, title, written
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.ir.printer import Printer, is_lifted
from educe.messages import COMMAS, Message, Words
from educe.messages import reasons as m
from educe.types.values import UNKNOWN, YES, Row, Value, fold

DEPTH = 8
_MOST_CONCLUSIONS = 300
_WITHOUT_VALUE = {"conflict": m.IS_IN_CONFLICT, "none": m.HAS_NO_VALUE}

Log: TypeAlias = Sequence[tuple[int, int, Match]]
"""The clock before and after each of the latest firings, and its match."""
Supports: TypeAlias = Callable[[], list[Justification]]


class How(RuleExplainer):
    """Builds one tree. Its propositions are queued and `finish` expands them, so a long chain needs no recursion."""

    def __init__(self, memory: WorkingMemory, log: Log = (), depth: int = DEPTH) -> None:
        super().__init__(memory)
        self.log = log
        self.depth = depth
        self._queued: list[tuple[Justification, Proposition]] = []

    def proposition(self, node: Justification, sought: Proposition) -> Justification:
        self._queued.append((node, sought))
        return node

    def instance(self, attribute: Attribute, key: Row) -> list[Justification]:
        """One root for each believed value, or one that says why there is none."""
        belief = self.probe.belief(attribute, key)
        labelled = captioned(attribute, key, self.probe)
        subject = title(labelled, key)
        if (provider := attribute.estimate) and belief.cf != 1:
            self.memory.ensure(reference.attribute for reference in p.references(*provider.reads))
            supports = self._provided(provider, attribute)
            return [Justification(subject, m.BY_REASONER(name=provider.name), supports, kind="reasoner")]

        def root(claim: Message, value: Value, cf: float | None = None) -> Justification:
            sought = Proposition(attribute, key, value if attribute.valued else YES)
            return self.proposition(Justification(claim, cf=cf), sought)

        roots = [
            root(self._statement(labelled, key, value), value, cf)
            for value, cf in belief.believed[:MOST_LISTED]
        ]
        if not roots or belief.status != "concluded":
            if belief.detail and attribute.provider:
                said = m.AS_WRITTEN(text=attribute.instance(key))
            elif roots and belief.status == "unknown":
                said = m.MAY_HAVE_MORE(subject=subject)
            else:
                said = _WITHOUT_VALUE.get(belief.status, m.IS_UNKNOWN)(subject=subject)
            roots.append(root(said, UNKNOWN))
        return shortened(roots, len(belief.believed), m.MORE_VALUES)

    def _statement(self, attribute: Attribute, key: Row, value: Value) -> Message:
        if self.is_document(attribute):
            return m.DOCUMENT_READY(subject=attribute.name)
        return statement(attribute, key, value)

    def finish(self, roots: list[Justification]) -> Justification:
        """Fill in the grounds, top to bottom. What lies too deep, or has been shown, is folded."""
        shown: set[Proposition] = set()
        most = _MOST_CONCLUSIONS * max(1, self.depth // DEPTH)
        stack = self._take_queued(0)
        while stack:
            node, sought, depth = stack.pop()
            supports = self._outline(node, sought)
            if supports is None:
                continue
            if sought in shown:
                node.repeated = True
            elif depth < self.depth and len(shown) < most:
                shown.add(sought)
                node.supports = supports()
                stack += self._take_queued(depth + 1)
            elif self.depth:
                node.supports = [Justification(m.HOW_GOES_ON(subject=str(sought)), kind="folded")]
        tree = name_members(forest(roots), self.probe)
        return tell_numbers_apart(tree, map(value_figure, self.operands))

    def _take_queued(self, depth: int) -> list[tuple[Justification, Proposition, int]]:
        queued, self._queued = self._queued, []
        return [(node, sought, depth) for node, sought in reversed(queued)]

    def _outline(self, node: Justification, sought: Proposition) -> Supports | None:
        """Write the node's own line. Gives what makes its supports, if it has any."""
        attribute, key, value = sought
        belief = self.probe.belief(attribute, key)
        if belief.given:
            node.kind, node.note = "answer", self._answered(node, sought, belief)
            return None
        if not attribute.derived:
            return self._stated(node, sought)
        node.kind = "conclusion"
        marked_certain = node.state and sought.strength_in(belief) >= 1 - TOLERANCE and not attribute.provider
        node.note = "" if marked_certain else self._standing(sought, belief)
        if attribute.provider:
            return partial(self._provided, attribute.provider, attribute)
        if (detail := belief.detail) and attribute.inherits:
            return partial(self._inherited, sought, belief, detail["ancestors"])
        return partial(self._rules, sought, belief)

    def _answered(self, node: Justification, sought: Proposition, belief: Belief) -> Message:
        """The answer is spelt out, unless the node's claim already says all of it."""
        attribute, key, value = sought
        if value is not UNKNOWN and belief.test(value) == 1 and node.state != "fails" and not node.branch:
            copies = belief.copies.get((value,), 1)
            note = m.COUNTS(origin=m.AS_ANSWERED(), count=copies) if copies > 1 else m.AS_ANSWERED()
        elif belief.believed and not belief.rest and fold(attribute.name) in self.memory.plan.program.lists:
            note = m.LIST_IS_OPEN(members=self.believed(attribute, key))
        else:
            note = m.ANSWER_WAS(value=self.believed(attribute, key))
        return m.IN_PLACE_OF_RULES(answer=note) if only_rules_conclude(attribute) else note

    def _provided(self, provider: p.Provider, attribute: Attribute) -> list[Justification]:
        readings, output = self.probe.readings(provider.reads, {}), provider.outputs.index(attribute)
        supports: list[Justification] = provider.solver.explain(
            readings, output, lambda i: self.reading(provider.reads[i], {})
        )
        return supports

    def _standing(self, sought: Proposition, belief: Belief) -> Words:
        """How firmly a conclusion stands, or what keeps it from standing."""
        attribute, strength = sought.attribute, sought.strength_in(belief)
        evidence = (belief.evidence or {}).get(sought.value)
        if strength == 1 and attribute.provider:
            return m.BY_REASONER(name=attribute.provider.name)
        if strength > 0:
            return certainty(strength)
        if belief.provisional:
            held = COMMAS(
                m.WITH_CF(text=written(value), cf=cf_figure(cf)) for value, cf in belief.provisional
            )
            return m.BETWEEN(values=held) if belief.status == "conflict" else m.PROVISIONALLY(values=held)
        if strength < 0 and belief.believed and attribute.kind is Kind.SINGLE:
            return m.IT_IS(value=self.believed(attribute, sought.key))
        if strength < 0:
            weighed = evidence or belief.detail or attribute.provider
            return certainty(strength) if weighed else m.NO_RULE_HOLDS()
        if evidence is not None:
            return m.NOT_BEYOND_THRESHOLD(cf=cf_figure(evidence), threshold=cf_figure(self.threshold))
        return "" if sought.value is UNKNOWN else m.NOT_SETTLED()

    # Stated facts

    def _stated(self, node: Justification, sought: Proposition) -> Supports | None:
        attribute = sought.attribute
        if attribute.asked:
            node.kind, node.note = "answer", m.NOT_ANSWERED()
            return None
        held = self.memory.contents(attribute)
        node.kind, row = "fact", first_row(held, sought.row)
        if row is None:
            node.note = self._absence(node, sought)
            return None
        time = 0 if isinstance(held, Belief) else held.rows[row]
        firing = next((match for start, end, match in reversed(self.log) if start < time <= end), None)
        if firing:
            rule = rule_of(firing)
            node.kind, node.place, origin = "added", rule.span.place, m.ADDED_BY(rule=rule.cite())
        elif time > self.memory.plan.initial.clock:
            origin = m.ADDED()
        else:
            node.place = next(fact.span.place for fact in attribute.facts if fact.row == row)
            origin = m.STATED(place=node.place)
        if row != sought.row:
            fact = attribute.proposition(row[: attribute.arity], attribute.value_in(row))
            origin = m.FACT_IS(fact=fact, origin=origin)
        if (copies := held.copies.get(row, 1)) > 1:
            origin = m.COUNTS(origin=origin, count=copies)
        node.note = origin
        return partial(self._fired, node, firing) if firing else None

    def _absence(self, node: Justification, sought: Proposition) -> Message:
        belief = self.probe.belief(sought.attribute, sought.key)
        if sought.attribute.valued and belief.believed:
            return m.IT_IS(value=self.believed(sought.attribute, sought.key))
        return m.EMPTY_CELL() if node.state == "unknown" else m.NO_FACT()

    def _fired(self, added: Justification, match: Match) -> list[Justification]:
        """What a rule saw when it fired. A fact that still stands as it did is followed further."""
        rule, time, bindings = rule_of(match), match[1], bindings_of(match)
        added.because = reason_of(rule, self.probe, bindings)
        rows = {id(atom): row for atom, row in facts_of(match)}
        show, nodes = Printer(bindings, rule.condition), []
        for part in p.conjuncts(rule.condition):
            node = Justification(
                m.CONDITION(condition=show(part)), m.HELD_WHEN_FIRED(), kind="test", state="holds"
            )
            if type(part) is p.Atom and id(part) in rows:
                attribute, row = part.attribute, rows[id(part)]
                seen = Proposition(attribute, row[: attribute.arity], attribute.value_in(row))
                node.claim = m.CONDITION(condition=attribute.proposition(seen.key, seen.value))
                if not attribute.derived and self.memory.table_of(attribute).rows.get(row, time + 1) <= time:
                    self.proposition(node, seen)
            if not is_lifted(part):
                nodes.append(node)
        return nodes

    # Inheritance

    def _inherited(self, sought: Proposition, belief: Belief, ancestors: list[Value]) -> list[Justification]:
        """Of several values, some may be its own, and each of the others has its own ancestors."""
        attribute, key, value = sought
        if attribute.kind is not Kind.MULTI:
            return [self._ancestor(attribute, key[0], ancestor) for ancestor in ancestors]
        if value is UNKNOWN:
            return [
                self.proposition(Justification(statement(attribute, key, each)), sought._replace(value=each))
                for each, _ in (*belief.believed, *belief.provisional)
            ]
        speaking = [each for each in ancestors if speaks_of(self.probe.belief(attribute, (each,)), value)]
        if speaks_of(belief, value) or not speaking:
            return self._rules(sought, belief)
        agreeing = [
            each
            for each in speaking
            if self.probe.belief(attribute, (each,)).test(value) * belief.test(value) >= 0
        ]
        return [self._ancestor(attribute, key[0], ancestor, value) for ancestor in agreeing]

    def _ancestor(
        self, attribute: Attribute, heir: Value, ancestor: Value, value: Value = UNKNOWN
    ) -> Justification:
        link = attribute.inherits
        assert link is not None
        path = _path(self.memory.table_of(link), heir, ancestor)
        steps = [
            self.proposition(
                Justification(m.AS_WRITTEN(text=link.instance(row))), Proposition(link, row, YES)
            )
            for row in path[:MOST_LISTED]
        ]
        supports = shortened(steps, len(path), m.MORE_LINKS)
        if value is UNKNOWN:
            supports += self.instance(attribute, (ancestor,))
        else:
            said = Justification(statement(attribute, (ancestor,), value))
            supports.append(self.proposition(said, Proposition(attribute, (ancestor,), value)))
        claim = m.INHERITED(ancestor=written(ancestor))
        return Justification(claim, m.NEAREST_ANCESTOR(), supports, "inherited")


def first_row(held: Belief | Table, pattern: Row) -> Row | None:
    """The first stated row that fits the pattern, in which `UNKNOWN` fits anything."""
    if isinstance(held, Belief) and not pattern:
        return pattern if held.truth > 0 else None
    known = {position: value for position, value in enumerate(pattern) if value is not UNKNOWN}
    return next(iter(held.lookup(tuple(known), tuple(known.values()))), None)


def _path(links: Table, heir: Value, ancestor: Value) -> list[Row]:
    """The fewest links that lead up to an ancestor."""
    link_to: dict[Value, Row] = {}
    queue = deque([heir])
    while queue and ancestor not in link_to:
        child = queue.popleft()
        for row, strength in links.match((0,), (child,)):
            if strength >= 0 and row[1] not in link_to and row[1] != heir:
                link_to[row[1]] = (child, *row[1:])
                queue.append(row[1])
    path = []
    while ancestor in link_to:
        path.append(link_to[ancestor])
        ancestor = path[-1][0]
    return path[::-1]
