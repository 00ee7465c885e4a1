"""Gathers `prob` rows and network files into networks, and lowers calls of `prob`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from educe.errors import Error, Source
from educe.ir import program as p
from educe.ir.analysis.strata import strong_components
from educe.ir.attributes import Attribute, Kind
from educe.ir.lowering.conditions import Lowering
from educe.messages import probability as m
from educe.messages import reasoners as shared
from educe.phrases import suggest
from educe.reasoners.bayes import rows
from educe.reasoners.bayes.bif import BifReader, Node
from educe.reasoners.bayes.inference import ExactInference
from educe.reasoners.bayes.network import BayesianNetwork, Definition
from educe.reasoners.bayes.posteriors import Posteriors
from educe.reasoners.bayes.probability import Probability
from educe.reasoners.events import attributes_in, lower_event, states_of
from educe.reasoners.foreign import ForeignFile
from educe.reasoners.plugins import conclusions_of, statements_of
from educe.reasoners.protocol import Host, Reasoner
from educe.reasoners.settings import read_settings
from educe.syntax import nodes as s
from educe.types import WORD, YESNO
from educe.types.domains import Domain
from educe.types.notation import read_number
from educe.types.values import NO, YES, Value, show, spell
from educe.types.words import TRUTHS, fold


class Bayes(Reasoner):
    functions = ("prob",)

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.definitions: dict[Attribute, Definition] = {}
        self.loaded_by: dict[Attribute, s.Reasoner] = {}
        """The statement that loaded each variable of a file."""
        self._shadowed = "prob" in self.program.names
        self._rows = [
            (rule, conclusion, call)
            for rule, conclusion in conclusions_of(statements_of(self.program))
            if not self._shadowed and (call := rows.call_of(conclusion))
        ]
        self._posteriors: dict[frozenset[int], Posteriors] = {}
        self._broken = False

    def claims(self, conclusion: s.Conclusion) -> bool:
        return not self._shadowed and rows.call_of(conclusion) is not None

    # Files

    def declare(self, statements: Sequence[s.Reasoner]) -> None:
        before = len(self.vocabulary.errors)
        for statement in statements:
            with self.vocabulary.collecting():
                self._load(statement)
        self._broken = len(self.vocabulary.errors) > before
        rows.declare_variables(self.vocabulary, [call for _, _, call in self._rows])

    def _load(self, statement: s.Reasoner) -> None:
        read_settings(statement, None, self.vocabulary)
        origin = statement.origin
        if origin is None or origin.options.keys() - {"encoding"}:
            mend = f'write `reasoner {statement.name.text}: bayes from "network.bif".`'
            raise Error(
                "this reasoner needs a network file, and nothing else",
                statement.span,
                mend,
                code="reasoner-file",
            )
        path = self.host.locate(origin.location, origin.span)
        file = ForeignFile(path, origin.span, origin.options.get("encoding"))
        source = file.source
        try:
            nodes = BifReader(file).nodes()
            self._adopt(nodes, statement)
        except Error:  # any word of the file may be a variable, so do not also report the rules that use one
            self.vocabulary.doubtful.update(map(fold, re.findall(r"[^\W\d][\w-]*", source.text)))
            raise
        attributes = [self.program.names[node.name.key] for node in nodes]
        if _is_alone(statement, source) and not any(attribute.asked for attribute in attributes):
            for attribute in attributes:
                question = shared.WHAT_IS if attribute.valued else shared.WHETHER
                self.ask(attribute, question(name=attribute.name))

    def _adopt(self, nodes: list[Node], statement: s.Reasoner) -> None:
        orders = {node.name.key: self._declare(node) for node in nodes}
        for node in nodes:
            attribute, order = self.program.names[node.name.key], orders[node.name.key]
            table = node.table[np.ix_(*(orders[parent] for parent in node.parents), order)]
            parents = tuple(self.program.names[parent] for parent in node.parents)
            self._add(Definition(attribute, tuple(node.states[i] for i in order), parents, table, node.span))
            self.loaded_by[attribute] = statement

    def _declare(self, node: Node) -> list[int]:
        """Declare a variable of a file. Gives, for each value of the attribute, its place among the file's states."""
        truths = [TRUTHS.get(fold(state)) for state in node.states]
        yesno = truths in ([YES, NO], [NO, YES])
        domain = Domain(YESNO) if yesno else Domain(WORD, {fold(x): _value(x) for x in node.states})
        attribute = self.vocabulary.declare(
            node.name.text, node.name.span, Kind.YESNO if yesno else Kind.SINGLE, domain
        )
        untyped = not attribute.valued and node.name.key not in self._typed
        if untyped and not yesno:  # `ask age "…"` takes the file's states
            attribute.kind, attribute.domain = Kind.SINGLE, domain
            for value in domain.choices.values():
                self.vocabulary.word(value)
        rows.check_variable(attribute, attribute.span)
        try:
            values = [attribute.domain.read(state, attribute.name) for state in node.states]
        except Error:
            values = []
        if len(values) != len(states_of(attribute)) or set(values) != set(states_of(attribute)):
            raise Error(
                f"`{attribute.name}` is {attribute.domain.describe()} here, "
                f"but {node.span.place} gives it the states {', '.join(map(spell, node.states))}",
                attribute.span,
                "leave the type out, and it takes the file's states",
                code="network-variable",
            )
        return [values.index(value) for value in states_of(attribute)]

    @cached_property
    def _typed(self) -> set[str]:
        declarations = (st for st in statements_of(self.program) if type(st) is s.Declaration)
        return {s.name_of(declaration.subject).key for declaration in declarations if declaration.type}

    def _add(self, definition: Definition) -> None:
        earlier = self.definitions.setdefault(definition.attribute, definition)
        if earlier is not definition:
            message = f"`{definition.attribute.name}` already has its probabilities at {earlier.span.place}"
            raise Error(
                message, definition.span, "keep one table for each variable", code="duplicate-probability"
            )

    # Rows

    @cached_property
    def part_of(self) -> dict[Attribute, int]:
        """For each variable, the number of its connected network. Empty if some table has a fault."""
        before = len(self.vocabulary.errors)
        marginals = self._read_rows()
        if len(self.vocabulary.errors) == before and not self._broken:
            with self.vocabulary.collecting():
                for attribute in self._parents_first():
                    if attribute in marginals:
                        self._settle(self.definitions[attribute], marginals[attribute])
        self._broken |= len(self.vocabulary.errors) > before
        if self._broken:
            return {}
        linked = {attribute: list(definition.parents) for attribute, definition in self.definitions.items()}
        for attribute, definition in self.definitions.items():
            for parent in definition.parents:
                linked[parent].append(attribute)
        parts = strong_components(list(linked), linked.__getitem__)
        return {attribute: number for number, part in enumerate(parts) for attribute in part}

    def _read_rows(self) -> dict[Attribute, Definition]:
        """Add the tables that the `prob` rows define. Gives the marginals that stand beside conditional rows."""
        groups: dict[frozenset[Attribute], list[rows.StatedRow]] = {}
        before = len(self.vocabulary.errors)
        for written in self._rows:
            with self.vocabulary.collecting():
                row = rows.lower_row(self.vocabulary, *written)
                groups.setdefault(frozenset(row.event), []).append(row)
        if len(self.vocabulary.errors) > before:  # the tables would only seem to lack those rows
            return {}
        marginals = {}
        for group in groups.values():
            with self.vocabulary.collecting():
                definitions, marginal = rows.tables_of(group)
                for definition in definitions:
                    self._add(definition)
                if marginal:
                    marginals[marginal.attribute] = marginal
        return marginals

    def _parents_first(self) -> list[Attribute]:
        definitions = self.definitions
        for definition in definitions.values():
            for parent in definition.parents:
                if parent not in definitions:
                    value = f" is {spell(states_of(parent)[0])}" if parent.valued else ""
                    message = f"`{parent.name}` has no probabilities of its own: its row is missing"
                    raise Error(
                        message,
                        definition.span,
                        f"add `prob({parent.name}{value}) = ….`",
                        code="missing-probability",
                    )
        groups = strong_components(list(definitions), lambda attribute: definitions[attribute].parents)
        for group in groups:
            if group[1:] or group[0] in definitions[group[0]].parents:
                raise Error(
                    f"the network has a cycle through {', '.join(f'`{a.name}`' for a in group)}",
                    definitions[group[0]].span,
                    "give the probabilities in one direction only, from causes to effects",
                    code="network-cycle",
                )
        return [group[0] for group in groups]

    def _settle(self, definition: Definition, marginal: Definition) -> None:
        above = strong_components(
            list(definition.parents), lambda attribute: self.definitions[attribute].parents
        )
        network = BayesianNetwork([self.definitions[attribute] for [attribute] in above], definition.span)
        parent = ExactInference(network).marginal(network.index[definition.parents[0]], {})
        rows.settle_by_marginal(definition, marginal, parent)

    # Uses

    def posteriors(self, attributes: Iterable[Attribute]) -> Posteriors:
        """The solver for the connected networks that hold these variables."""
        parts = frozenset(self.part_of[attribute] for attribute in attributes)
        if parts not in self._posteriors:
            definitions = [definition for part in sorted(parts) for definition in self._members[part]]
            statement = self.loaded_by.get(definitions[0].attribute)
            span = statement.span if statement else definitions[0].span
            self._posteriors[parts] = Posteriors(BayesianNetwork(definitions, span))
        return self._posteriors[parts]

    @cached_property
    def _members(self) -> dict[int, list[Definition]]:
        members: dict[int, list[Definition]] = {}
        for attribute, definition in self.definitions.items():
            members.setdefault(self.part_of[attribute], []).append(definition)
        return members

    def call(self, node: s.Call | s.Provable, lowering: Lowering) -> p.Term:
        assert isinstance(node, s.Call)
        if not node.arguments:
            raise Error(
                "`prob` needs an event", node.span, "write `prob(a)` or `prob(a | b)`", code="not-an-event"
            )
        event, given = lower_event(lowering, node.arguments), lower_event(lowering, node.given)
        attributes = attributes_in(event, given)
        for attribute in attributes:
            if attribute not in self.part_of:
                mend = suggest(attribute.name, (variable.name for variable in self.part_of))
                error = Error(
                    f"`{attribute.name}` is not a network variable",
                    node.span,
                    mend or "give it `prob` rows",
                    code="network-variable",
                )
                error.severity = "echo" if self._broken else "error"
                raise error
        posteriors = self.posteriors(attributes)
        return p.External(Probability(posteriors, event, given, node.span), posteriors.reads, node.span.text)

    def finish(self) -> None:
        if not self.part_of:
            return
        for [first, *_] in self._members.values():
            solver, statement = self.posteriors([first.attribute]), self.loaded_by.get(first.attribute)
            name = str(m.NAMED_NETWORK(name=statement.name.text) if statement else m.NETWORK())
            provider = p.Provider(name, solver, solver.reads, tuple(solver.attributes), solver.network.span)
            for attribute in solver.attributes:
                attribute.estimate = provider
            self.program.has_estimates = True


def definitions_in(program: p.Program) -> Mapping[Attribute, Definition]:
    """The variables of a program's Bayesian networks."""
    reasoner = program.reasoners.get("bayes")
    return reasoner.definitions if isinstance(reasoner, Bayes) else {}


def _is_alone(statement: s.Reasoner, source: Source) -> bool:
    """Whether the file was loaded or included as a knowledge base, and not named by a statement."""
    return statement.span.source.path == source.path


def _value(state: str) -> Value:
    """A state such as `3` is the number, so that `x is 3` finds it."""
    value = read_number(state, state) if re.fullmatch(r"-?\d{1,15}(\.\d{1,15})?", state) else state
    return value if show(value) == state else state
