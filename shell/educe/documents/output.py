"""A finished document, as Markdown or as a web page."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from educe.documents.markdown import to_html
from educe.errors import Error
from educe.explain import html
from educe.files import write_text
from educe.ir.attributes import Attribute
from educe.ir.expansion.documents import documents
from educe.ir.program import Program
from educe.messages import COMMAS, Words
from educe.messages import documents as m
from educe.phrases import abridged, suggestion
from educe.types.values import fold

_MOST_NAMED = 10
_STYLE = """
body { font-family: system-ui, sans-serif; line-height: 1.5; max-width: 42em; margin: 2em auto; padding: 0 1em;
       overflow-wrap: anywhere }
table { border-collapse: collapse }
th, td { padding: .2em .8em; border-bottom: 1px solid #8886; text-align: left }
img { max-width: 100% }
"""


@dataclass(frozen=True, slots=True)
class Document:
    """`str()` gives the Markdown."""

    name: str
    markdown: str
    title: str
    language: str | None

    @classmethod
    def of(cls, program: Program, name: str, markdown: str) -> Document:
        return cls(name, markdown, program.title or name, program.locale.tag if program.locale else None)

    def __str__(self) -> str:
        return self.markdown

    def _repr_html_(self) -> str:
        return html.fragment(to_html(self.markdown))

    def html(self) -> str:
        """A whole page, which runs no script."""
        language = f' lang="{html.escape(self.language)}"' if self.language else ""
        return f"""<!DOCTYPE html>
<html{language}>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="script-src 'none'; object-src 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{html.escape(self.title)}</title>
<style>{_STYLE}</style>
</head>
<body>
{to_html(self.markdown)}</body>
</html>
"""

    def save(self, path: str | os.PathLike[str]) -> None:
        """The name's ending chooses between Markdown and HTML."""
        write_text(Path(path), self.html() if is_page(path) else self.markdown.rstrip("\n") + "\n")


def is_page(path: str | os.PathLike[str]) -> bool:
    """Refuses a name that is neither a page's nor Markdown's."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".md", ".markdown", ".html", ".htm"):
        raise Error(m.BAD_SUFFIX(path=str(path)), help=m.END_THE_NAME())
    return suffix.startswith(".htm")


def document_named(program: Program, name: str | None) -> Attribute:
    """Without a name, the only one."""
    written = documents(program)
    names = [each.name.text for each in written.values()]
    if not written:
        raise Error(m.NO_DOCUMENTS(), help=m.DECLARE_ONE())
    if name is None and len(written) > 1:
        raise Error(m.WHICH(), help=m.THE_DOCUMENTS(names=COMMAS(names)))
    key = fold((name or names[0]).strip("'"))
    if key not in written:
        raise Error(
            m.NO_SUCH_DOCUMENT(name=name), help=suggestion(key, names) or m.THE_DOCUMENTS(names=COMMAS(names))
        )
    return program.names[key]


def unfinished(name: str, missing: list[str], faults: list[str]) -> Error:
    """Why a document has no text."""
    if missing and not faults:
        return Error(m.INCOMPLETE(name=name, missing=abridged(missing, _MOST_NAMED)))
    cause: Words = abridged(faults, _MOST_NAMED, "; ") or m.A_PART_HAS_NO_VALUE()
    return Error(m.FAILED(name=name, cause=cause), help=m.SEE_HOW(name=name))
