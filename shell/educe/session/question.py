"""A question that a consultation wants answered."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from educe.engine.memory import WorkingMemory
from educe.engine.probe import Probe
from educe.engine.questions.needs import Need
from educe.explain.templates import captioned, fill, prompt_of
from educe.ir.attributes import Kind
from educe.ir.program import Labelled
from educe.messages import Words
from educe.messages import answers as m
from educe.phrases import abridged
from educe.session.inputs.answers import Given
from educe.session.inputs.members import declared, field_of, list_named, members_of
from educe.types import YESNO
from educe.types.domains import Domain
from educe.types.values import spell, to_json, to_python

if TYPE_CHECKING:
    from educe.explain.tree import Justification

_MOST_LEVELS = 12


class Question:
    def __init__(self, memory: WorkingMemory, need: Need, so_far: Given | None = None) -> None:
        """A list is asked for one member at a time, as yes or no. `so_far` is its answer up to now."""
        self._memory = memory
        self.need = need
        attribute = self.attribute = need.attribute
        program, probe, key = memory.plan.program, Probe(memory), need.key
        members, field = list_named(program, attribute), field_of(program, attribute, key)
        worded = declared(field) if field else attribute
        domain = self.domain = Domain(YESNO) if members else worded.domain
        self.name = attribute.instance(key)
        """What `session.answer` takes: `lights`, or `noise(north)`."""
        if members:
            text = members.more if members_of(so_far) else members.prompt
            self.prompt = (
                fill(text, probe, members.owner_bindings(key)) if text else str(m.ANOTHER(name=members.name))
            )
        else:
            self.prompt = prompt_of(attribute, key, probe)
        self.help = field.help if field else attribute.help
        self.section = attribute.section
        self.page = [each.instance(key if each.arity else ()) for each in attribute.page]
        """The names of the inputs that share its screen, its own among them."""
        self.type = domain.type.name
        """`yesno`, `word`, `number`, `integer`, `money`, `text`, `date` or `time`."""
        self.multiple = attribute.kind is Kind.MULTI and not members
        self.choices: list[Any] = [to_python(value) for value in domain.choices.values()]
        if members or not attribute.valued:
            self.choices = ["yes", "no"]
        self.labels: dict[Any, str] = dict(captioned(worded, key, probe).domain.labels)
        self.expects_words: Words = domain.describe()
        """What kind of answer fits, for a front end that translates. `expects` is the same in English."""
        if self.multiple and domain.choices:
            self.expects_words = m.ANY_OF(choices=abridged(list(map(spell, domain.choices.values())), 12))
        elif self.multiple:
            self.expects_words = m.SEVERAL(domain=self.expects_words)
        self.minimum, self.maximum = (
            None if end is None else domain.to_python(end) for end in (domain.low, domain.high)
        )
        self.unit = domain.unit

    @property
    def expects(self) -> str:
        return str(self.expects_words)

    @property
    def levels(self) -> list[Need]:
        from educe.explain.why import chain

        return chain(self.need)

    @property
    def goal(self) -> str:
        """What the consultation is working on."""
        top = self.levels[-1]
        if top.rule is None:
            return top.attribute.instance(top.key)
        return top.rule.label if isinstance(top.rule, Labelled) else top.attribute.name

    def why(self, level: int | None = None) -> Justification:
        """The rule that needs this, and so on up to the goal; or only one `level` of that, from 0."""
        from educe.explain.tree import Justification, forest
        from educe.explain.why import why

        levels = self.levels
        if level is not None:
            return why(self._memory, levels[min(level, len(levels) - 1)])
        if len(levels) <= _MOST_LEVELS:
            return forest([why(self._memory, need) for need in levels])
        folded = Justification(m.MORE_LEVELS(count=len(levels) - _MOST_LEVELS), kind="folded")
        shown = [why(self._memory, need) for need in (*levels[: _MOST_LEVELS - 1], levels[-1])]
        return forest([*shown[:-1], folded, shown[-1]])

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "prompt": self.prompt,
            "help": self.help,
            "type": self.type,
            "multiple": self.multiple,
            "expects": self.expects,
            "choices": to_json(tuple(self.choices)),
            "labels": {str(value): label for value, label in self.labels.items()},
            "minimum": to_json(self.minimum),
            "maximum": to_json(self.maximum),
            "unit": self.unit,
            "section": self.section,
            "page": self.page,
        }

    def __repr__(self) -> str:
        return f"Question({self.name!r}, {self.prompt!r})"
