"""Dempster and Shafer's theory of evidence. A set of hypotheses is a bit mask, and only focal sets are kept."""

from __future__ import annotations

from educe.ir.solver import Wanted
from educe.messages import Message

from educe.reasoners.caches import PicklesWithoutCaches
from functools import cached_property
from collections.abc import Callable

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from heapq import nlargest
from itertools import islice, product
from typing import Any

from educe.engine.belief import UNDECIDED, Belief, Exactly
from educe.errors import Error, LimitError
from educe.explain.tree import Justification, shortened
from educe.explain.wording import number
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.ir.lowering.conditions import Lowering
from educe.ir.lowering.vocabulary import subject_of
from educe.phrases import abridged
from educe.reasoners.claimed import ClaimedRule, claimed_branches, closed, reasons
from educe.reasoners.events import attributes_in, extent, lower_event, states_of
from educe.reasoners.protocol import Grounds, Host, Reasoner, without_noise
from educe.syntax import nodes as s
from educe.types.values import from_float, show, spell

MOST_FOCAL_SETS = 100_000
_MOST_LISTED = 24
Masses = Mapping[int, float]


@dataclass(eq=False, slots=True, kw_only=True)
class MassRule(ClaimedRule):
    masses: dict[int, Decimal]


def _bits(flags: Sequence[bool]) -> int:
    return sum(1 << position for position, flag in enumerate(flags) if flag)


def _whole(attribute: Attribute) -> int:
    return (1 << len(attribute.domain.choices)) - 1


def _set_of(event: p.Condition, attribute: Attribute) -> int:
    members: int = extent(event, lambda _, passes: _bits(passes))
    return members & _whole(attribute)


def _members(focal: int) -> Iterator[int]:
    while focal:
        yield (focal & -focal).bit_length() - 1
        focal &= focal - 1


def _tidy(mass: float) -> float:
    return min(1.0, without_noise(mass))


def combine(first: Masses, second: Masses) -> tuple[dict[int, float], float]:
    """Dempster's rule: the combined masses, and the share that did not conflict."""
    joint: dict[int, float] = {}
    for other, weight in second.items():
        for focal, mass in first.items():
            if common := focal & other:
                joint[common] = joint.get(common, 0) + mass * weight
    agreed = sum(joint.values())
    return {focal: mass / agreed for focal, mass in joint.items() if mass}, agreed


class Combined(Belief):
    """It names no value, because a mass is no cf. `belief` and `plausibility` read its masses."""

    __slots__ = ("masses",)

    def __init__(self, attribute: Attribute, masses: Masses, conflict: float) -> None:
        states = states_of(attribute)
        possible = [0.0] * len(states)
        for focal, mass in masses.items():
            for position in _members(focal):
                possible[position] += mass
        detail = {
            "belief": {show(state): _tidy(masses.get(1 << i, 0)) for i, state in enumerate(states)},
            "plausibility": {show(state): _tidy(mass) for state, mass in zip(states, possible, strict=True)},
            "conflict": conflict,
        }
        super().__init__(Kind.SINGLE, dict.fromkeys(states, 0), detail=detail)
        self.masses = masses

    def same(self, other: Belief) -> bool:
        return isinstance(other, Combined) and (self.masses, self.detail) == (other.masses, other.detail)


