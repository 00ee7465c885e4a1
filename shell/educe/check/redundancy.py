"""Rules that say what another rule says already, or that another always overrules."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import islice

from educe.check.faults import Fault, conclusion
from educe.check.formulas import subjects
from educe.check.scales import cells
from educe.check.survey import Clause, Survey, renaming
from educe.check.translation import substitute
from educe.engine.combination import combine
from educe.explain.wording import number
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.ir.printer import canonical_conditions
from educe.syntax import nodes as s
from educe.types.values import UNKNOWN

_MOST_COMPARED = 40


def members(clauses: list[Clause], key: Callable[[Clause], object]) -> dict[object, int]:
    """The clauses with each key, as a bit mask of their positions."""
    found: dict[object, int] = defaultdict(int)
    for position, clause in enumerate(clauses):
        found[key(clause)] |= 1 << position
    return found


class _Generalisations:
    """For one attribute: the rules that hold whenever a given one does."""

    def __init__(self, survey: Survey, attribute: Attribute) -> None:
        self.survey = survey
        self.clauses = survey.clauses[attribute]
        self.index = survey.index(attribute)
        # A rule is filed under its rarest subject, which any rule that implies it must test too.
        counts = Counter(subject for clause in self.clauses for subject in clause.own_box)
        self.filed: dict[int | None, int] = defaultdict(int)
        for position, clause in enumerate(self.clauses):
            rarest = {min(clause.own_box, key=counts.__getitem__)} if clause.own_box else None
            for subject in rarest or survey.mentioned(clause) or [None]:
                self.filed[subject] |= 1 << position

    def of(self, clause: Clause, among: int) -> Iterator[Clause]:
        filed = self.filed[None]
        for subject in subjects(clause.holds):
            filed |= self.filed.get(subject, 0)
        for position in islice(cells(among & filed & self.index.containing(clause.box)), _MOST_COMPARED):
            other = self.clauses[position]
            if other.rule.order != clause.rule.order and self.survey.implies(clause, other):
                yield other


def redundant_rules(survey: Survey) -> Iterator[Fault]:
    for attribute, clauses in survey.clauses.items():
        alike = members(clauses, lambda clause: (clause.head, clause.rule.cf > 0))
        if len(alike) == len(clauses):
            continue
        general = _Generalisations(survey, attribute)
        for clause in clauses:
            others = general.of(clause, alike[clause.head, clause.rule.cf > 0])
            yield from islice(filter(None, (_redundancy(survey, clause, other) for other in others)), 1)


def _redundancy(survey: Survey, clause: Clause, general: Clause) -> Fault | None:
    """`general` concludes the same, and holds whenever `clause` does."""
    rule, other = clause.rule, general.rule
    said, level = conclusion(rule), rule.priority == other.priority
    same = level and survey.implies(general, clause)
    if same and other.order > rule.order:
        return None  # the later of the two is reported
    if rule.head.attribute.score:
        if same and canonical_conditions(rule) == canonical_conditions(other):
            message = f"{rule.cite()} is a duplicate of {other.cite()}, so its points are counted twice"
            return Fault("duplicate", message, rule.span, "remove one of them")
    elif level and not rule.strict and not other.strict:
        both = f"together they give {said} cf {number(combine([abs(rule.cf), abs(other.cf)]))}"
        if same:
            message = (
                f"{rule.cite()} is a duplicate of {other.cite()}, so its evidence is counted twice: {both}"
            )
            return Fault("duplicate", message, rule.span, "keep one of them, with the cf that you mean")
        return Fault(
            "counted-twice",
            f"evidence is counted twice: whenever {rule.cite()} holds, so does {other.cite()}, and {both}",
            rule.span,
            "make their conditions exclude each other, or give the narrower rule a higher `priority`",
        )
    elif same:
        message = f"{rule.cite()} is a duplicate of {other.cite()}: both conclude {said} in the same cases"
        return Fault("duplicate", message, rule.span, "remove one of them")
    elif other.strict and other.priority >= rule.priority and not _wins_a_clash(survey, clause, general):
        return Fault(
            "subsumed",
            f"{rule.cite()} is subsumed by {other.cite()}, which concludes {said} in all its cases and more",
            rule.span,
            "remove it, or narrow the other rule",
        )
    return None


def _wins_a_clash(survey: Survey, clause: Clause, general: Clause) -> bool:
    """An exception to an exception repeats the general rule's conclusion, and is needed."""
    rule, attribute = clause.rule, clause.head.attribute
    if not rule.strict or rule.priority != general.rule.priority:
        return False
    strategy, own = attribute.strategy or survey.program.strategy, canonical_conditions(rule)
    for position in islice(cells(survey.index(attribute).overlapping(clause.box)), 5 * _MOST_COMPARED):
        rival = survey.clauses[attribute][position]
        if rival.rule.priority == rule.priority and contradicts(clause, rival):
            if strategy or own > canonical_conditions(rival.rule):
                return True
    return False


