"""Answers, and how they are read from Python values, JSON and the cells of a table."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from typing import Any, NamedTuple

from educe.errors import AnswerError
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.ir.lowering.conclusions import CERTAINTIES
from educe.messages import answers as m
from educe.session.inputs.lists import is_choice, says_none, says_unknown, split_values, unquoted
from educe.types import type_of
from educe.types.notation import UNSETTLED, Notation
from educe.types.values import NO, NOTHING, UNKNOWN, YES, Row, Value, show
from educe.types.words import fold, quote

Instance = tuple[Attribute, Row]
Parts = tuple[tuple[Value, float], ...]
"""An answer: values with their cfs. `UNKNOWN` and `NOTHING` stand alone. A value that counts twice is there twice."""

NO_ANSWER: Parts = ((UNKNOWN, 1),)
NO_VALUE: Parts = ((NOTHING, 1),)
_CF = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)%?|" + "|".join(sorted(CERTAINTIES, key=len, reverse=True))
WITH_CF = re.compile(
    rf"(?P<value>.*?)(?:^|(?<!\s)\s++)(?P<word>cf\s++)?(?P<cf>{_CF})", re.IGNORECASE | re.DOTALL
)


class Given(NamedTuple):
    """One answer."""

    attribute: Attribute
    key: Row
    parts: Parts

    @property
    def name(self) -> str:
        return self.attribute.instance(self.key)

    @property
    def instance(self) -> Instance:
        return self.attribute, self.key


def check_cf(cf: Any, name: str) -> float:
    if isinstance(cf, str) and cf.casefold() in CERTAINTIES:
        return CERTAINTIES[cf.casefold()]
    if isinstance(cf, bool) or not isinstance(cf, int | float | Decimal) or not -1 <= cf <= 1:
        raise AnswerError(m.BAD_CERTAINTY(cf=str(cf), name=name), help=m.CERTAINTY_RANGE())
    return float(cf)


def read_part(
    attribute: Attribute, raw: Any, cf: float, notation: Notation = UNSETTLED
) -> tuple[Value, float]:
    value = attribute.domain.read(raw, attribute.name, notation)
    return (YES, -cf) if value is NO and not attribute.valued else (value, cf)


def checked(attribute: Attribute, parts: Iterable[tuple[Value, float]]) -> Parts:
    """A repeated number or text of a multi-valued input counts each time. Any other repeat is dropped."""
    counting = attribute.kind is Kind.MULTI and not attribute.domain.choices
    cfs: dict[Value, float] = {}
    kept = []
    for value, cf in parts:
        if value not in cfs or counting and cf > 0 and value is not UNKNOWN and value is not NOTHING:
            kept.append((value, cf))
        if cfs.setdefault(value, cf) != cf:
            raise AnswerError(m.CONTRADICTORY(name=attribute.name, value=show(value)), help=m.KEEP_ONE())
    believed = [cf for value, cf in cfs.items() if cf > 0 and value is not UNKNOWN]
    if len(believed) > 1 and (NOTHING in cfs or attribute.kind is Kind.SINGLE and 1 in believed):
        raise AnswerError(m.TOO_MANY_VALUES(name=attribute.name), help=m.GIVE_ONE_VALUE())
    return tuple(kept)


def group_findings(findings: Iterable[p.Finding]) -> list[Given]:
    grouped: dict[Instance, list[tuple[Value, float]]] = {}
    for attribute, key, value, cf in findings:
        grouped.setdefault((attribute, key), []).append((value, cf))
    return [Given(attribute, key, checked(attribute, parts)) for (attribute, key), parts in grouped.items()]


def read_answer(attribute: Attribute, raw: Any, notation: Notation = UNSETTLED) -> Parts:
    """A value, a pair of value and cf, a list of these, or a mapping from values to cfs."""
    parts: list[tuple[Value, float]] = []
    if _is_list(attribute, raw):
        for item in sorted(raw, key=str) if isinstance(raw, Set) else raw:
            nested = isinstance(item, Mapping | list | tuple)
            parts += read_answer(attribute, item) if nested else [read_part(attribute, item, 1)]
    else:
        for value, cf in _pairs(attribute, raw, notation):
            parts.append(read_part(attribute, value, check_cf(cf, attribute.name), notation))
    return checked(attribute, parts) or NO_VALUE


def _is_list(attribute: Attribute, raw: Any) -> bool:
    """Where nothing is declared, a list is one value."""
    several = attribute.kind is Kind.MULTI or not attribute.domain.type.untyped
    return several and isinstance(raw, list | tuple | Set) and not _is_pair(attribute, raw)


def _pairs(attribute: Attribute, raw: Any, notation: Notation) -> list[tuple[Any, Any]]:
    """Each value with its cf, as the host gave them."""
    if isinstance(raw, str):
        return (
            _listed(attribute, raw, notation) if attribute.kind is Kind.MULTI else [_with_cf(attribute, raw)]
        )
    if isinstance(raw, Mapping):
        if "value" in raw and raw.keys() <= {"value", "cf"}:
            return [(raw["value"], raw.get("cf", 1))]
        _refuse_object(attribute, raw)
        return list(raw.items())
    return [(raw[0], raw[1]) if _is_pair(attribute, raw) else (raw, 1)]


def _refuse_object(attribute: Attribute, raw: Mapping[Any, Any]) -> None:
    """Where any text fits, the keys of any object would pass for values."""
    domain = attribute.domain
    strange = any(isinstance(key, str) and fold(key) not in domain.words for key in raw)
    if domain.type.textual and (strange or not domain.type.untyped):
        raise AnswerError(m.OBJECT(name=attribute.name, domain=domain.describe()), help=m.GIVE_TEXT())


def _listed(attribute: Attribute, text: str, notation: Notation) -> list[tuple[str | None, float]]:
    if not is_choice(attribute, text):
        if says_none(text):
            return []
        if says_unknown(text):
            return [(None, 1)]
    pieces = split_values(attribute, text, notation)
    return [_with_cf(attribute, p) if unquoted(p) is None else (unquoted(p), 1) for p in pieces] or [
        (None, 1)
    ]


def _with_cf(attribute: Attribute, text: str) -> tuple[str, float]:
    """A cell may give a certainty as the language does: `dim cf 0.8`. A single text is never taken apart."""
    whole = attribute.domain.type.textual and attribute.kind is not Kind.MULTI
    if "cf" in text.lower() and not whole and not is_choice(attribute, text):
        found = WITH_CF.fullmatch(text.strip())
        if found and found["word"] and found["value"]:
            return found["value"], read_certainty(found["cf"])
    return text, 1


def read_certainty(text: str) -> float:
    """Lexicon, a number or a percentage."""
    cf = CERTAINTIES.get(text.casefold()) or float(text.rstrip("%"))
    cf = cf / 100 if text.endswith("%") else cf
    return int(cf) if float(cf).is_integer() else cf


def _is_pair(attribute: Attribute, raw: Any) -> bool:
    if not isinstance(raw, list | tuple) or len(raw) != 2 or isinstance(raw[0], list | tuple | Mapping):
        return False
    second = raw[1]
    if isinstance(second, bool) or not isinstance(second, int | float | Decimal):
        return isinstance(second, str) and second in CERTAINTIES and not is_choice(attribute, second)
    if attribute.kind is Kind.MULTI and not isinstance(raw[0], str):  # two numbers may be two values
        return type(raw) is tuple and type(second) is float and -1 <= second <= 1
    return not attribute.domain.type.untyped or type(raw) is tuple and -1 <= second <= 1


def written(given: Given) -> list[str]:
    """An answer as `--given` takes it."""
    return [_written(given.attribute, given.key, value, cf) for value, cf in given.parts]


def _written(attribute: Attribute, key: Row, value: Value, cf: float) -> str:
    if value is UNKNOWN or value is NOTHING:
        text = f"{attribute.subject(key)} {'is unknown' if value is UNKNOWN else 'has no value'}"
    elif type_of(value).textual and attribute.valued and not attribute.domain.choices:  # it may be a name too
        text = f"{attribute.subject(key)} {'is not' if cf < 0 else 'is'} {quote(value)}"
    else:
        text = attribute.proposition(key, value, cf < 0)
    return text if abs(cf) == 1 else f"{text} cf {abs(cf)!r}"
