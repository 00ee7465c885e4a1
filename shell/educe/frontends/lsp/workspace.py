"""Loads knowledge bases as the editor has them: an open file's text stands in for the one on disk."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

from educe.check import Fault, check
from educe.documents.lowering import Documents
from educe.errors import Error, LoadError, Source, Span
from educe.files import read_text
from educe.frontends.lsp.symbols import Symbols, Template
from educe.ir import program as p
from educe.ir.loader import read_source, with_includes
from educe.ir.lowering.conditions import Lowering
from educe.ir.lowering.vocabulary import Vocabulary
from educe.ir.solver import FunctionSource
from educe.limits import Limits
from educe.session.files import Confined
from educe.session.rulebase import Rulebase
from educe.syntax import nodes as s
from educe.syntax.parser import Parsed, included_by, parse_statements, source_of
from educe.tables.access import Access

Stamp: TypeAlias = str | tuple[int, int] | None
"""Tells whether a file has changed: its text if it is open, else its time and size."""


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


class _Files(Confined):
    """Reaches what any load may reach, and keeps what editing needs of a load that fails."""

    def __init__(self, workspace: Workspace, root: Path) -> None:
        super().__init__(Access(root.parent, workspace.allow), workspace.limits)
        self.texts = dict(workspace.texts)
        self.parse = workspace.parse
        self.parsed: dict[Path, Parsed] = {}
        self.templates: dict[Span, Template] = {}
        self.vocabulary = Vocabulary(p.Program([]))

    def read(self, path: Path, span: Span | None) -> Parsed | None:
        parsed = super().read(path, span)
        if parsed is None:
            parsed = self.parsed[real(path)] = self.parse(self.source(path, span))
        return parsed

    def open(
        self, statements: list[s.Statement], vocabulary: Vocabulary
    ) -> Mapping[str, FunctionSource[Lowering, p.Term]]:
        self.vocabulary = vocabulary
        reasoners = dict(super().open(statements, vocabulary))
        if "documents" in reasoners:
            reasoners["documents"] = _Templates(vocabulary, self)
        return reasoners

    def source(self, path: Path, span: Span | None) -> Source:
        text = self.texts.get(real(path))
        return source_of(str(path), read_text(path, span) if text is None else text, path)


class _Templates(Documents):
    """Reads a template as the editor has it, and keeps it for finding the names in it."""

    def __init__(self, vocabulary: Vocabulary, files: _Files) -> None:
        super().__init__(vocabulary, files.locate)
        self.files = files

    def _text(self, document: s.Document) -> Template:
        source, place = super()._text(document)
        template = (self.files.source(source.path, None) if source.path else source), place
        self.files.templates[document.span] = template
        return template


class Analysis:
    """One load of a main file with all that it includes. It is given no host function, so none can run."""

    def __init__(self, workspace: Workspace, root: Path) -> None:
        self.root = root
        self.errors: list[Error] = []
        self.rulebase: Rulebase | None = None
        self.faults: list[Fault] | None = None
        """What `check` found, once it has run."""
        files = _Files(workspace, root)
        try:
            self.rulebase = Rulebase(self._parse(files), files, None, workspace.limits, root)
        except Error as error:
            self.errors = self.errors or _each(error)
        self.parsed = files.parsed
        """The files in the language, by their real paths."""
        self.vocabulary = files.vocabulary
        self.program = files.vocabulary.program
        """With errors, as much of it as could be made."""
        self.stamps = {path: workspace.stamp(path) for path in map(real, (root, *files.access.used))}
        self.symbols = Symbols(self.program, files.templates)

    def _parse(self, files: _Files) -> Parsed:
        parsed = read_source(self.root, files)
        try:
            return with_includes(parsed, Source(str(self.root), "", self.root), files)
        except LoadError as error:  # the file's own names still serve for completion
            self.errors = error.errors
            return parsed._replace(errors=error.errors)

    @cached_property
    def syntax_errors(self) -> list[Error]:
        return [error for parsed in self.parsed.values() for error in parsed.errors]

    def check(self) -> None:
        if self.faults is None:
            try:
                self.faults = check(self.rulebase.forward) if self.rulebase else []
            except Error as error:
                self.errors, self.faults = _each(error), []


def _each(error: Error) -> list[Error]:
    return error.errors if isinstance(error, LoadError) else [error]


class Workspace:
    """Every path here is a real one, with links followed."""

    def __init__(self, allow: Sequence[str] = (), limits: Limits | None = None) -> None:
        self.allow = allow
        self.limits = limits
        self.folders: list[Path] = []
        """Those that the editor has opened."""
        self.texts: dict[Path, str] = {}
        """Of the open files."""
        self._analyses: dict[Path, Analysis] = {}
        self._includes: dict[Path, tuple[Stamp, list[Path]]] = {}
        self._parsed: dict[str, tuple[str, Parsed]] = {}

    def edited(self, texts: Mapping[Path, str]) -> Workspace:
        """A workspace in which to try a change out."""
        trial = Workspace(self.allow, self.limits)
        trial.folders, trial.texts = self.folders, {**self.texts, **texts}
        trial._parsed, trial._includes = dict(self._parsed), dict(self._includes)
        return trial

    def close(self, path: Path) -> None:
        self.texts.pop(path, None)
        self._parsed.clear()
        self._analyses = {
            root: each for root, each in self._analyses.items() if each.stamps.keys() & self.texts.keys()
        }

    def text(self, path: Path) -> str:
        return self.texts[path] if path in self.texts else read_text(path)

    def source(self, path: Path) -> Source:
        return source_of(str(path), self.text(path), path)

    def parse(self, source: Source) -> Parsed:
        """Of the files of a knowledge base, only the one that was edited is parsed again."""
        if source.name not in self._parsed or self._parsed[source.name][0] != source.text:
            self._parsed[source.name] = source.text, parse_statements(source)
        return self._parsed[source.name][1]

    def stamp(self, path: Path) -> Stamp:
        if path in self.texts:
            return self.texts[path]
        try:
            status = path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size

    def analysis(self, root: Path) -> Analysis:
        known = self._analyses.get(root)
        if known is None or any(self.stamp(path) != stamp for path, stamp in known.stamps.items()):
            known = self._analyses[root] = Analysis(self, root)
        return known

    def analyses(self, path: Path) -> list[Analysis]:
        """Of each main file that this file is a part of, which may be the file itself."""
        found = [each for each in map(self.analysis, self._roots(path)) if path in each.stamps]
        return found or [self.analysis(path)]

    def _roots(self, path: Path) -> list[Path]:
        """The files that include this one and that nothing else includes."""
        reached = {each: self._reach(each) for each in self._neighbours(path)}
        including = [each for each, parts in reached.items() if path in parts]
        return [
            each
            for each in including
            if not any(each in reached[other] and other not in reached[each] for other in including)
        ]

    def _neighbours(self, path: Path) -> Iterator[Path]:
        """A knowledge base reads only below its own folder, so a main file lies beside this file or above it."""
        yield path
        opened = {*self.folders, *(file.parent for file in self.texts)}
        above = (each for each in path.parent.parents if any(map(each.is_relative_to, opened)))
        for folder in (path.parent, *above):
            saved = (file for file in folder.glob("*.kb") if os.path.isfile(file) and real(file) == file)
            yield from sorted({*saved, *(file for file in self.texts if file.parent == folder)} - {path})

    def _reach(self, root: Path) -> set[Path]:
        found, waiting = {root}, [root]
        while waiting:
            parts = {part for part in self._included(waiting.pop()) if part.is_relative_to(root.parent)}
            waiting += parts - found
            found |= parts
        return found

    def _included(self, path: Path) -> list[Path]:
        stamp = self.stamp(path)
        if path not in self._includes or self._includes[path][0] != stamp:
            parts = []
            if path in self.texts or os.path.isfile(path):
                with suppress(Error, ValueError):
                    parts = [real(path.parent / location) for location in included_by(self.source(path))]
            self._includes[path] = stamp, parts
        return self._includes[path][1]
