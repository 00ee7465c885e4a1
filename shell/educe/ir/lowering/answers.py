"""Lowers answers that are written like conclusions, in a test or a case: `age = 3; child(name: "Sam")`."""

from __future__ import annotations

from collections import Counter
from datetime import date

from educe.errors import Error
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.ir.lowering.conclusions import lower_claim, means_unknown, read_cf
from educe.ir.lowering.conditions import Lowering
from educe.ir.lowering.vocabulary import Vocabulary, subject_of, value_of
from educe.ir.members import Field, Members
from educe.phrases import suggest
from educe.syntax import nodes as s
from educe.types import DATE
from educe.types.values import NOTHING, UNKNOWN, YES, Marker, Row, Structure


class Answers:
    """Gathers the findings of one case. Members are numbered from 1, in the order in which they are written."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.findings: list[p.Finding] = []
        self.today: date | None = None
        self._counts: Counter[tuple[str, Row]] = Counter()

    def add(self, conclusion: s.Conclusion) -> None:
        lowering = Lowering(self.vocabulary, in_rule=False)
        node, subject, value = conclusion.claim, subject_of(conclusion.claim), value_of(conclusion.claim)
        attribute = lowering.attribute_of(subject) if subject else None
        if subject and not attribute and s.name_of(subject).key == "today":
            if not (isinstance(value, s.Literal) and DATE.holds(value.value)):
                raise Error("`today` is a date", node.span, "write `today = 2027-01-31`", code="bad-answer")
            self.today = value.value
            return
        blank = attribute and _blank_answer(attribute, node, value)
        members = subject and self.vocabulary.program.lists.get(s.name_of(subject).key)
        if members and not blank:
            self._written_member(members, conclusion, lowering)
            return
        if attribute and attribute.kind is Kind.MULTI:
            _refuse_listed_answer(attribute, node, value)
        if subject and attribute and blank:
            parts = (*lowering.arguments(attribute, subject), p.Const(blank))
            cf = read_cf(conclusion.weight)
        else:
            attribute, parts, cf = lower_claim(lowering, conclusion)
            parts = parts if attribute.valued else (*parts, p.Const(YES))
        if not all(type(part) is p.Const for part in parts):
            raise Error(
                "an answer is a plain value",
                node.span,
                "leave out variables and other attributes, and give every field",
                code="bad-answer",
            )
        row = self.vocabulary.constants(attribute, parts)
        self.findings.append(p.Finding(attribute, row[:-1], row[-1], cf))

    def _written_member(self, members: Members, conclusion: s.Conclusion, lowering: Lowering) -> None:
        """`child(name: "Sam")`, or with its owner first, `job(adult(1), pay: 100)`."""
        node = conclusion.claim
        if not isinstance(node, s.Call) or conclusion.weight:
            raise _not_a_member(members, conclusion.claim)
        if members.owner is None:
            self._member(members, (), node.arguments)
            return
        first = node.arguments[0] if node.arguments else None
        owner = lowering.value(first) if isinstance(first, s.Call) else None
        if type(owner) is not p.Const or not members.owner.holds(owner.value):
            raise Error(
                f"each {members.name} belongs to one {members.owner.name}",
                node.span,
                f"write `{members.owner.key}({members.key}: [{members.key}(…)])`",
                code="bad-answer",
            )
        self._member(members, (owner.value,), node.arguments[1:])

    def _member(self, members: Members, key: Row, arguments: tuple[s.Expression, ...]) -> None:
        self._counts[members.key, key] += 1
        member = members.member(key, self._counts[members.key, key])
        self.findings.append(p.Finding(members.attribute, key, member))
        seen: set[str] = set()
        for argument in arguments:
            if not isinstance(argument, s.Named):
                mend = f"write `{next(iter(members.fields), 'field')}: value`"
                raise Error(
                    "this argument needs the name of its field", argument.span, mend, code="bad-field"
                )
            name = argument.name
            if name.key in seen:
                raise Error(
                    f"the field `{name.text}` is given twice", name.span, "remove one", code="bad-field"
                )
            seen.add(name.key)
            if name.key in members.fields:
                self._field(members.fields[name.key], member, argument)
            elif name.key in members.lists:
                self._inner_list(members.lists[name.key], member, argument.value)
            else:
                known = [*members.fields, *members.lists]
                mend = suggest(name.text, known) or f"its fields are {', '.join(known) or 'none'}"
                raise Error(f"`{members.name}` has no field `{name.text}`", name.span, mend, code="bad-field")

    def _field(self, field: Field, member: Structure, written: s.Named) -> None:
        value, span = written.value, written.span
        subject = s.Call(written.name, (s.Literal(member, span),), (), span)
        items: tuple[s.Expression, ...] = (value,)
        if isinstance(value, s.ListOf) and field.attribute.kind is Kind.MULTI and not value.rest:
            items = value.items
        if not items:
            self.add(s.Conclusion(s.HasValue(subject, True, span), None, None, span))
        for item in items:
            self.add(s.Conclusion(s.Is(subject, False, item, span), None, None, span))
            if field.attribute.valued and (given := self.findings[-1].value) is not UNKNOWN:
                Lowering(self.vocabulary).check_value(
                    p.Const(given), field.domain, written.name.text, item.span
                )

    def _inner_list(self, members: Members, owner: Structure, value: s.Expression) -> None:
        if means_unknown(members.attribute, value):
            self.findings.append(p.Finding(members.attribute, (owner,), UNKNOWN))
            return
        if not isinstance(value, s.ListOf) or value.rest:
            mend = f"write `[{members.key}(…), {members.key}(…)]`, or `[]` for none"
            raise Error(f"`{members.name}` is a list", value.span, mend, code="bad-answer")
        if not value.items:
            self.findings.append(p.Finding(members.attribute, (owner,), NOTHING))
        for item in value.items:
            if not (isinstance(item, s.Call) and item.name.key == members.key):
                raise _not_a_member(members, item)
            self._member(members, (owner,), item.arguments)


def lower_findings(
    vocabulary: Vocabulary, written: tuple[s.Conclusion, ...]
) -> tuple[list[p.Finding], date | None]:
    """Answers, and the date if `today = …` is among them."""
    answers = Answers(vocabulary)
    for conclusion in written:
        answers.add(conclusion)
    return answers.findings, answers.today


def _not_a_member(members: Members, node: s.Expression) -> Error:
    example = f"{members.key}({', '.join(f'{name}: …' for name in members.fields)})"
    return Error(
        f"`{members.name}` is a list, which is answered member by member",
        node.span,
        f"write `{example}` for each, or `{members.key} has no value` for none",
        code="bad-answer",
    )


def _blank_answer(attribute: Attribute, node: s.Expression, value: s.Expression | None) -> Marker | None:
    """For `a has no value` and `a is unknown`."""
    if isinstance(node, s.HasValue):
        return NOTHING if node.negated else None
    return UNKNOWN if means_unknown(attribute, value) and not isinstance(node, s.Not) else None


def _refuse_listed_answer(attribute: Attribute, node: s.Expression, value: s.Expression | None) -> None:
    name = attribute.name
    if isinstance(node, s.In) or isinstance(value, s.ListOf) and not attribute.domain.type.untyped:
        raise Error(
            "each value is an answer of its own",
            node.span,
            f"write `{name} is …; {name} is …`",
            code="bad-answer",
        )
    if isinstance(value, s.Name) and value.key == "none" and attribute.domain.choices:
        if "none" not in attribute.domain.choices:
            raise Error(
                f"`none` is not a value of `{name}`",
                value.span,
                f"write `{name} has no value`",
                code="impossible-value",
            )
