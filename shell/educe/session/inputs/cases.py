"""A case as a mapping from names to answers and facts."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from datetime import date
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from educe.errors import AnswerError
from educe.ir.attributes import Attribute
from educe.session.inputs.answers import Given, read_answer
from educe.types.domains import Domain
from educe.types.values import UNKNOWN, Row

if TYPE_CHECKING:
    from educe.session.knowledge import KnowledgeBase

_DATE = Domain("date")


class Facts(NamedTuple):
    attribute: Attribute
    rows: list[Row]
    gaps: bool
    """Whether any cell is unknown."""


Entry: TypeAlias = Given | Facts


def read_today(raw: Any) -> date | None:
    today = _DATE.read(raw, {}, "today")
    return None if today is UNKNOWN else today


def read_mapping(kb: KnowledgeBase, case: Any) -> tuple[list[Entry], date | None]:
    if not isinstance(case, Mapping):
        raise AnswerError("a case is a mapping from names to answers", help='write it like {"age": 40}')
    entries: list[Entry] = []
    today = None
    for name, raw in case.items():
        if name == "today" and name not in kb.program.names:
            today = read_today(raw)
        elif isinstance(name, str) and "(" not in name and kb.attribute(name).arity:
            entries += _instances(kb, name, raw)
        else:
            entries.append(_answer(kb, name, raw))
    return entries, today


def _answer(kb: KnowledgeBase, name: str | tuple[Any, ...], raw: Any) -> Given:
    attribute, key = kb.instance(name)
    return Given(attribute, key, read_answer(attribute, raw, kb.program.words))


def _instances(kb: KnowledgeBase, name: str, raw: Any) -> list[Entry]:
    """Of a name with arguments: answers by their arguments, or rows."""
    if isinstance(raw, Mapping):
        return [
            _answer(kb, (name, *key) if isinstance(key, tuple) else (name, key), answer)
            for key, answer in raw.items()
        ]
    if isinstance(raw, str) or not isinstance(raw, Iterable):
        raise AnswerError(
            f"`{name}` has arguments", help=f'give a list of rows, or name the instance: "{name}(a)"'
        )
    attribute = kb.attribute(name)
    return [Facts(attribute, *kb.rows(attribute).many(raw))]
