"""Which columns of a table are read as inputs, and what the columns of the result are called."""

from __future__ import annotations

import re
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING

from educe.errors import AnswerError, Error
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.phrases import suggest
from educe.tables.header import Heading, loose, split_unit
from educe.types.values import UNKNOWN, Row, fold, quote, spell_name

if TYPE_CHECKING:
    from educe.session.knowledge import KnowledgeBase


_INSTANCE = re.compile(r"'?([^(]+?)'?\s*\((.+)\)", re.DOTALL)
_LITERAL = re.compile(r"[^\W\d_]\w*|-?(0|[1-9]\d*)(\.\d*[1-9])?|\d{4}-\d\d-\d\d(T[\d:]+)?")
"""A word, a number or a date, which in a title means what it does in a rule."""


def goal_name(goal: p.Goal) -> str:
    return goal.attribute.name if UNKNOWN in goal.key else goal.attribute.instance(goal.key)


def prompt_of(attribute: Attribute) -> str | None:
    """The text of its question, which is the title of its column in what a web form exports."""
    prompt = attribute.prompt
    return prompt.value if isinstance(prompt, p.Const) and type(prompt.value) is str else None


def is_input(attribute: Attribute) -> bool:
    """It is asked or, like a variable of a network, has nothing else that could give it a value."""
    open_ = not (attribute.derived or attribute.facts or attribute.arity or attribute.changed)
    return not attribute.hidden and bool(attribute.asked or open_)


def inputs_of(kb: KnowledgeBase, goals: Sequence[p.Goal]) -> list[Attribute]:
    """A goal is never among them, so that the expected answer in a test file cannot steer the rules."""
    sought = {goal.attribute for goal in goals if UNKNOWN in goal.key or not goal.key}
    return [a for a in kb.program.attributes if is_input(a) and a not in sought]