def contradicts(one: Clause, other: Clause) -> bool:
    """Whether both are strict, and their conclusions may not stand together."""
    if not (one.rule.strict and other.rule.strict):
        return False
    unsure = UNKNOWN in (one.value, other.value)
    if one.rule.cf != other.rule.cf:
        return unsure or one.value == other.value
    single = one.head.attribute.kind is Kind.SINGLE
    return single and one.rule.cf > 0 and (unsure or one.value != other.value)


def overruled_rules(survey: Survey) -> Iterator[Fault]:
    for attribute, clauses in survey.clauses.items():
        levels = members(clauses, lambda clause: clause.rule.priority)
        if len(levels) < 2 or attribute.score:
            continue
        general, above, higher = _Generalisations(survey, attribute), {}, 0
        for priority in sorted({clause.rule.priority for clause in clauses}, reverse=True):
            above[priority], higher = higher, higher | levels[priority]
        for clause in clauses:
            for other in general.of(clause, above[clause.rule.priority]):
                if other.key == clause.key and _overrules(other, clause):
                    yield Fault(
                        "unreachable",
                        f"{clause.rule.cite()} never counts: whenever it holds, {other.rule.cite()} outranks it",
                        clause.rule.span,
                        "raise its priority, or narrow the other rule",
                    )
                    break


def _overrules(high: Clause, low: Clause) -> bool:
    if not high.rule.strict or UNKNOWN in (high.value, low.value):
        return False
    if high.value == low.value:
        return high.rule.cf * low.rule.cf < 0
    return high.head.attribute.kind is Kind.SINGLE and high.rule.cf > 0 and low.rule.cf > 0


def duplicate_action_rules(survey: Survey) -> Iterator[Fault]:
    first: dict[object, p.ActionRule] = {}
    for rule in survey.program.action_rules:
        names = renaming(rule.condition)
        parts = p.conjuncts(substitute(rule.condition, names))
        facts = {part.fact: part for part in parts if type(part) is p.Atom and part.fact}
        actions = tuple(
            (
                a.verb,
                a.attribute,
                facts.get(a.fact or ""),
                a.cf,
                *(t and substitute(t, names) for t in a.terms),
            )
            for a in rule.actions
        )
        other = first.setdefault((frozenset(parts), actions), rule)
        if other is not rule:
            message = f"{rule.cite()} is a duplicate of {other.cite()}: same conditions, same actions"
            yield Fault("duplicate", message, rule.span, "remove one of them")


def duplicate_provided_rules(survey: Survey) -> Iterator[Fault]:
    """What a reasoner makes of a conclusion is its own affair, so conclusions are compared as written."""
    first: dict[object, p.Labelled] = {}
    for rule in survey.provided:
        statement = survey.program.statements[rule.order]
        if type(statement) is s.Rule:
            written = (c.span.text for branch in statement.branches for c in branch.conclusions)
            said = frozenset(" ".join(text.casefold().split()) for text in written)
            other = first.setdefault((frozenset(p.conjuncts(rule.condition)), said), rule)
            if other.order != rule.order:
                message = f"{rule.cite()} is a duplicate of {other.cite()}"
                yield Fault("duplicate", message, rule.span, "remove one of them")