class Combination(PicklesWithoutCaches):
    """The solver of one attribute. It reads the condition of each rule."""

    measures = ("belief", "plausibility")
    """The tables in its result, for which a batch has columns."""

    def __init__(self, attribute: Attribute, rules: Sequence[MassRule]) -> None:
        self.attribute = attribute
        self.rules = rules
        self.reads = (*(closed(rule.condition) for rule in rules), *reasons(rules))
        self.whole = _whole(attribute)
        self._names = [*map(spell, states_of(attribute))]

    @cached_property
    def spelt(self) -> Callable[[int], Words]:
        return lru_cache(maxsize=4096)(self._spelt)

    @cached_property
    def _combined(self) -> Callable[[tuple[float, ...]], Combined]:
        return lru_cache(maxsize=64)(self._combine)

    def _spelt(self, focal: int) -> str:
        absent = self.whole & ~focal
        if not absent:
            return "anything"
        short = focal.bit_count() > 6 and absent.bit_count() < focal.bit_count()
        names = ", ".join(self._names[i] for i in _members(absent if short else focal))
        return f"{'all but ' * short}{{{names}}}"

    def listed(self, masses: Masses) -> str:
        heaviest = nlargest(_MOST_LISTED, masses, key=masses.__getitem__)
        shown = ", ".join(f"{self.spelt(focal)} {number(masses[focal])}" for focal in heaviest)
        return shown + f", and {len(masses) - _MOST_LISTED:,} more sets" * (len(masses) > _MOST_LISTED)

    def _functions(self, strengths: Sequence[float]) -> Iterator[tuple[int, Masses]]:
        """The mass function of each rule that fires."""
        for index, (rule, strength) in enumerate(zip(self.rules, strengths, strict=False)):
            if strength > 0:
                masses = {focal: float(mass) * strength for focal, mass in rule.masses.items()}
                rest = 1 - float(sum(rule.masses.values())) * strength
                masses[self.whole] = masses.get(self.whole, 0) + rest
                yield index, {focal: mass for focal, mass in masses.items() if mass > 1e-15}

    def _combine(self, strengths: tuple[float, ...]) -> Combined:
        masses: Masses = {self.whole: 1.0}
        agreement, functions = 1.0, list(self._functions(strengths))
        for count, (index, function) in enumerate(functions, 1):
            masses, agreed = combine(masses, function)
            agreement *= agreed
            if not masses:
                raise self._total_conflict(functions[:count])
            if len(masses) > MOST_FOCAL_SETS:
                raise LimitError(
                    f"the evidence on `{self.attribute.name}` has over {MOST_FOCAL_SETS:,} focal sets",
                    self.rules[index].span,
                    "each rule against a single value doubles them; give mass to small sets instead",
                )
        return Combined(self.attribute, masses, round(max(0.0, 1 - agreement), 14))

    def _total_conflict(self, functions: list[tuple[int, Masses]]) -> Error:
        """Only rules that leave nothing to ignorance can cause it."""
        blamed = [(self.rules[index], masses) for index, masses in functions if self.whole not in masses]
        blamed = blamed or [(self.rules[index], masses) for index, masses in functions]
        claims = "; ".join(f"{rule.cite()} gives {self.listed(masses)}" for rule, masses in blamed)
        return Error(
            f"the evidence on `{self.attribute.name}` is in total conflict: {claims}",
            blamed[-1][0].span,
            "let the masses of one of these rules sum to less than 1",
        )

    def infer(self, readings: Sequence[float]) -> Sequence[Belief]:
        return [self._combined(tuple(readings))]

    def seek(self, readings: Sequence[float], output: int) -> Wanted:
        for index, rule in enumerate(self.rules):
            masses = {focal: float(mass) for focal, mass in rule.masses.items()}
            yield index, f"{rule.cite()} would give the mass {self.listed(masses)}"

    def explain(self, readings: Sequence[float], output: int, grounds: Grounds) -> list[Justification]:
        def rule(index: int, note: str) -> Justification:
            return self.rules[index].justification(note, [grounds(index)], self.reads, readings)

        nodes: list[Justification] = []
        masses: Masses = {}
        for index, function in self._functions(readings):
            scaled = f", at strength {number(readings[index])}" if readings[index] < 1 else ""
            nodes.append(rule(index, f"gives {self.listed(function)}{scaled}"))
            if masses:
                combined, agreed = combine(masses, function)
                nodes.append(self._table(masses, function, combined, agreed))
                masses = combined
            else:
                masses = function
        undecided = [index for index in range(len(self.rules)) if not readings[index]]
        waiting = [rule(index, "gives nothing yet") for index in undecided[:_MOST_LISTED]]
        nodes += shortened(waiting, len(undecided), "undecided rules")
        return [*nodes, _intervals(self._combined(tuple(readings)))]

    def _table(self, first: Masses, second: Masses, combined: Masses, agreed: float) -> Justification:
        products = [
            Justification(
                f"{self.spelt(a)} ∩ {self.spelt(b)} = {self.spelt(a & b) if a & b else 'conflict'}",
                f"{number(first[a])} × {number(second[b])} = {number(first[a] * second[b])}",
            )
            for a, b in islice(product(first, second), _MOST_LISTED)
        ]
        divided = f", after dividing by 1 - {number(1 - agreed)}" if agreed < 1 - 1e-12 else ""
        supports = shortened(products, len(first) * len(second), "products")
        return Justification("Dempster's rule", self.listed(combined) + divided, supports, kind="combination")


def _intervals(result: Combined) -> Justification:
    detail: Any = result.detail
    intervals = [
        f"{name} {number(belief)} to {number(detail['plausibility'][name])}"
        for name, belief in sorted(detail["belief"].items(), key=lambda item: -item[1])
    ]
    note = f"{abridged(intervals, _MOST_LISTED)}; conflict {number(detail['conflict'])}"
    return Justification("from belief to plausibility", note)