class Layout:
    def __init__(
        self,
        kb: KnowledgeBase,
        goals: Sequence[p.Goal],
        heading: Heading,
        added: Sequence[str],
        renames: Mapping[str, str],
    ) -> None:
        self.kb = kb
        self.heading = heading
        self._inputs = inputs_of(kb, goals)
        self._goals = {loose(name): name for name in map(goal_name, goals)}
        self._with_arguments = {loose(a.name): a for a in self._inputs if a.arity}
        self.read: dict[str, int] = {}
        """For each input or instance of one, its column."""
        for column, name in renames.items():
            self._map(column, name)
        self._match_names()
        self._match_instances()
        self._match_prompts()
        self.read = dict(sorted(self.read.items(), key=lambda item: item[1]))
        given = {kb.instance(name)[0] for name in self.read}
        networks = {goal.attribute.estimate.outputs for goal in goals if goal.attribute.estimate}
        needed = kb.forward.cone([*(goal.attribute for goal in goals), *chain.from_iterable(networks)])
        self.missing = [
            attribute.name
            for attribute in self._inputs
            if attribute not in given and (attribute in needed or kb.program.action_rules)
            if attribute.asked or not attribute.estimate
        ]
        """The inputs that could matter and have no column."""
        self.kept = self._kept(added)
        """The table's own columns, as the result calls them."""

    def _map(self, column: str, name: str) -> None:
        attribute, key = self.kb.instance(name)
        instance = attribute.instance(key)
        if attribute not in self._inputs or loose(instance) in self._goals:
            raise AnswerError(
                f"the column `{column}` cannot stand for `{name}`, which is no input",
                help=f"the inputs are {_listed([attribute.name for attribute in self._inputs])}",
            )
        if instance in self.read:
            raise AnswerError(f"two columns are given for `{instance}`", help="keep one")
        self.read[instance] = self.heading.position(column)

    def _match_names(self) -> None:
        header, names, mapped = self.heading.titles, self.kb.program.names, set(self.read.values())
        for attribute in self._inputs:
            if not attribute.arity and attribute.name not in self.read:
                position = self.heading.find(attribute.name, attribute.domain)
                if position is not None and position not in mapped:
                    if names.get(fold(header[position]), attribute) is attribute:
                        self.read[attribute.name] = position

    def _match_prompts(self) -> None:
        """A question that two inputs share stands for neither."""
        taken, asking = set(self.read.values()), dict[str, list[Attribute]]()
        for attribute in self._inputs if len(taken) < len(self.heading.titles) else ():
            asking.setdefault(loose(prompt_of(attribute) or ""), []).append(attribute)
        for prompt, (attribute, *others) in asking.items():
            if prompt and not others and not attribute.arity and attribute.name not in self.read:
                position = self.heading.find(prompt)
                if position is not None and position not in taken:
                    if fold(self.heading.titles[position]) not in self.kb.program.names:
                        self.read[attribute.name] = position

    def _match_instances(self) -> None:
        mapped = set(self.read.values())
        for position, title in enumerate(self.heading.titles):
            found = None if position in mapped else _INSTANCE.fullmatch(title)
            attribute = found and self._with_arguments.get(loose(found[1]))
            if found and attribute and loose(title) not in self._goals:
                instance = attribute.instance(self._key(attribute, found[2].strip(), title))
                if self.read.setdefault(instance, position) not in (position, *mapped):
                    raise AnswerError(
                        f"{self.heading.name} has `{instance}` twice", help="rename one", code="column-twice"
                    )

    def _key(self, attribute: Attribute, written: str, title: str) -> Row:
        """The arguments in a title. People leave the quotes out, as in `disabled(Mary Jane)`."""
        arguments = [written] if attribute.arity == 1 else [part.strip() for part in written.split(",")]
        as_literals = [text if _LITERAL.fullmatch(text) else quote(text) for text in arguments]
        attempts = [written] if re.search(r'["(\[]', written) else []
        for attempt in (*attempts, ", ".join(as_literals), ", ".join(map(quote, arguments))):
            with suppress(Error):
                return self.kb.instance(f"{spell_name(attribute.name)}({attempt})")[1]
        raise AnswerError(
            f"the column `{title}` of {self.heading.name} names no instance of {attribute.name}",
            help=f"write it like `{attribute.instance('abcdefghijkl'[: attribute.arity])}`, or rename it",
            code="bad-instance-column",
        )

    def _kept(self, added: Sequence[str]) -> list[str]:
        ours = {fold(name): name for name in added}
        taken, kept = {*ours, *map(fold, self.heading.titles)}, []
        for title in self.heading.titles:
            if clash := self._goals.get(loose(title)) or ours.get(fold(title)):
                title = f"{clash}_given"
                while fold(title) in taken:
                    title += "_given"
                taken.add(fold(title))
            kept.append(title)
        return kept

    def absence(self, rename: str) -> Error | None:
        """A warning of the inputs without a column; an error if no column is read at all.

        `rename` is how the user maps a column to an input.
        """
        if self.read and not self.missing or not self._inputs:
            return None
        missing = [*self.missing] or [attribute.name for attribute in self._inputs]
        spare = [title for i, title in enumerate(self.heading.titles) if i not in self.read.values()]
        near = _near_misses(missing, spare)
        missing.sort(key=lambda name: name not in near)
        mend = self._mend(missing[0], near.get(missing[0]), rename)
        if not self.read:
            cause = f"no column of {self.heading.name} names an input"
            raise AnswerError(
                f"{cause}: it has {_listed(spare)}; the inputs are {_listed(missing)}", help=mend
            )
        them = "it is" if len(missing) == 1 else "they are"
        warning = Error(
            f"{self.heading.name} has no column for {_listed(missing)}, so {them} unknown in every row",
            help=mend,
        )
        warning.severity = "warning"
        return warning

    def _mend(self, name: str, title: str | None, rename: str) -> str:
        option = rename.format(title or "COLUMN", name)
        unit = self.kb.attribute(name).domain.unit
        if title and unit and split_unit(title)[1]:
            return f"{name} is in {unit}; if `{title}` is too, say so: {option}"
        return f"if a column has another name, say so: {option}"

    def warn(self, depth: int) -> None:
        """Tell the host program of any absence. `depth` is how many of our own calls lie between."""
        if warning := self.absence('columns={{"{}": "{}"}}'):
            warnings.warn(f"{warning.message}; {warning.help}", stacklevel=depth + 2)


def _near_misses(names: Sequence[str], titles: Sequence[str]) -> dict[str, str]:
    """For each name, a title that may have been meant for it."""
    near = {}
    for name in names[:50]:
        for title in titles[:100]:
            if loose(title).startswith(loose(name)) or suggest(name, [title]):
                near[name] = title
                break
    return near


def _listed(names: Sequence[str]) -> str:
    return ", ".join(name[:60] for name in names[:20]) + f" and {len(names) - 20} more" * (len(names) > 20)
