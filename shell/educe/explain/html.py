"""The HTML view of a justification. It folds without scripts, and every text in it is escaped."""

from __future__ import annotations

import html
from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

from educe.errors import printable
from educe.explain.numbers import number

# Browsers stop nesting at 512 elements, and a level takes three.
_MOST_LEVELS = 150
_TONES = {"rule": "rule", "conflict": "fails", "fault": "fails", "waiting": "unknown", "missing": "unknown"}

# The colours are readable on a light and on a dark ground, since a notebook may have either.
STYLE = """
.educe { line-height: 1.5; overflow-wrap: anywhere; text-align: left }
.educe ul { list-style: none; margin: 0; padding: 0 }
.educe details > ul { margin-left: .35em; padding-left: .9em; border-left: 1px solid #8886 }
.educe li { margin: .2em 0 }
.educe summary { display: list-item; cursor: pointer; padding-left: 1.05em; text-indent: -1.05em }
.educe .leaf, .educe q { display: block; padding-left: 1.05em }
.educe q, .educe .folded { font-style: italic; opacity: .75; text-indent: 0 }
.educe > ul > li > * > .claim, .educe > ul > li > details > summary > .claim { font-weight: 600 }
.educe .holds { color: #238636 }
.educe .fails { color: #d83a34 }
.educe .unknown { color: #a8700a }
.educe .rule { color: #2b79c9 }
.educe table { border-collapse: collapse; margin: .3em 0 .8em }
.educe th, .educe td { padding: .2em 1em .2em 0; text-align: left; vertical-align: top; font-weight: normal }
.educe .shares { margin-left: 2.3em }
.educe meter { width: 12em; vertical-align: middle; margin-right: .5em }
.educe meter::-webkit-meter-optimum-value { background: #2b79c9 }
"""

_PAGE_STYLE = """
:root { color-scheme: light dark; font-family: system-ui, sans-serif }
body { max-width: 60em; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.6em; overflow-wrap: anywhere }
h2 { font-size: 1.1em; margin-top: 1.8em; padding-bottom: .2em; border-bottom: 1px solid #8886 }
#answers td { font-weight: 600; min-width: 8em }
.grid { overflow-x: auto; margin-bottom: 1.2em }
.educe .grid caption { text-align: left; font-weight: 600; padding-bottom: .3em }
.educe .grid th, .educe .grid td { padding: .2em .7em; border: 1px solid #8886; overflow-wrap: normal }
.educe .grid thead th { font-weight: 600; background: #8882 }
.educe .grid tbody th { white-space: nowrap }
.educe .grid .applies { background: #2386362e; font-weight: 600; print-color-adjust: exact }
.educe .grid .undecided { background: #d4a72c33; print-color-adjust: exact }
footer { margin-top: 3em; font-size: .85em; opacity: .7 }
@media print { details::details-content { content-visibility: visible } }
"""


class Node(Protocol):
    """What is shown of a `Justification`, which imports this module to draw itself in a notebook."""

    kind: str
    state: str | None
    because: str | None

    @property
    def claim(self) -> str: ...
    @property
    def note(self) -> str: ...
    @property
    def mark(self) -> str: ...
    @property
    def roots(self) -> Sequence[Node]: ...
    @property
    def supports(self) -> Sequence[Node]: ...


def escape(text: str) -> str:
    return html.escape(printable(text))


def tree(root: Node, unfolded: int = 4) -> str:
    """Nested lists, of which the first `unfolded` levels start open."""
    parts = ["<ul>"]
    stack: list[tuple[Node | None, int]] = [(node, 0) for node in reversed(root.roots)]
    while stack:
        node, level = stack.pop()
        if node is None:
            parts.append("</ul></details></li>")
            continue
        if node.supports and level < _MOST_LEVELS:
            parts.append(f"<li><details{' open' * (level < unfolded)}><summary>{_line(node)}</summary><ul>")
            stack.append((None, level))
        else:
            parts.append(f'<li><div class="leaf">{_line(node)}</div></li>')
        stack += ((support, level + 1) for support in reversed(node.supports))
    return "\n".join([*parts, "</ul>"])


def _line(node: Node) -> str:
    tone = node.state if node.mark else "folded" if node.kind == "folded" else _TONES.get(node.kind)
    claim = f'<span class="claim {tone or "plain"}">{node.mark}{escape(node.claim)}</span>'
    note = f": {escape(node.note)}" if node.note else ""
    return claim + note + (f"<q>{escape(node.because)}</q>" if node.because else "")


def pairs(rows: Iterable[tuple[str, str]]) -> str:
    cells = (f'<tr><th scope="row">{escape(name)}</th><td>{escape(text)}</td></tr>' for name, text in rows)
    return "\n".join(["<table>", *cells, "</table>"])


def lines(texts: Iterable[str]) -> str:
    return "\n".join(["<ul>", *(f"<li>{escape(text)}</li>" for text in texts), "</ul>"])


def shares(measures: Mapping[str, Mapping[str, float]]) -> str:
    """Bars from 0 to 1: a row for each value, and a column for each measure."""
    head = "".join(f'<th scope="col">{escape(measure)}</th>' for measure in measures)
    rows = [f"<tr><td></td>{head}</tr>"] if len(measures) > 1 else []
    for value in dict.fromkeys(value for table in measures.values() for value in table):
        found = (float(table.get(value, 0)) for table in measures.values())
        cells = "".join(f'<td><meter value="{share:.4f}"></meter>{number(share)}</td>' for share in found)
        rows.append(f'<tr><th scope="row">{escape(str(value))}</th>{cells}</tr>')
    return "\n".join(['<table class="shares">', *rows, "</table>"])


def grid(caption: str, header: Sequence[str], rows: Iterable[tuple[str, str, Sequence[str]]]) -> str:
    """A decision table. Each row has its class, its heading and its cells; one without cells spans the table."""
    head = "".join(f'<th scope="col">{escape(text)}</th>' for text in header)
    parts = [
        f'<div class="grid"><table><caption>{escape(caption)}</caption>',
        f"<thead><tr>{head}</tr></thead>",
    ]
    for style, heading, cells in rows:
        first = f'<th scope="row">{escape(heading)}</th>'
        rest = "".join(f"<td>{escape(text)}</td>" for text in cells)
        content = first + rest if cells else f'<td colspan="{len(header)}">{escape(heading)}</td>'
        parts.append(f'<tr class="{style}">{content}</tr>')
    return "\n".join([*parts, "</table></div>"])


def fragment(content: str) -> str:
    """For a notebook. The last two classes keep MathJax from reading `$5 to $9` as a formula."""
    return f'<style>{STYLE}</style>\n<div class="educe tex2jax_ignore mathjax_ignore">\n{content}\n</div>'


def page(title: str, sections: Mapping[str, str], footer: str) -> str:
    """A whole page that needs no other file. `sections` maps headings to HTML."""
    body = "\n".join(
        f'<section class="educe" id="{escape(heading.lower())}">\n<h2>{escape(heading)}</h2>\n{content}\n</section>'
        for heading, content in sections.items()
    )
    return f"""<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<style>{_PAGE_STYLE}{STYLE}</style>
</head>
<body>
<h1>{escape(title)}</h1>
{body}
<footer>{escape(footer)}</footer>
</body>
</html>
"""
