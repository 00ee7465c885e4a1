"""Better and further answers to a conclusion that starts with `exists`, once it is proved."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product

from educe.messages import logic as m
from educe.reasoners.logic import checker, portfolio
from educe.reasoners.logic import formulas as f
from educe.reasoners.logic.answers import Answer
from educe.reasoners.logic.certificates import ClauseSource, Derivation, ProofStep
from educe.reasoners.logic.clausal import ClauseSet
from educe.reasoners.logic.deadline import Deadline, GaveUp
from educe.reasoners.logic.formulas import Formula, Premise, Problem, Term
from educe.reasoners.logic.proof import Proof
from educe.reasoners.logic.prover import decide
from educe.reasoners.logic.superposition.derivation import Clause, ParentUse, from_input, steps_to
from educe.reasoners.logic.superposition.saturation import Saturation
from educe.reasoners.logic.superposition.strategies import ANSWER, Inputs, Strategy
from educe.reasoners.logic.superposition.terms import Instance

ANSWERS = 20
"""How many answers are sought unless the caller gives a number."""
_UNASKED_SHARE = 0.05
"""The share of the time limit for further answers that the caller did not ask for."""
_TO_NAME = 2.0
"""Seconds spent on finding constants for an answer that has a Skolem term."""
_STRATEGIES = (Strategy("largest", "swswswa", foreign=3), Strategy("support", "wwwwa"))


def with_answers(proof: Proof, whole: Problem, most: int | None, deadline: Deadline) -> Proof:
    """Add answers to a proof. `whole` is its problem with all the premises; the proof may have had fewer."""
    if not proof.answers or not whole.wants_answers:
        return proof
    proof = _with_named_answer(proof, deadline)
    if most == 1:
        return proof
    if most is None:
        most, deadline = ANSWERS, deadline.within(_UNASKED_SHARE * deadline.seconds)
    known = proof.answers if len(proof.answers) == 1 else []
    proof.answers_left = True
    with suppress(GaveUp, RecursionError, checker.Rejected):
        search = _AnswerSearch(whole, known, deadline)
        proof.other_answers = search.find(most - 1)
        proof.answers_left = not search.exhausted
    return proof


def _opened(goal: Formula) -> tuple[list[str], Formula]:
    """The names that the leading `exists` bind, and the rest."""
    names: dict[str, None] = {}
    while goal.kind == "exists":
        names |= dict.fromkeys(goal.term)
        goal = goal.parts[0]
    return list(names), goal


def _with_named_answer(proof: Proof, deadline: Deadline) -> Proof:
    """A Skolem term or a list of alternatives is a poor answer, so see whether some constants will do."""
    problem = proof.problem
    skolems = re.findall(r"\bsk\d+", " ".join(proof.answers[0].values()))
    if len(proof.answers) == 1 and set(skolems) <= set(map(f.name_of, problem.symbols)):
        return proof
    names, body = _opened(problem.goals[0])
    constants = [term for term in f.proper_terms(*problem.atoms) if len(term) == 1]
    brief = deadline.within(_TO_NAME)
    for row in product(constants, repeat=len(names)):
        if brief.left <= 0:
            break
        goal = f.instance(body, dict(zip(names, row, strict=True)))
        better = decide(replace(problem, goals=[goal]), proof.method, brief.within(brief.left / 3))
        if better.status == "proved":
            better.answers = [dict(zip(names, map(f.show_term, row), strict=True))]
            better.remark = m.PROOF_OF_INSTANCE(formula=str(goal))
            return better
    return proof


class _AnswerSearch:
    """Saturates the premises with `BODY → $answer(NAMES)`. Each unit clause of that predicate is an answer."""

    def __init__(self, problem: Problem, known: list[Answer], deadline: Deadline) -> None:
        self.names, body = _opened(problem.goals[0])
        self.record = f.predicate(ANSWER, *self.names)
        rule = f.quantify("forall", self.names, Formula("implies", (body, f.atom(self.record))))
        self.premises = [*problem.premises, Premise(rule, supports=True)]
        self.clauses = ClauseSet(Problem(self.premises), deadline)
        self.symbols = set(problem.symbols)
        self.known = known
        self.deadline = deadline
        self.exhausted = False

    def find(self, most: int) -> list[Answer]:
        inputs = Inputs(self.clauses)
        # The second strategy derives no equations, and so would give one thing under many names.
        strategies = _STRATEGIES[:1] if inputs.equality else _STRATEGIES
        findings: dict[Saturation, list[Clause]] = {Saturation(inputs, each): [] for each in strategies}
        searches = {self._collect(saturation, found, most): 1 for saturation, found in findings.items()}
        with suppress(GaveUp):
            portfolio.take_turns(searches, self.deadline)
        uses: dict[Term, ParentUse] = {}
        for saturation, found in findings.items():
            uses |= map(_grounded, _standing(saturation, found))
        if len(uses) > most:
            uses, self.exhausted = dict(islice(uses.items(), most)), False
        if uses:
            self._check(uses)
        return [*map(self._answer, uses)]

    def _collect(self, saturation: Saturation, found: list[Clause], most: int) -> portfolio.Search:
        """Adds to `found` the clauses that state new answers, until there are too many."""
        unnamed = False
        for clause in saturation.clauses():
            if clause and not clause.literals:  # the premises contradict each other, so anything will do
                return True
            if clause and len(clause.literals) == 1 and (atom := clause.literals[0][1])[0] == self.record[0]:
                if not self.symbols.issuperset(f.symbols(*atom[1:])):
                    unnamed = True
                elif self._answer(_grounded(clause)[0]) not in self.known:
                    if len(found) >= most:
                        found[:] = _standing(saturation, found)
                    if len(found) >= most:
                        return True
                    found.append(clause)
            yield
        # An equation may have put a Skolem term in place of a thing that has a name.
        self.exhausted = saturation.complete and not (unnamed and saturation.inputs.equality)
        return saturation.complete or None

    def _answer(self, atom: Term) -> Answer:
        return dict(zip(self.names, map(f.show_term, atom[1:]), strict=True))

    def _check(self, uses: dict[Term, ParentUse]) -> None:
        """Check all the answers at once, by refuting the claim that at least one of them fails."""
        denial = f.join("or", [f.literal(False, atom) for atom in uses])
        sources = [*self.clauses.sources, ClauseSource(denial, len(self.premises), {})]
        denied = ProofStep(tuple((False, atom) for atom in uses), "input", source=len(sources) - 1)
        empty = Clause((), "resolution", ((from_input(denied, True), None), *uses.values()), Instance({}))
        refutation = Derivation(steps_to(empty), sources, self.clauses.definitions)
        problem = Problem([*self.premises, Premise(denial)])
        checker.check_refutation(problem, refutation, self.deadline.for_checking().check)


def _standing(saturation: Saturation, answers: list[Clause]) -> list[Clause]:
    """The answer clauses that no simpler or more general clause has replaced."""
    return [clause for clause in answers if clause in saturation.active.filed]


def _grounded(answer: Clause) -> tuple[Term, ParentUse]:
    """The answer's atom with a new constant for each variable. What holds of a new constant holds of anything."""
    atom = answer.literals[0][1]
    anything = {name: f.function(f"_{number}") for number, name in enumerate(f.variables(atom), 1)}
    return f.assign(atom, anything), (answer, anything)
