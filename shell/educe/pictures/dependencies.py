"""The graph of what rests on what: through each rule, or from name to name."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise, product

from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.ir.members import Members
from educe.phrases import abridged
from educe.pictures.graphs import Edge, Graph, reached
from educe.pictures.rule_boxes import Mention, RuleBox, rule_boxes
from educe.types.values import UNKNOWN, Value, spell

_MOST_VALUES = 4


class Dependencies(Graph):
    def __init__(self, program: p.Program, title: str) -> None:
        super().__init__(title)
        self.goals = {goal.attribute for goal in program.goals}
        self._lists_of: dict[Attribute, list[Members]] = {}
        """For each field, and each list that members have, the lists that declare it."""
        for members in program.lists.values():
            fields = [field.attribute for field in members.fields.values()]
            for part in fields + [owned.attribute for owned in members.lists.values()]:
                self._lists_of.setdefault(part, []).append(members)
        self.parts: dict[Attribute, dict[int, None]] = {}
        """The nodes of each name: itself, and those of its values that rules conclude."""
        self._links: dict[tuple[int, int, bool], dict[str, None]] = {}
        self._undrawn: list[Edge] = []
        """Dependencies that count for `upstream`, but get no arrow."""

    def name(self, attribute: Attribute, value: Value = UNKNOWN) -> int:
        derived = "derived" if attribute.rules or attribute.provider else "fact"
        kind = "goal" if attribute in self.goals else "input" if attribute.asked else derived
        label = attribute.name
        if lists := self._lists_of.get(attribute):
            label += f"({' or '.join(members.variables[0] for members in lists)})"
        elif attribute.arity:
            fields = attribute.fields[: attribute.arity] or "_" * attribute.arity
            label += f"({', '.join(fields)})"
        node = self.node(
            (attribute, value), label if value is UNKNOWN else f"{label} is {spell(value)}", kind
        )
        self.parts.setdefault(attribute, {})[node] = None
        for members in lists or ():
            self.link(self.name(members.attribute), node, "each")
        return node

    def link(self, source: int, target: int, words: str = "", dashed: bool = False) -> None:
        self._links.setdefault((source, target, dashed), {})[words] = None

    def read(self, mention: Mention, source: int, target: int, words: str = "", dashed: bool = False) -> None:
        if mention.unnamed:
            self._undrawn.append(Edge(source, target))
        else:
            self.link(source, target, words, dashed)

    def upstream(self, starts: Iterable[int]) -> set[int]:
        return reached(starts, ((edge.target, edge.source) for edge in self.edges + self._undrawn))

    def merge_links(self) -> Dependencies:
        """Turn the links into edges: one for each pair of nodes, with all their labels joined."""
        for (source, target, dashed), words in self._links.items():
            self.edges.append(Edge(source, target, abridged([*filter(None, words)], _MOST_VALUES), dashed))
        return self


def rule_graph(program: p.Program, title: str) -> Dependencies:
    """A value that rules conclude gets a node of its own, so that a path shows which rule feeds which."""
    graph, boxes = Dependencies(program, title), list(rule_boxes(program))
    given = [mention for rule in boxes for mention in rule.gives]
    whole = {mention.attribute for mention in given if mention.value is UNKNOWN or mention.attribute.asked}
    apart = {(mention.attribute, mention.value): None for mention in given if mention.attribute not in whole}

    def end(mention: Mention) -> tuple[int, str]:
        if (mention.attribute, mention.value) in apart:
            return graph.name(mention.attribute, mention.value), mention.words
        words = (
            mention.words if mention.value is UNKNOWN else f"{spell(mention.value)} {mention.words}".rstrip()
        )
        return graph.name(mention.attribute), words

    for rule in boxes:
        sources = [end(mention) for mention in rule.reads]
        box = graph.node(rule.key, rule.label, rule.kind)
        for mention, (source, words) in zip(rule.reads, sources, strict=True):
            graph.read(mention, source, box, words, mention.negated)
        for mention in rule.gives:
            graph.link(box, *end(mention), mention.negated)
    for attribute, value in apart:
        if graph.number_of((attribute, UNKNOWN)) is not None:  # some rule reads it, whatever its value
            graph.link(graph.name(attribute, value), graph.name(attribute))
    for attribute, higher, lower in _rivals(boxes):
        if (attribute, higher) in apart:
            graph.link(graph.name(attribute, higher), graph.name(attribute, lower), "outranks", dashed=True)
    return graph.merge_links()


def _rivals(boxes: Iterable[RuleBox]) -> Iterator[tuple[Attribute, Value, Value]]:
    """Each value of a single-valued attribute, with each other one that rules conclude at the next priority down."""
    levels: dict[Attribute, dict[float, dict[Value, None]]] = {}
    for rule in boxes:
        for attribute, value, _, negated, _ in rule.gives:
            if attribute.kind is Kind.SINGLE and not negated:
                levels.setdefault(attribute, {}).setdefault(rule.priority, {})[value] = None
    for attribute, values in levels.items():
        for below, above in pairwise(sorted(values)):
            for higher, lower in product(values[above], values[below]):
                if higher != lower:
                    yield attribute, higher, lower


def name_graph(program: p.Program, title: str) -> Dependencies:
    graph = Dependencies(program, title)
    for rule in rule_boxes(program):
        sources = {mention: graph.name(mention.attribute) for mention in rule.reads}
        for given in rule.gives:
            target = graph.name(given.attribute)
            for mention, source in sources.items():
                graph.read(mention, source, target)
    return graph.merge_links()
