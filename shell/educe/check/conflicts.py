"""Rules that can end in an open conflict. Each report has answers, and has been confirmed on them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import islice

from educe.check.faults import Fault, conclusion
from educe.check.formulas import All, meet
from educe.check.redundancy import contradicts, members
from educe.check.scales import cells
from educe.check.survey import Clause, Survey
from educe.check.witness import Witnesses, spelt
from educe.ir.attributes import Attribute, Kind
from educe.ir.printer import canonical_conditions
from educe.types.values import UNKNOWN

_MOST_REPORTED = 10
"""For one attribute."""
_MOST_RIVALS = 60
_MOST_TRIED = 300


def open_conflicts(survey: Survey) -> Iterator[Fault]:
    witnesses = Witnesses(survey)
    for attribute, clauses in survey.clauses.items():
        can_clash = attribute.kind is Kind.SINGLE or any(clause.rule.cf == -1 for clause in clauses)
        if (
            can_clash
            and clauses[1:]
            and not (attribute.score or attribute.strategy or survey.program.strategy)
        ):
            yield from islice(_conflicts(survey, witnesses, attribute), _MOST_REPORTED)


def _conflicts(survey: Survey, witnesses: Witnesses, attribute: Attribute) -> Iterator[Fault]:
    clauses, index = survey.clauses[attribute], survey.index(attribute)
    peers = members(clauses, lambda clause: (clause.rule.strict, clause.rule.priority, clause.key))
    agreeing = members(clauses, lambda clause: clause.value is not UNKNOWN and (clause.value, clause.rule.cf))
    conditions = cache(lambda clause: canonical_conditions(clause.rule))

    def settles(third: Clause, *pair: Clause) -> bool:
        if third.rule.priority != pair[0].rule.priority:
            return third.rule.priority > pair[0].rule.priority
        return any(contradicts(third, one) and conditions(third) > conditions(one) for one in pair)

    tried = 0
    for position, later in enumerate(clauses):
        rivals = peers[True, later.rule.priority, later.key] & ((1 << position) - 1)
        rivals &= ~agreeing[later.value, later.rule.cf] & index.overlapping(later.box)
        for earlier in (clauses[rival] for rival in islice(cells(rivals), _MOST_RIVALS)):
            both = meet(earlier.box, later.box) if contradicts(earlier, later) else None
            if both is None or settles(earlier, later) or settles(later, earlier):
                continue
            if (tried := tried + 1) > _MOST_TRIED:
                return
            near = (clauses[third] for third in islice(cells(index.overlapping(both)), 5 * _MOST_RIVALS))
            quiet = [survey.fails(c) for c in near if c.key == later.key and settles(c, earlier, later)]
            answers = witnesses.conflict(earlier, later, All((earlier.holds, later.holds, *quiet)))
            if answers is not None:
                yield _fault(earlier, later, spelt(answers))
                break


def _fault(earlier: Clause, later: Clause, answers: str) -> Fault:
    one, other = earlier.rule, later.rule
    return Fault(
        "conflict",
        f"an open conflict {f'when {answers}' if answers else 'on the stated facts'}: "
        f"{one.cite()} concludes {conclusion(one)}, but {other.cite()} concludes {conclusion(other)}",
        other.span,
        "give one a `priority`, make their conditions exclude each other, "
        f"or declare `strategy order for {one.head.attribute.name}.`",
        one.head.attribute.name,
        answers,
    )
