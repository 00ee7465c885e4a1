"""The graphs that educe draws, and the choice between them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from educe.engine.datalog.inheritance import speaks_of
from educe.engine.memory import WorkingMemory
from educe.explain.numbers import number
from educe.explain.tree import Justification
from educe.explain.values import belief_words
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.phrases import abridged, suggest
from educe.pictures.decision_trees import decision_tree, is_learned_tree
from educe.pictures.dependencies import Dependencies, name_graph, rule_graph
from educe.pictures.graphs import Edge, Graph, Node
from educe.pictures.neural import neural_network
from educe.pictures.output import PictureError
from educe.pictures.rule_boxes import mentions
from educe.pictures.searches import search_tree, state_map
from educe.pictures.solvers import bayesian_variables, neural_models, providers
from educe.session.consultation import Consultation
from educe.session.instances import instances
from educe.session.result import Outcome
from educe.types.values import UNKNOWN, Value, fold, show

if TYPE_CHECKING:
    from educe.session.rulebase import Rulebase

_MOST_STATES = 8
_MOST_LEVELS = 40
_MOST_ABREAST = 8
"""An explanation with at most this many leaves is drawn bottom to top. More wide boxes would not fit abreast."""
_STYLES = {"rule": "rule", "answer": "input", "fact": "fact"}


def title_of(rulebase: Rulebase) -> str:
    return rulebase.title or (rulebase.path.stem if rulebase.path else "")


def usual_kind(rulebase: Rulebase, answered: bool) -> str:
    """A file without rules is its network. Otherwise the rules are drawn or, for a case, its explanation."""
    program = rulebase.program
    if not (program.rules or program.action_rules or program.moves):
        if bayesian_variables(program):
            return "bayes"
        if any(attribute.inherits for attribute in program.attributes):
            return "semantic"
        if len(neural_models(program)) == len(providers(program)) == 1 and not answered:
            return "neural"
    return "how" if answered else "tree" if is_learned_tree(program) else "rules"


def _dependencies(
    build: Callable[[p.Program, str], Dependencies],
) -> Callable[[Consultation, str | None], Graph]:
    def draw(consultation: Consultation, name: str | None) -> Graph:
        rulebase = consultation.rulebase
        graph = build(rulebase.program, title_of(rulebase))
        for attribute, definition in bayesian_variables(rulebase.program).items():
            target = graph.name(attribute)
            graph.edges += [Edge(graph.name(parent), target) for parent in definition.parents]
        if not name:
            return graph
        starts: list[int] = []
        for attribute, value in _named(rulebase, name):
            one = graph.number_of((attribute, value)) if value is not UNKNOWN else None
            starts += [one] if one is not None else graph.parts.get(attribute) or [graph.name(attribute)]
        return graph.only(graph.upstream(starts))

    return draw


def _named(rulebase: Rulebase, text: str) -> list[tuple[Attribute, Value]]:
    """A name, or all that a condition such as `fault is battery` reads."""
    if fold(text.strip("'")) in rulebase.program.names or text.isidentifier():
        return [(rulebase.attribute(text), UNKNOWN)]
    query = rulebase.query_of(text)
    return [(mention.attribute, mention.value) for mention in mentions(query.term or query.condition)]


def bayesian(consultation: Consultation, name: str | None) -> Graph:
    """Each variable with its answer, or its distribution given the answers."""
    rulebase = consultation.rulebase
    variables = bayesian_variables(rulebase.program)
    if not variables:
        raise PictureError(
            "this knowledge base has no Bayesian network",
            help="`prob(…) = …` statements make one",
            code="nothing-to-draw",
        )
    graph = Graph(title_of(rulebase), "TB")
    for attribute in variables:
        graph.node(attribute, attribute.name, "derived")
    numbers = {attribute: place for place, attribute in enumerate(variables)}
    graph.edges = [Edge(numbers[parent], numbers[a]) for a in variables for parent in variables[a].parents]
    if name and rulebase.attribute(name) not in variables:
        raise PictureError(f"`{name}` is no variable of the network", code="unknown-picture-subject")
    kept = graph.upstream([numbers[rulebase.attribute(name)]]) if name else set(numbers.values())
    result = consultation.result()
    for attribute, place in numbers.items():
        if place in kept:
            graph.nodes[place] = _variable(result[attribute.name])
    return graph.only(kept)


def _variable(outcome: Outcome) -> Node:
    observed = outcome.status == "concluded"
    if observed and outcome.cf == 1:
        return Node(f"{outcome.name}\n{belief_words(outcome.attribute, outcome.belief)}", "input")
    chances = list((outcome.distribution or {}).items())
    if len(chances) > _MOST_STATES:
        chances.sort(key=lambda item: -item[1])
    lines = abridged([f"{state} {number(chance)}" for state, chance in chances], _MOST_STATES, "\n")
    return Node(f"{outcome.attribute.name}\n{lines}", "input" if observed else "derived")


def semantic(consultation: Consultation, name: str | None) -> Graph:
    """A semantic network: each thing with its own, uninherited properties, joined by two-place relations."""
    rulebase, memory = consultation.rulebase, consultation.result().memory
    attributes = [attribute for attribute in rulebase.program.names.values() if not attribute.on_demand]
    links = list(_links(memory, attributes))
    things: dict[Value, list[str]] = {thing: [] for *ends, _ in links for thing in ends}
    for thing, said in _properties(memory, attributes):
        things.setdefault(thing, []).append(said)
    graph = Graph(title_of(rulebase), "BT")
    numbers = {
        thing: graph.node(thing, "\n".join([show(thing), *said]), "input" if said else "derived")
        for thing, said in things.items()
    }
    graph.edges = [Edge(numbers[source], numbers[target], label) for source, target, label in links]
    if not name:
        return graph
    starts = [place for thing, place in numbers.items() if fold(show(thing)) == fold(name)]
    if not starts:
        raise PictureError(
            f"the network has nothing called `{name}`",
            help=suggest(name, map(show, things)),
            code="unknown-picture-subject",
        )
    return graph.only(graph.upstream(starts) | graph.downstream(starts))


def _links(memory: WorkingMemory, attributes: list[Attribute]) -> Iterator[tuple[Value, Value, str]]:
    """The facts of the two-place relations that are stated, or that something inherits along."""
    inherited = {attribute.inherits for attribute in attributes}
    pairs = [attribute for attribute in attributes if attribute.arity == 2 and not attribute.valued]
    relations = [relation for relation in pairs if relation in inherited or not relation.rules]
    if not relations:
        mend = "state some facts like `isa(bird, animal).`"
        raise PictureError(
            "this knowledge base has no relation with two places to draw", help=mend, code="nothing-to-draw"
        )
    for relation in relations:
        for key, belief in instances(memory, p.Goal(relation, (UNKNOWN,) * relation.arity)):
            if belief.truth > 0 and UNKNOWN not in key[:2]:
                doubt = "" if belief.truth == 1 else f" (cf {number(belief.truth)})"
                yield key[0], key[1], relation.name + doubt


def _properties(memory: WorkingMemory, attributes: list[Attribute]) -> Iterator[tuple[Value, str]]:
    for attribute in attributes:
        if attribute.arity == 1 and (attribute.inherits or not attribute.rules):
            for (thing,), belief in instances(memory, p.Goal(attribute, (UNKNOWN,))):
                inherited = (belief.detail or {}).get("ancestors")
                if thing is not UNKNOWN and belief.believed and not inherited:
                    plain = not attribute.valued and belief.truth == 1
                    yield thing, attribute.name + ("" if plain else f": {belief_words(attribute, belief)}")
                elif thing is not UNKNOWN and attribute.kind is Kind.MULTI:
                    if own := [show(value) for value, _ in belief.believed if speaks_of(belief, value)]:
                        yield thing, f"{attribute.name}: {', '.join(own)}"


def tree(consultation: Consultation, name: str | None) -> Graph:
    rulebase = consultation.rulebase
    concluded = list(dict.fromkeys(rule.head.attribute for rule in rulebase.program.rules))
    if not name and len(concluded) != 1:
        mend = f"name one of {abridged([a.name for a in concluded], _MOST_STATES)}" if concluded else None
        raise PictureError(
            "a tree is drawn of the rules for one attribute", help=mend, code="ambiguous-picture-subject"
        )
    return decision_tree(rulebase.attribute(name) if name else concluded[0], title_of(rulebase))


def neural(consultation: Consultation, name: str | None) -> Graph:
    """`name` is that of a `reasoner` statement, or of an output of one."""
    models = neural_models(consultation.rulebase.program)
    if not models:
        mend = "`educe learn neural` makes one"
        raise PictureError("this knowledge base has no neural network", help=mend, code="nothing-to-draw")
    named = [
        model
        for title, model in models.items()
        if not name or fold(name) in map(fold, [title, *(output.name for output in model.outputs)])
    ]
    if len(named) != 1:
        mend = f"name one of {abridged(list(models), _MOST_STATES)}"
        raise PictureError("say which network to draw", help=mend, code="ambiguous-picture-subject")
    return neural_network(named[0], title_of(consultation.rulebase))


def explanation(consultation: Consultation, name: str | None) -> Graph:
    """The tree of `how`, with arrows from grounds to conclusions. What it shows twice is drawn once."""
    root = consultation.how(name, depth=_MOST_LEVELS)
    graph = Graph(title_of(consultation.rulebase))
    edges: dict[Edge, None] = {}
    stack = [(node, -1) for node in reversed(root.roots)]
    while stack:
        node, above = stack.pop()
        note = str(node.note_words)
        shared = node.kind in ("answer", "fact", "conclusion", "added")
        kind = "goal" if above < 0 else _style_of(node)
        here = graph.node(node.claim if shared else node, f"{node.claim}\n{note}".strip(), kind)
        if above not in (-1, here):
            edges[Edge(here, above, dashed=node.state in ("fails", "unknown"))] = None
        stack += ((support, here) for support in reversed(node.supports))
    graph.edges = list(edges)
    if len(graph.nodes) - len({edge.target for edge in edges}) <= _MOST_ABREAST:
        graph.direction = "BT"
    return graph


def _style_of(node: Justification) -> str:
    if node.state in ("fails", "unknown"):
        return node.state
    return _STYLES.get(node.kind) or node.state or "derived"


OF_A_CASE = ("bayes", "semantic", "how", "search", "map")
KINDS: dict[str, Callable[[Consultation, str | None], Graph]] = {
    "rules": _dependencies(rule_graph),
    "names": _dependencies(name_graph),
    "bayes": bayesian,
    "semantic": semantic,
    "tree": tree,
    "neural": neural,
    "how": explanation,
    "search": search_tree,
    "map": state_map,
}
