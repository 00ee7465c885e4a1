"""The graph of what rests on what: through each rule, or from name to name."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise, product

from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.phrases import abridged
from educe.pictures.graphs import Edge, Graph, reached
from educe.pictures.steps import Step, Use, steps
from educe.types.values import UNKNOWN, Value, spell

_MOST_VALUES = 4


class Dependencies(Graph):
    def __init__(self, program: p.Program, title: str) -> None:
        super().__init__(title)
        self.goals = {goal.attribute for goal in program.goals}
        self.parts: dict[Attribute, dict[int, None]] = {}
        """The nodes of each name: itself, and those of its values that rules conclude."""
        self._links: dict[tuple[int, int, bool], dict[str, None]] = {}
        self._undrawn: list[Edge] = []

    def name(self, attribute: Attribute, value: Value = UNKNOWN) -> int:
        derived = "derived" if attribute.rules or attribute.provider else "fact"
        kind = "goal" if attribute in self.goals else "input" if attribute.asked else derived
        label = attribute.name
        if attribute.arity:
            fields = attribute.fields[: attribute.arity] or "_" * attribute.arity
            label += f"({', '.join(fields)})"
        node = self.node(
            (attribute, value), label if value is UNKNOWN else f"{label} is {spell(value)}", kind
        )
        self.parts.setdefault(attribute, {})[node] = None
        return node

    def link(self, source: int, target: int, words: str = "", dashed: bool = False) -> None:
        self._links.setdefault((source, target, dashed), {})[words] = None

    def read(self, use: Use, source: int, target: int, words: str = "", dashed: bool = False) -> None:
        if use.unnamed:
            self._undrawn.append(Edge(source, target))
        else:
            self.link(source, target, words, dashed)

    def upstream(self, starts: Iterable[int]) -> set[int]:
        return reached(starts, ((edge.target, edge.source) for edge in self.edges + self._undrawn))

    def close(self) -> Dependencies:
        """One edge for each pair of nodes, with all the words that belong to it."""
        for (source, target, dashed), words in self._links.items():
            self.edges.append(Edge(source, target, abridged([*filter(None, words)], _MOST_VALUES), dashed))
        return self


def rule_graph(program: p.Program, title: str) -> Dependencies:
    """A value that rules conclude gets a node of its own, so that a path shows which rule feeds which."""
    graph, every = Dependencies(program, title), list(steps(program))
    given = [use for step in every for use in step.gives]
    whole = {use.attribute for use in given if use.value is UNKNOWN or use.attribute.asked}
    apart = {(use.attribute, use.value): None for use in given if use.attribute not in whole}

    def end(use: Use) -> tuple[int, str]:
        if (use.attribute, use.value) in apart:
            return graph.name(use.attribute, use.value), use.words
        words = use.words if use.value is UNKNOWN else f"{spell(use.value)} {use.words}".rstrip()
        return graph.name(use.attribute), words

    for step in every:
        sources = [end(use) for use in step.reads]
        box = graph.node(step.key, step.label, step.kind)
        for use, (source, words) in zip(step.reads, sources, strict=True):
            graph.read(use, source, box, words, use.negated)
        for use in step.gives:
            graph.link(box, *end(use), use.negated)
    for attribute, value in apart:
        if graph.number_of((attribute, UNKNOWN)) is not None:  # some rule reads it, whatever its value
            graph.link(graph.name(attribute, value), graph.name(attribute))
    for attribute, higher, lower in _rivals(every):
        if (attribute, higher) in apart:
            graph.link(graph.name(attribute, higher), graph.name(attribute, lower), "outranks", dashed=True)
    return graph.close()


def _rivals(every: Iterable[Step]) -> Iterator[tuple[Attribute, Value, Value]]:
    """Each value of a single-valued attribute, with each other one that rules conclude at the next priority down."""
    levels: dict[Attribute, dict[float, dict[Value, None]]] = {}
    for step in every:
        for attribute, value, _, negated, _ in step.gives:
            if attribute.kind is Kind.SINGLE and not negated:
                levels.setdefault(attribute, {}).setdefault(step.priority, {})[value] = None
    for attribute, values in levels.items():
        for below, above in pairwise(sorted(values)):
            for higher, lower in product(values[above], values[below]):
                if higher != lower:
                    yield attribute, higher, lower


def name_graph(program: p.Program, title: str) -> Dependencies:
    graph = Dependencies(program, title)
    for step in steps(program):
        sources = {use: graph.name(use.attribute) for use in step.reads}
        for given in step.gives:
            target = graph.name(given.attribute)
            for use, source in sources.items():
                graph.read(use, source, target)
    return graph.close()