class Measure:
    """`belief(…)` or `plausibility(…)`. It reads the attribute."""

    def __init__(self, function: str, attribute: Attribute, members: int) -> None:
        self.function = function
        self.attribute = attribute
        self.members = members

    def _masses(self, belief: Belief) -> Masses:
        if isinstance(belief, Combined):
            return belief.masses
        whole, states = _whole(self.attribute), states_of(self.attribute)
        masses: Masses = {whole: 1.0} if belief.evidence else {}
        for value, cf in (belief.evidence or {}).items():  # an answer outranks the rules
            single = 1 << states.index(value)
            named = single if cf > 0 else whole & ~single
            masses = combine(masses, {whole: 1 - abs(cf)} | {named: abs(cf)})[0]
        return masses

    def _counted(self, masses: Masses) -> Masses:
        if self.function == "belief":
            return {focal: mass for focal, mass in masses.items() if not focal & ~self.members}
        return {focal: mass for focal, mass in masses.items() if focal & self.members}

    def infer(self, readings: Sequence[Belief]) -> Sequence[Belief]:
        masses = self._masses(readings[0])
        return [Exactly(from_float(_tidy(sum(self._counted(masses).values())))) if masses else UNDECIDED]

    def seek(self, readings: Sequence[Belief], output: int) -> Wanted:
        return [(0, None)]

    def explain(self, readings: Sequence[Belief], output: int, grounds: Grounds) -> list[Justification]:
        assert self.attribute.provider is not None
        solver = self.attribute.provider.solver
        assert isinstance(solver, Combination)
        relation = "within" if self.function == "belief" else "that meet"
        counted = solver.listed(self._counted(self._masses(readings[0]))) or "none"
        source = grounds(0)
        if not readings[0].given:
            source.claim = f"the evidence on {self.attribute.name}"
        return [
            Justification(f"the masses of the sets {relation} {solver.spelt(self.members)}", counted),
            source,
        ]


class Evidence(Reasoner):
    functions = ("belief", "plausibility")

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.subjects: set[str] = set()

    def declare(self, statements: Sequence[s.Reasoner]) -> None:
        for branch in claimed_branches(self):
            for subject in filter(None, (subject_of(conclusion.claim) for conclusion in branch.conclusions)):
                self.subjects.add(s.name_of(subject).key)
                self.vocabulary.doubtful.add(s.name_of(subject).key)
        if statements:
            raise Error(
                "evidence needs no `reasoner` statement", statements[0].span, "give conclusions a `mass`"
            )

    def claims(self, conclusion: s.Conclusion) -> bool:
        return conclusion.weight is not None and conclusion.weight.kind == "mass"

    def _event(self, lowering: Lowering, node: s.Expression) -> tuple[Attribute, int]:
        event = lower_event(lowering, [node])
        attribute, *others = attributes_in(event)
        if others:
            raise Error("a set of hypotheses speaks of one attribute", node.span)
        if attribute.kind is not Kind.SINGLE or not attribute.domain.choices:
            raise _no_frame(attribute.name, node)
        return attribute, _set_of(event, attribute)

    def call(self, node: s.Call | s.Provable, lowering: Lowering) -> p.Term:
        assert isinstance(node, s.Call)
        if len(node.arguments) != 1 or node.given:
            raise Error(
                f"`{node.name.text}` takes one event", node.span, f"write `{node.name.text}(a in [v, w])`"
            )
        attribute, members = self._event(lowering, node.arguments[0])
        if not any(self.program.names.get(key) is attribute for key in self.subjects):
            raise Error(
                f"no rule gives `{attribute.name}` a mass", node.span, "for its cf, use `certainty(…)`"
            )
        return p.External(Measure(node.name.key, attribute, members), (p.Whole(attribute),), node.span.text)

    def finish(self) -> None:
        rules: dict[Attribute, list[MassRule]] = {}
        for branch in claimed_branches(self):
            with self.vocabulary.collecting():
                for attribute, masses in self._masses(branch.conclusions).items():
                    fields = branch.fields(Lowering(self.vocabulary), attribute)
                    rules.setdefault(attribute, []).append(MassRule(masses=masses, **fields))
        for attribute, group in rules.items():
            with self.vocabulary.collecting():
                solver = Combination(attribute, group)
                self.provide(p.Provider("Dempster's rule", solver, solver.reads, (attribute,), group[0].span))

    def _masses(self, conclusions: Sequence[s.Conclusion]) -> dict[Attribute, dict[int, Decimal]]:
        found: dict[Attribute, dict[int, Decimal]] = {}
        for conclusion in conclusions:
            subject = subject_of(conclusion.claim)
            if subject and s.name_of(subject).key not in self.program.names:
                raise _no_frame(s.name_of(subject).text, subject)
            attribute, focal = self._event(Lowering(self.vocabulary), conclusion.claim)
            written = conclusion.weight and conclusion.weight.words[0]
            assert isinstance(written, s.Literal)
            if not focal:
                raise Error("this set is empty, so it can have no mass", conclusion.span)
            if not 0 <= written.value <= 1:
                raise Error("a mass is a number from 0 to 1", written.span)
            masses = found.setdefault(attribute, {})
            masses[focal] = masses.get(focal, Decimal(0)) + written.value
            if (total := sum(masses.values())) > 1:
                raise Error(
                    f"the masses of this rule sum to {show(total)}", written.span, "keep the sum at most 1"
                )
        return found


def _no_frame(name: str, node: s.Expression) -> Error:
    return Error(
        f"masses need all the values of `{name}`", node.span, f"declare `attribute {name}: one of a, b, c.`"
    )
