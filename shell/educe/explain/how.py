"""`how`: the rules, answers and arithmetic behind a conclusion."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

from educe.engine.belief import Belief
from educe.engine.memory import WorkingMemory
from educe.engine.production.matches import Match, bindings_of, rule_of
from educe.engine.table import Table
from educe.explain.propositions import Proposition
from educe.explain.rules import RuleExplainer
from educe.explain.tree import MOST_LISTED, Justification, forest, shortened
from educe.explain.wording import (
    captioned,
    certainty,
    gloss,
    number,
    reason_of,
    rounded,
    statement,
)
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.ir.printer import Printer, is_lifted
from educe.types.values import UNKNOWN, YES, Row, Value

DEPTH = 8
_MOST_CONCLUSIONS = 300

Log: TypeAlias = Sequence[tuple[int, int, Match]]
"""The clock before and after each of the latest firings, and its match."""
Supports: TypeAlias = Callable[[], list[Justification]]


class How(RuleExplainer):
    """Builds one tree. A proposition is only noted where it is met, so that a long chain needs no recursion."""

    def __init__(self, memory: WorkingMemory, log: Log = (), depth: int = DEPTH) -> None:
        super().__init__(memory)
        self.log = log
        self.depth = depth
        self._noted: list[tuple[Justification, Proposition]] = []

    def proposition(self, node: Justification, sought: Proposition) -> Justification:
        self._noted.append((node, sought))
        return node

    def instance(self, attribute: Attribute, key: Row) -> list[Justification]:
        """One root for each believed value, or one that says why there is none."""
        belief = self.probe.belief(attribute, key)
        title = attribute.instance(key) + gloss(attribute, UNKNOWN, key)
        if (provider := attribute.estimate) and belief.cf != 1:
            self.memory.ensure(reference.attribute for reference in p.references(*provider.reads))
            supports = self._provided(provider, attribute)
            return [Justification(title, f"by {provider.name}", supports, kind="reasoner")]

        def root(claim: str, value: Value, cf: float | None = None) -> Justification:
            sought = Proposition(attribute, key, value if attribute.valued else YES)
            return self.proposition(Justification(claim, cf=cf), sought)

        labelled = captioned(attribute, key, self.probe)
        roots = [
            root(statement(labelled, key, value), value, cf) for value, cf in belief.believed[:MOST_LISTED]
        ]
        if not roots or belief.status != "concluded":
            words = {"conflict": "is in conflict", "none": "has no value"}.get(belief.status, "is unknown")
            words = "may have more values" if roots and belief.status == "unknown" else words
            measured = belief.detail and attribute.provider
            roots.append(root(attribute.instance(key) if measured else f"{title} {words}", UNKNOWN))
        return shortened(roots, len(belief.believed), "values")

    def finish(self, roots: list[Justification]) -> Justification:
        """Fill in the grounds, top to bottom. What lies too deep, or has been shown, is folded."""
        shown: set[Proposition] = set()
        most = _MOST_CONCLUSIONS * max(1, self.depth // DEPTH)
        stack = self._take_noted(0)
        while stack:
            node, sought, depth = stack.pop()
            supports = self._outline(node, sought)
            if supports is None:
                continue
            if sought in shown:
                node.note = f"{node.note}, as above" if node.note else "as above"
            elif depth < self.depth and len(shown) < most:
                shown.add(sought)
                node.supports = supports()
                stack += self._take_noted(depth + 1)
            elif self.depth:
                node.supports = [Justification(f"… `how {sought}` goes on from here", kind="folded")]
        return forest(roots)

    def _take_noted(self, depth: int) -> list[tuple[Justification, Proposition, int]]:
        noted, self._noted = self._noted, []
        return [(node, sought, depth) for node, sought in reversed(noted)]

    def _outline(self, node: Justification, sought: Proposition) -> Supports | None:
        """Write the node's own line. Gives what makes its supports, if it has any."""
        attribute, key, value = sought
        belief = self.probe.belief(attribute, key)
        if belief.given:
            certain = value is not UNKNOWN and belief.test(value) == 1
            as_written = certain and node.state != "fails" and " in [" not in node.claim
            node.kind = "answer"
            node.note = "as answered" if as_written else f"the answer was {self.believed(attribute, key)}"
            return None
        if not attribute.derived:
            return self._stated(node, sought)
        node.kind, node.note = "conclusion", self._standing(sought, belief)
        if node.state and node.note == certainty(1):  # its mark says as much
            node.note = ""
        if attribute.provider:
            return partial(self._provided, attribute.provider, attribute)
        if (detail := belief.detail) and attribute.inherits:
            return lambda: [self._ancestor(attribute, key[0], ancestor) for ancestor in detail["ancestors"]]
        return partial(self._rules, sought, belief)

    def _provided(self, provider: p.Provider, attribute: Attribute) -> list[Justification]:
        readings, output = self.probe.readings(provider.reads, {}), provider.outputs.index(attribute)
        supports: list[Justification] = provider.solver.explain(
            readings, output, lambda i: self.reading(provider.reads[i], {})
        )
        return supports

    def _standing(self, sought: Proposition, belief: Belief) -> str:
        attribute, strength = sought.attribute, sought.strength_in(belief)
        evidence = (belief.evidence or {}).get(sought.value)
        if strength > 0:
            return (
                f"by {attribute.provider.name}"
                if attribute.provider and strength == 1
                else certainty(strength)
            )
        if belief.provisional:
            held = ", ".join(f"{rounded(value)} (cf {number(cf)})" for value, cf in belief.provisional)
            return f"between {held}" if belief.status == "conflict" else f"provisionally {held}"
        if strength < 0 and belief.believed and attribute.kind is Kind.SINGLE:
            return f"it is {self.believed(attribute, sought.key)}"
        if strength < 0:
            weighed = evidence or belief.detail or attribute.provider
            return certainty(strength) if weighed else "no rule for it holds"
        if evidence is not None:
            return f"cf {number(evidence)} is not beyond the threshold of {number(self.threshold)}"
        return "" if sought.value is UNKNOWN else "not settled"

    # Stated facts

    def _stated(self, node: Justification, sought: Proposition) -> Supports | None:
        attribute = sought.attribute
        if attribute.asked:
            node.kind, node.note = "answer", "not answered"
            return None
        held = self.memory.state[attribute.slot]
        node.kind, row = "fact", first_row(held, sought.row)
        if row is None:
            node.note = self._absence(node, sought)
            return None
        fact = attribute.proposition(row[: attribute.arity], attribute.value_in(row))
        lead = "" if row == sought.row else f"{fact} is "
        time = 0 if isinstance(held, Belief) else held.rows[row]
        if firing := next((match for start, end, match in reversed(self.log) if start < time <= end), None):
            rule = rule_of(firing)
            node.kind, node.place, node.note = "added", rule.span.place, f"{lead}added by {rule.cite()}"
            return partial(self._fired, node, firing)
        if time > self.memory.plan.initial.clock:
            node.note = f"{lead}added during the session"
        else:
            node.place = next(fact.span.place for fact in attribute.facts if fact.row == row)
            node.note = f"{lead}stated at {node.place}"
        return None

    def _absence(self, node: Justification, sought: Proposition) -> str:
        belief = self.probe.belief(sought.attribute, sought.key)
        if sought.attribute.valued and belief.believed:
            return f"it is {self.believed(sought.attribute, sought.key)}"
        return "an empty cell might match" if node.state == "unknown" else "no fact says so"

    def _fired(self, added: Justification, match: Match) -> list[Justification]:
        """What a rule saw when it fired. A fact that still stands as it did is followed further."""
        pattern, time, bindings = match[0], match[1], bindings_of(match)
        added.because = reason_of(pattern.rule, self.probe, bindings)
        rows = {id(atom): row for atom, row in zip(pattern.atoms, match[2:], strict=False)}
        show, nodes = Printer(bindings, pattern.rule.condition), []
        for part in p.conjuncts(pattern.rule.condition):
            node = Justification(show(part), "held when it fired", kind="test", state="holds")
            if type(part) is p.Atom and id(part) in rows:
                attribute, row = part.attribute, rows[id(part)]
                seen = Proposition(attribute, row[: attribute.arity], attribute.value_in(row))
                node.claim = attribute.proposition(seen.key, seen.value)
                if (
                    not attribute.derived
                    and self.memory.state[attribute.slot].rows.get(row, time + 1) <= time
                ):
                    self.proposition(node, seen)
            if not is_lifted(part):
                nodes.append(node)
        return nodes

    # Inheritance

    def _ancestor(self, attribute: Attribute, heir: Value, ancestor: Value) -> Justification:
        link = attribute.inherits
        assert link is not None
        path = _path(self.memory.state[link.slot], heir, ancestor)
        steps = [
            self.proposition(Justification(link.instance(row)), Proposition(link, row, YES))
            for row in path[:MOST_LISTED]
        ]
        supports = [*shortened(steps, len(path), "links"), *self.instance(attribute, (ancestor,))]
        claim = f"inherited from {rounded(ancestor)}"
        return Justification(claim, "the nearest ancestor that says", supports, "inherited")


def first_row(held: Belief | Table, pattern: Row) -> Row | None:
    """`UNKNOWN` in the pattern fits anything."""
    if isinstance(held, Belief) and not pattern:
        return pattern if held.truth > 0 else None
    known = {position: cell for position, cell in enumerate(pattern) if cell is not UNKNOWN}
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
