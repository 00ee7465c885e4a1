"""Parses FEEL, with the grammar in `grammar/feel.lark`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

import lark

from educe.dmn.faults import invalid, unsupported
from educe.syntax.grammars import load_grammar

_OPAQUE = r'"(?:[^"\\]|\\.)*"|//[^\n]*|/\*.*?\*/'
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|U[0-9a-fA-F]{6}|[nrt\"'\\])")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_KEYWORDS = frozenset(
    "and or in if then else between for some every return satisfies function instance".split()
)


class Node(NamedTuple):
    """`kind` is a rule or an alias of the grammar. Each part is a node, or the text of a token."""

    kind: str
    parts: tuple[Any, ...]


@cache
def _parser() -> lark.Lark:
    return load_grammar("feel", start=["value", "tests"])


def _needs_masking(name: str) -> bool:
    """Whether the grammar alone would take the name for something else, as it would `Pre-bureau risk`."""
    words = name.split()
    plain = all(word.isidentifier() and word not in _KEYWORDS for word in words)
    return not plain and name not in _KEYWORDS and any(map(str.isalpha, name)) and '"' not in name


class FeelParser:
    """Parses the expressions of one model, in which the longest of its `names` is read as one name."""

    def __init__(self, names: Iterable[str]) -> None:
        masked = sorted(filter(_needs_masking, set(names)), key=len, reverse=True)
        spelt = "|".join(r"\s+".join(map(re.escape, name.split())) for name in masked) or "(?!)"
        self._names = re.compile(rf"{_OPAQUE}|(?<!\w)({spelt})(?!(?<=\w)\w)", re.DOTALL)
        self._parsed: dict[tuple[str, str], Node] = {}

    def expression(self, text: str) -> Node:
        node: Node = self._parse(text, "value").parts[0]
        return node

    def tests(self, text: str) -> tuple[Node, ...]:
        """The alternatives of a cell such as `< 5, [10..20]`."""
        return self._parse(text, "tests").parts

    def _parse(self, text: str, start: str) -> Node:
        if (text, start) not in self._parsed:
            masked = self._names.sub(lambda found: "N" * len(found[1]) if found[1] else found[0], text)
            try:
                self._parsed[text, start] = _node(_parser().parse(masked, start), text)
            except lark.UnexpectedInput as error:
                ended = isinstance(error, lark.UnexpectedToken) and error.token.type == "$END"
                rest = " ".join(text[error.pos_in_stream or 0 :].split())[:20]
                cause = "ends too early" if ended else f"cannot be read from `{rest}` on"
                mend = "write it in FEEL: text stands in double quotes, and a range is `[1..5]`"
                raise invalid(f"the expression {cause}", mend) from None
        return self._parsed[text, start]


def _node(tree: lark.Tree[Any], text: str) -> Node:
    parts: list[Any] = tree.children
    if tree.data == "name":
        return Node("name", (" ".join(" ".join(text[w.start_pos : w.end_pos] for w in parts).split()),))
    return Node(str(tree.data), tuple(_node(p, text) if isinstance(p, lark.Tree) else str(p) for p in parts))


def unescaped(token: str) -> str:
    """The text that a string literal stands for."""

    def character(found: re.Match[str]) -> str:
        escape = found[1]
        return chr(int(escape[1:], 16)) if escape[1:] else _ESCAPED.get(escape, escape)

    try:
        text = _ESCAPE.sub(character, token[1:-1]).encode("utf-16", "surrogatepass").decode("utf-16")
    except ValueError:
        raise invalid(f"{token} has an escape that stands for no character") from None
    if "\r" in text:
        raise unsupported("text with a carriage return", "write `\\n` alone")
    return text


def with_subject(node: Node, alias: str) -> Node:
    """With a `?` in place of this name."""
    if node == Node("name", (alias,)):
        return Node("subject", ())
    return Node(node.kind, tuple(with_subject(p, alias) if isinstance(p, Node) else p for p in node.parts))


def mentions_subject(node: Node) -> bool:
    """Whether a `?` stands in it."""
    return node.kind == "subject" or any(isinstance(p, Node) and mentions_subject(p) for p in node.parts)
