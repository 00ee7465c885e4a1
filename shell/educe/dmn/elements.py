"""The XML of a DMN file, as elements that know their place."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.sax import SAXParseException
from xml.sax.handler import ContentHandler, feature_namespaces
from xml.sax.xmlreader import AttributesNSImpl

from defusedxml import DefusedXmlException
from defusedxml.expatreader import DefusedExpatParser

from educe import limits
from educe.dmn.faults import invalid, unsupported
from educe.errors import Error, LimitError, Source, Span
from educe.files import read_text

VERSIONS = {"20151101": "1.1", "20180521": "1.2", "20191111": "1.3", "20211108": "1.4", "20230324": "1.5"}
"""By the date in the standard's namespace."""
_NAMESPACE = re.compile(r"https?://www\.omg\.org/spec/DMN/(\d{8})")
_ENCODING = re.compile(r"<\?xml[^>]*\bencoding\s*=\s*[\"']([\w.-]+)")
_DEEPEST = 4 * limits.NESTING


@dataclass(eq=False, slots=True)
class Element:
    """Tags and attributes go by their local names."""

    tag: str
    attributes: dict[str, str]
    span: Span
    """The content of an element that has only text, and otherwise the name in its start tag."""
    children: list[Element] = field(default_factory=list)
    text: str = ""

    def get(self, attribute: str) -> str:
        return " ".join(self.attributes.get(attribute, "").split())

    def all(self, *tags: str) -> list[Element]:
        return [child for child in self.children if child.tag in tags]

    def first(self, *tags: str) -> Element | None:
        return next((child for child in self.children if child.tag in tags), None)

    def text_of(self, tag: str) -> str:
        child = self.first(tag)
        return child.text if child else ""

    def walk(self) -> Iterator[Element]:
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass
class Definitions:
    root: Element
    camunda: bool
    """Camunda's files need not declare their inputs, and its engines do not enforce listed input values."""


class _Builder(ContentHandler):
    """Keeps the elements of DMN's own namespace, and so drops diagrams and the tools' extensions."""

    def __init__(self, source: Source, parser: DefusedExpatParser) -> None:
        super().__init__()
        self.source, self.parser = source, parser
        self.top = Element("", {}, source.whole)
        self.open = [self.top]
        self.pieces: list[str] = []
        self.namespace: str | None = None
        self.skipped = 0
        self.camunda = False

    def offset(self) -> int:
        line = min(self.parser.getLineNumber() or 1, len(self.source.line_starts))
        return min(
            self.source.line_starts[line - 1] + (self.parser.getColumnNumber() or 0), len(self.source.text)
        )

    def startPrefixMapping(self, prefix: str | None, uri: str) -> None:
        self.camunda |= "camunda.org" in (uri or "")

    def startElementNS(
        self, name: tuple[str | None, str], qname: str | None, attrs: AttributesNSImpl
    ) -> None:
        namespace, tag = name
        if self.skipped or self.namespace and namespace != self.namespace:
            self.skipped += 1
            return
        start = self.offset() + 1
        span = Span(self.source, start, start + len(tag))
        if self.namespace is None:
            _check_root(namespace or "", tag, span)
            self.namespace = namespace
        if len(self.open) > _DEEPEST:
            raise LimitError(f"elements are nested over {_DEEPEST} deep", span, code="too-deep")
        ordered = sorted(attrs.items(), key=lambda item: not item[0][0])  # DMN's own attributes win
        element = Element(tag, {local: _composed(value) for (_, local), value in ordered}, span)
        self.open[-1].children.append(element)
        self.open.append(element)
        self.pieces = []

    def characters(self, content: str) -> None:
        if not self.skipped:
            self.pieces.append(content)

    def endElementNS(self, name: tuple[str | None, str], qname: str | None) -> None:
        if self.skipped:
            self.skipped -= 1
            return
        element = self.open.pop()
        if not element.children and (text := "".join(self.pieces).strip()):
            element.text = _composed(text)
            element.span = Span(
                self.source, self.source.text.find(">", element.span.start) + 1, self.offset()
            )


def _composed(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def _check_root(namespace: str, tag: str, span: Span) -> None:
    found = _NAMESPACE.match(namespace)
    if tag != "definitions" or not found:
        raise invalid("this XML is no DMN model", "it must start with DMN's `definitions`", span)
    if found[1] not in VERSIONS:
        raise unsupported(f"the DMN of {namespace}", "save the model as DMN 1.1 to 1.5", span)


def read_definitions(path: Path, span: Span | None) -> Definitions:
    """`span` is the statement that named the file."""
    declared = _ENCODING.match(read_text(path, span, errors="replace"))
    encoding = declared[1] if declared and not declared[1].lower().startswith("utf") else None
    text = read_text(path, span, encoding=encoding).replace("\r\n", "\n").replace("\r", "\n")
    source, parser = Source(str(path), text, path), DefusedExpatParser(forbid_dtd=True)
    builder = _Builder(source, parser)
    parser.setFeature(feature_namespaces, True)
    parser.setContentHandler(builder)
    try:
        parser.feed(text)
        parser.close()
    except (SAXParseException, DefusedXmlException) as error:
        place = Span(source, builder.offset(), builder.offset())
        if isinstance(error, SAXParseException):
            cause, mend = f"the XML is broken: {error.getMessage()}", "save the model again from its editor"
            raise Error(cause, place, mend, code="bad-xml") from None
        cause = "a DOCTYPE is not read, since its entities could name other files or grow without end"
        raise Error(cause, place, "remove the `<!DOCTYPE …>`", code="bad-xml") from None
    root = builder.top.children[0]
    return Definitions(
        root, builder.camunda or "camunda" in (root.get("namespace") + root.get("exporter")).lower()
    )
