"""The server's state, and the diagnostics that follow each change."""

from __future__ import annotations

import asyncio
import gc
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from educe.errors import Error, Span
from educe.frontends.lsp.diagnostics import Problem, problems
from educe.frontends.lsp.positions import Positions
from educe.frontends.lsp.renaming import file_of
from educe.frontends.lsp.workspace import Analysis, Workspace, real
from educe.limits import Limits

_BURST = 0.003
"""Seconds in which changes that are already on their way take the place of this one."""
_PATIENCE = 0.1
"""How long after a change the errors may wait for `check`, so that a small file's diagnostics come at once."""
_PAUSE = 0.3
"""A longer job starts only when the author has stopped typing for this long."""
_LARGE = 30_000
"""In a file of more characters than this, work that nobody waits for would hold up the next key's errors."""
_NOWHERE = types.Range(types.Position(0, 0), types.Position(0, 0))


class Server(LanguageServer):
    def __init__(self, allow: Sequence[str] = (), limits: Limits | None = None) -> None:
        # Whole texts, because pygls would also end lines at a form feed or U+2028, and so misplace a change.
        super().__init__("educe", version("educe"), text_document_sync_kind=types.TextDocumentSyncKind.Full)
        self.files = Workspace(allow, limits)
        self.uris: dict[Path, str] = {}
        """As the editor spells them, for the open files."""
        self._checker = ThreadPoolExecutor(1)
        self._refresh: asyncio.Task[None] | None = None

    def path_of(self, uri: str) -> Path:
        """A buffer that was never saved counts as a file in the editor's first folder."""
        if uri.startswith("file:") and (path := to_fs_path(uri)):
            return real(Path(path))
        folder = self.files.folders[0] if self.files.folders else Path.cwd()
        return folder / "".join(letter if letter.isalnum() else "-" for letter in uri)

    def uri_of(self, path: Path) -> str:
        return self.uris.get(path) or path.as_uri()

    def positions(self, path: Path) -> Positions:
        units = self.workspace.position_codec.client_num_units
        return Positions(self.files.text(path), self.files.source(path), units)

    def locations(self, spans: Sequence[Span]) -> list[types.Location]:
        """A place in a file that is no text, such as a workbook, is the start of that file."""
        files = {source: file_of(source.whole) for source in {span.source for span in spans} if source.path}
        texts = {}
        for source, file in files.items():
            try:
                if (positions := self.positions(file)).source.text == source.text:
                    texts[source] = positions
            except Error:
                continue
        return [
            types.Location(
                self.uri_of(files[span.source]),
                texts[span.source].range(span) if span.source in texts else _NOWHERE,
            )
            for span in spans
            if span.source in files
        ]

    def diagnostic(self, problem: Problem, positions: Positions) -> types.Diagnostic:
        error, severity = problem.error, types.DiagnosticSeverity
        origins = self.locations([error.span]) if error.span and problem.is_elsewhere else []
        return types.Diagnostic(
            positions.range(problem.span) if problem.span else _NOWHERE,
            problem.message,
            severity.Warning if error.severity == "warning" else severity.Error,
            code=error.code,
            source="educe",
            related_information=[types.DiagnosticRelatedInformation(at, error.message) for at in origins]
            or None,
        )

    async def pause(self, uri: str) -> None:
        """Editors ask for colours, fixes and the outline after each key. In a large file, only the last is answered."""
        path = self.path_of(uri)
        if len(text := self.files.texts.get(path, "")) > _LARGE:
            await asyncio.sleep(_PAUSE)
            if self.files.texts.get(path) is not text:
                raise JsonRpcException("the file has changed", types.LSPErrorCodes.ContentModified.value)

    def refresh(self, first: Path | None = None) -> None:
        """Work out the diagnostics of all open files anew, in place of any such work that is under way."""
        if self._refresh:
            self._refresh.cancel()
        self._refresh = asyncio.ensure_future(self._diagnose(first))

    async def _diagnose(self, first: Path | None) -> None:
        deadline = time.monotonic() + _PATIENCE
        await asyncio.sleep(_BURST)
        for path in sorted(self.files.texts, key=lambda path: path != first):
            await self._diagnose_file(path, deadline)
        await asyncio.sleep(3 * _PAUSE)
        gc.collect()

    async def _diagnose_file(self, path: Path, deadline: float) -> None:
        analyses = self.files.analyses(path)
        if any(each.rulebase and each.faults is None for each in analyses):
            if time.monotonic() > deadline - _PATIENCE / 2:
                self._publish(path, analyses)
                await asyncio.sleep(_PAUSE)
                await self._check(analyses)
            else:
                checking = self._check(analyses)
                try:
                    await asyncio.wait([checking], timeout=deadline - time.monotonic())
                    if not checking.done():
                        self._publish(path, analyses)
                    await checking
                finally:
                    checking.cancel()
        self._publish(path, analyses)

    def _check(self, analyses: list[Analysis]) -> asyncio.Future[list[None]]:
        return asyncio.gather(*(asyncio.wrap_future(self._checker.submit(each.check)) for each in analyses))

    def _publish(self, path: Path, analyses: list[Analysis]) -> None:
        uri, found = self.uris[path], problems(analyses, path)
        positions = self.positions(path)
        diagnostics = [self.diagnostic(problem, positions) for problem in found]
        number = self.workspace.get_text_document(uri).version
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, diagnostics, number))
