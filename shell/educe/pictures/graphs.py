"""Boxes and arrows, written as DOT or Mermaid, or laid out by Graphviz."""

from __future__ import annotations

import os
import re
import textwrap
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from educe.errors import Error, printable
from educe.pictures.graphviz import lay_out
from educe.pictures.output import format_of, write_bytes

FORMATS = {".dot": "dot", ".gv": "dot", ".mmd": "mermaid", ".mermaid": "mermaid", ".md": "markdown"}
FORMATS |= {".svg": "svg", ".png": "png", ".pdf": "pdf"}
_WIDTH = 44
_LONGEST_LINE = 400
_MERMAID_SIGNS = re.compile(
    r"""[^\w ,.()?=/'\u00a0-\U0010ffff]
    | (?<![^\W_])_ | _(?![^\W_])  # emphasis
    | (?<=\d)[.)](?=\s)  # a list
    | (?<=direction)\s  # a statement, even within quotes""",
    re.VERBOSE | re.IGNORECASE,
)


class NodeStyle(NamedTuple):
    rounded: bool
    fill: str
    border: str


STYLES = {
    "input": NodeStyle(True, "#dcebfa", "#2b79c9"),
    "fact": NodeStyle(False, "#dcebfa", "#2b79c9"),
    "derived": NodeStyle(True, "#ffffff", "#57606a"),
    "goal": NodeStyle(True, "#fff1c2", "#a8700a"),
    "rule": NodeStyle(False, "#eeeeee", "#8c959f"),
    "action": NodeStyle(False, "#ece2fb", "#8250df"),
    "table": NodeStyle(False, "#d9f2ef", "#14807a"),
    "requirement": NodeStyle(False, "#ffe8d6", "#bc4c00"),
    "holds": NodeStyle(True, "#dcf5e1", "#238636"),
    "fails": NodeStyle(True, "#fde3e1", "#d83a34"),
    "unknown": NodeStyle(True, "#fff1c2", "#a8700a"),
}


class Node(NamedTuple):
    label: str
    kind: str
    """One of `STYLES`."""


class Edge(NamedTuple):
    source: int
    target: int
    label: str = ""
    dashed: bool = False
    bold: bool = False
    both_ways: bool = False


def reached(starts: Iterable[int], steps: Iterable[tuple[int, int]]) -> set[int]:
    onward: dict[int, set[int]] = {}
    for here, there in steps:
        onward.setdefault(here, set()).add(there)
    open_ = list(starts)
    found = set(open_)
    for node in open_:
        fresh = onward.get(node, set()) - found
        found |= fresh
        open_ += fresh
    return found


