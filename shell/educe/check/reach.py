"""Rules that can never hold, and conclusions that can never be believed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from educe.check.faults import Fault, conclusion
from educe.check.formulas import meet
from educe.check.survey import Clause, Survey, is_closed
from educe.engine.belief import passes
from educe.engine.combination import combine
from educe.explain.wording import number
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.printer import Printer
from educe.types.values import UNKNOWN, YES, Value

_MOST_COMPARED = 12


def impossible_rules(survey: Survey) -> Iterator[Fault]:
    alive = {clause.rule.order for clauses in survey.clauses.values() for clause in clauses}
    for rule in survey.impossible:
        what = (
            f"the branch for {conclusion(rule)} of " if rule.order in alive and type(rule) is p.Rule else ""
        )
        cause, mend = _cause(survey, rule.condition)
        yield Fault("never-holds", f"{what}{rule.cite()} can never hold: {cause}", rule.span, mend)


def _cause(survey: Survey, condition: p.Condition) -> tuple[str, str]:
    """The fewest parts that cannot hold together, and the mend."""
    parts = list(p.conjuncts(condition))
    for part in parts[:] if len(parts) <= 50 else ():
        rest = [other for other in parts if other is not part]
        if not survey.can_hold(p.And(tuple(rest))):
            parts = rest
    show = Printer(within=condition)
    names = [reference.attribute for reference in p.references(*parts)]
    derived = next((name for name in names if name.rules), None)
    if len(parts) > 1:
        cause = " and ".join(f"`{show(part)}`" for part in parts) + " exclude each other"
        if derived:
            return f"{cause}, by the rules for {derived.name}", "correct a test, or those rules"
        return cause, "correct one of the tests, or join them with `or`"
    if derived:
        return f"no rule that can hold makes `{show(parts[0])}` true", f"mend the rules for {derived.name}"
    if len(set(names)) == 1 and names[0].valued:
        takes = f"{names[0].name} is {names[0].domain.describe()}"
        return f"no value passes `{show(parts[0])}`, where {takes}", "correct the test, or the declaration"
    return f"`{show(parts[0])}` is never true", "correct the test"


def baseless_recursion(survey: Survey) -> Iterator[Fault]:
    for component in survey.program.components:
        names = component.attributes
        rules = [rule for name in names for rule in name.rules]
        # The host program may be meant to state the first facts of a name that is declared.
        if component.recursive and all(is_closed(name) and not name.declared for name in names):
            needs = ([part for part in p.conjuncts(r.condition) if type(part) is p.Atom] for r in rules)
            if all(any(atom.attribute in names for atom in atoms) for atoms in needs):
                yield Fault(
                    "never-holds",
                    f"{rules[0].cite()} can never hold: every rule for {names[0].name} needs it to hold already",
                    rules[0].span,
                    "add a fact or a rule that starts the recursion",
                )


def weak_conclusions(survey: Survey) -> Iterator[Fault]:
    """Works out the highest cf that each conclusion could get, from the answers upward."""
    threshold = survey.program.threshold
    best: dict[tuple[Attribute, Value], float] = {}
    for component in survey.program.components:
        for attribute in filter(is_closed, component.attributes):
            by_value: dict[Value, list[Clause]] = defaultdict(list)
            for clause in survey.clauses.get(attribute, ()):
                by_value[clause.value].append(clause)
            for value, clauses in by_value.items():
                if UNKNOWN in by_value and len(by_value) > 1:
                    continue
                sides = [[c for c in clauses if c.rule.cf * sign > 0] for sign in (1, -1)]
                most_for, most_against = (_most(side, best) for side in sides)
                if passes(most_for, threshold):
                    best[attribute, value] = most_for
                elif not passes(most_against, threshold):
                    rule = (sides[0] or clauses)[0].rule
                    yield Fault(
                        "below-threshold",
                        f"{conclusion(rule)} can never pass the threshold of {number(threshold)}: "
                        f"its rules give it cf {number(most_for or most_against)} at most",
                        rule.span,
                        "raise a cf, add evidence for it, or lower the `threshold`",
                        conclusion(rule),
                    )


def _most(clauses: list[Clause], best: dict[tuple[Attribute, Value], float]) -> float:
    gives = {clause: abs(clause.rule.cf) * _strongest(clause.condition, best) for clause in clauses}
    if len(clauses) > _MOST_COMPARED or not all(clause.ground for clause in clauses):
        return combine(list(gives.values()))
    together = (
        [gives[other] for other in clauses if meet(one.box, other.box) is not None] for one in clauses
    )
    return max(map(combine, together), default=0)


def _strongest(node: p.Condition, best: dict[tuple[Attribute, Value], float]) -> float:
    if isinstance(node, p.And | p.Or):
        return (min if type(node) is p.And else max)((_strongest(x, best) for x in node.parts), default=1)
    if type(node) is p.Atom:
        value = getattr(node.parts[-1], "value", UNKNOWN) if node.attribute.valued else YES
        return best.get((node.attribute, value), 1)
    return 1
