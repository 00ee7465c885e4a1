"""What is searched: the inputs to vary, and the fitness that the rules give to each choice of them."""

from __future__ import annotations

from collections.abc import Collection
from fractions import Fraction
from typing import NamedTuple

from educe.engine.probe import Probe
from educe.errors import Error
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.optimize.genes import Point, gene_of
from educe.optimize.genetic import Fitness
from educe.session.consultation import Consultation
from educe.session.inputs.answers import Given
from educe.session.instances import instances
from educe.session.requirements import Breach
from educe.types.values import UNKNOWN, Value, is_number


class Trial(NamedTuple):
    value: Value
    """Of the objective. It may be `UNKNOWN`."""
    faults: list[str]
    fitness: Fitness


class Problem:
    def __init__(
        self, consultation: Consultation, objective: str, sign: int, vary: Collection[str], places: int | None
    ) -> None:
        """`sign` is 1 to maximize, and -1 to minimize."""
        self.consultation, self.objective, self.sign = consultation, objective, sign
        query = consultation.rulebase.query_of(objective)
        if query.term is None or query.term.family not in (None, "number"):
            raise _no_number(objective)
        self.term, self.reads = query.term, query.reads
        varied, self.requirements = self._concerned(vary)
        self.genes = [gene_of(attribute, places) for attribute in varied]
        self.trials: dict[Point, Trial] = {}

    def _concerned(self, vary: Collection[str]) -> tuple[list[Attribute], list[p.Requirement]]:
        """The open inputs under the objective, the requirements on those, the inputs under these, and so on."""
        rulebase = self.consultation.rulebase
        program, cone = rulebase.program, rulebase.forward.cone
        named = [rulebase.attribute(name) for name in vary]
        if other := next((attribute for attribute in named if not attribute.asked), None):
            raise Error(f"`{other.name}` is not an input, so the search cannot vary it", code="cannot-vary")
        answered = {given.attribute for given in self.consultation.answers}
        free = set(named) or set(program.inputs) - answered
        acted_on = (
            reference.attribute for rule in program.action_rules for reference in p.references(rule.condition)
        )
        varied, before = set(named) or free & cone([*self.reads, *acted_on]), -1
        under = [(requirement, free & cone([requirement.attribute])) for requirement in program.requirements]
        while len(varied) > before:
            before = len(varied)
            varied.update(*(inputs for _, inputs in under if inputs & varied))
        if not varied:
            raise Error(f"`{self.objective}` rests on no input that is still open", code="cannot-vary")
        in_order = [attribute for attribute in program.inputs if attribute in varied]
        return in_order, [requirement for requirement, inputs in under if inputs & varied]

    def answers(self, point: Point) -> list[Given]:
        return [gene.answer(number) for gene, number in zip(self.genes, point, strict=True)]

    def trial(self, point: Point) -> Trial:
        if point not in self.trials:
            self.trials[point] = self._run(point)
        return self.trials[point]

    def fitness(self, point: Point) -> Fitness:
        return self.trial(point).fitness

    def _run(self, point: Point) -> Trial:
        consultation = self.consultation.rehearse(self.answers(point))
        consultation.fire()
        memory = consultation.memory_for([*self.reads, *(each.attribute for each in self.requirements)])
        memory.ensure(self.reads)
        value, cf = Probe(memory).value(self.term, {})
        if cf and not is_number(value):
            raise _no_number(self.objective)
        faults = [] if cf else [f"`{self.objective}` has no value"]
        for requirement in self.requirements:
            attribute = requirement.attribute
            for key, belief in instances(memory, p.Goal(attribute, (UNKNOWN,) * attribute.arity)):
                if belief.truth > 0:
                    faults.append(Breach(requirement, key).message(memory))
                elif not belief.truth:  # the best choice must be known to be allowed
                    faults.append(f"the requirement at {requirement.span.place} is undecided")
        score = self.sign * Fraction(value if cf else 0)
        return Trial(value if cf else UNKNOWN, faults, Fitness(-len(faults), score))


def _no_number(objective: str) -> Error:
    return Error(
        f"`{objective}` is not a number, so it has no best value",
        help="name a number, an expression, or the cf of a condition, as in `certainty(risk is high)`",
        code="objective-not-a-number",
    )