class Graph:
    def __init__(self, title: str, direction: str = "LR") -> None:
        self.title = title
        self.direction = direction
        self.straight = False
        """Whether arrows are straight lines between columns set far apart, which suits many that cross."""
        self.is_map = False
        """Whether nodes lie where `lengths` puts them, and not in ranks."""
        self.lengths: dict[tuple[int, int], float] = {}
        self.nodes: list[Node] = []
        self.edges: list[Edge] = []
        self._numbers: dict[Hashable, int] = {}

    def node(self, key: Hashable, label: str, kind: str) -> int:
        """The number of the node for this key, which is added if it is new."""
        if key not in self._numbers:
            self._numbers[key] = len(self.nodes)
            self.nodes.append(Node(label, kind))
        return self._numbers[key]

    def number_of(self, key: Hashable) -> int | None:
        return self._numbers.get(key)

    def upstream(self, starts: Iterable[int]) -> set[int]:
        """These nodes and all that lead to them."""
        return reached(starts, ((edge.target, edge.source) for edge in self.edges))

    def downstream(self, starts: Iterable[int]) -> set[int]:
        return reached(starts, ((edge.source, edge.target) for edge in self.edges))

    def only(self, kept: set[int]) -> Graph:
        part = Graph(self.title, self.direction)
        numbers = {old: part.node(old, *self.nodes[old]) for old in sorted(kept)}
        part.edges = [
            edge._replace(source=numbers[edge.source], target=numbers[edge.target])
            for edge in self.edges
            if edge.source in kept and edge.target in kept
        ]
        return part

    # Views

    def to_dict(self) -> dict[str, Any]:
        nodes = [{"id": number, **node._asdict()} for number, node in enumerate(self.nodes)]
        return {"title": self.title, "nodes": nodes, "edges": [edge._asdict() for edge in self.edges]}

    def dot(self) -> str:
        spacing = "ranksep=2.5, splines=line" if self.straight else "ranksep=0.45"
        lines = [
            "digraph educe {",
            f"  graph [rankdir={self.direction}, label={_dot_text(self.title, 100)}, labelloc=t, pad=0.2,",
            f'    fontname="Helvetica", fontsize=14, nodesep=0.2, {spacing}];',
            '  node [shape=box, fontname="Helvetica", fontsize=11, height=0.3, margin="0.12,0.06"];',
            '  edge [color="#6e7781", fontname="Helvetica", fontsize=9, arrowsize=0.7];',
        ]
        lines += ['  graph [layout=neato, overlap=scale, sep="+12", splines=true];'] * self.is_map
        lines += ["  edge [tailport=e, headport=w];"] * self.straight
        for number, node in enumerate(self.nodes):
            style = STYLES[node.kind]
            outline = "filled,rounded" if style.rounded else "filled"
            colours = f'fillcolor="{style.fill}", color="{style.border}"'
            lines.append(f'  n{number} [label={_dot_text(node.label)}, style="{outline}", {colours}];')
        for edge in self.edges:
            settings = [f"label={_dot_text(edge.label)}"] * bool(edge.label) + ["style=dashed"] * edge.dashed
            settings += ['penwidth=2.5, color="#238636"'] * edge.bold + ["dir=none"] * edge.both_ways
            settings += [f"len={self.lengths[edge[:2]]:.2f}"] if self.is_map else []
            listed = f" [{', '.join(settings)}]" if settings else ""
            lines.append(f"  n{edge.source} -> n{edge.target}{listed};")
        return "\n".join([*lines, "}", ""])

    def mermaid(self) -> str:
        lines = [f"flowchart {self.direction}"]
        for number, node in enumerate(self.nodes):
            opening, closing = "()" if STYLES[node.kind].rounded else "[]"
            lines.append(f"  n{number}{opening}{_mermaid_text(node.label)}{closing}:::{node.kind}")
        for edge in self.edges:
            label = f"|{_mermaid_text(edge.label)}|" if edge.label else ""
            line = "==" if edge.bold else "-.-" if edge.dashed else "--"
            lines.append(
                f"  n{edge.source} {line}{line[-1] if edge.both_ways else '>'}{label} n{edge.target}"
            )
        for kind in dict.fromkeys(node.kind for node in self.nodes):
            lines.append(
                f"  classDef {kind} fill:{STYLES[kind].fill},stroke:{STYLES[kind].border},color:#1f2328"
            )
        return "\n".join([*lines, ""])

    def svg(self) -> str:
        return self.render("svg").decode()

    def render(self, format: str) -> bytes:
        """`dot`, `mermaid`, `markdown`, `svg`, `png` or `pdf`."""
        if format in ("svg", "png", "pdf"):
            return lay_out(self.render("dot"), format, len(self.nodes), len(self.edges))
        if format not in FORMATS.values():
            raise Error(
                f"a graph cannot be written as {format}",
                help="write dot, mermaid, svg, png or pdf",
                code="unknown-picture-format",
            )
        text = self.dot() if format == "dot" else self.mermaid()
        return (f"```mermaid\n{text}```\n" if format == "markdown" else text).encode(errors="replace")

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """The format follows the end of the file's name, unless it is given."""
        write_bytes(Path(path), self.render(format or format_of(Path(path), FORMATS)))

    def __repr__(self) -> str:
        return f"<Graph {self.title!r}: {len(self.nodes)} nodes, {len(self.edges)} edges>"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        try:
            return {"image/svg+xml": self.svg()}
        except Error:  # JupyterLab draws Mermaid by itself
            return {"text/markdown": self.render("markdown").decode()}


def _wrapped(text: str, width: int) -> list[str]:
    lines = (line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…" for line in text.split("\n"))
    return [
        part
        for line in map(printable, lines)
        for part in ([line] if len(line) <= width else textwrap.wrap(line, width))
    ]


def _dot_text(text: str, width: int = _WIDTH) -> str:
    """Graphviz reads both backslash codes and HTML entities in a label."""
    lines = _wrapped(text, width)
    escaped = (line.replace("&", "&amp;").replace("\\", "\\\\").replace('"', '\\"') for line in lines)
    return '"' + "\\n".join(escaped) + '"'


def _mermaid_text(text: str) -> str:
    """Mermaid reads HTML, Markdown, formulas and directives in a label, so signs become entity codes."""
    escaped = (_MERMAID_SIGNS.sub(lambda sign: f"#{ord(sign[0])};", line) for line in _wrapped(text, _WIDTH))
    return '"' + ("<br>".join(escaped).strip() or "#32;") + '"'
