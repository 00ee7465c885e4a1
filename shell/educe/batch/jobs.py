"""What is sent to a worker, and what it does with it."""

from __future__ import annotations

import pickle
import tempfile
import threading
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from educe.batch.chunks import Chunk
from educe.batch.evaluation import Evaluator, Settings
from educe.errors import Error, Span
from educe.ir.attributes import Attribute, Fact
from educe.limits import Limits
from educe.session.knowledge import Confined, KnowledgeBase
from educe.syntax.parser import Parsed
from educe.tables.access import Access
from educe.types.domains import Words


class _Job(NamedTuple):
    """All that a worker needs. It opens no file and no database of ours, and so needs no password."""

    parsed: Parsed
    folder: Path
    files: dict[Path, bytes]
    tables: dict[str, list[Fact]]
    functions: dict[str, Any]
    limits: Limits
    settings: Settings


def pack(evaluator: Evaluator) -> bytes:
    import cloudpickle

    kb = evaluator.kb
    named = (getattr(statement, "origin", None) for statement in kb.parsed.statements)
    tables = {a.name: a.facts for a in kb.program.attributes if a.origin}
    filled = {id(a.origin) for a in kb.program.attributes if a.origin}
    try:
        paths = [kb.access.locate(o.location, o.span) for o in named if o and id(o) not in filled]
        files = {path: path.read_bytes() for path in paths}
        functions = {name: call for name, call in kb.functions.items() if name in kb.program.functions}
        job = _Job(kb.parsed, kb.access.folder, files, tables, functions, kb.limits, evaluator.settings)
        return pickle.dumps((version("educe"), cloudpickle.dumps(job)))
    except (OSError, TypeError, RecursionError, pickle.PicklingError) as error:
        raise Error(
            f"the knowledge base cannot be sent to workers: {error}",
            help="run it as one job",
            code="cannot-send-to-workers",
        ) from None


class _Shipped(Confined):
    """Loads from what came with the job."""

    def __init__(self, job: _Job) -> None:
        super().__init__(Access(), job.limits)
        self.job = job
        self.scratch = tempfile.TemporaryDirectory()

    def locate(self, location: str, span: Span) -> Path:
        original = (span.source.path.parent if span.source.path else self.job.folder) / location
        copy = Path(tempfile.mkdtemp(dir=self.scratch.name), original.name)
        copy.write_bytes(self.job.files[original])
        return copy

    def facts(self, attribute: Attribute, order: int, words: Words) -> list[Fact]:
        return self.job.tables[attribute.name]


class _Worker(threading.local):
    """Each thread of a worker keeps the evaluator of the latest job."""

    token: str | None = None
    evaluator: Evaluator


_worker = _Worker()
_adopted: dict[str, bytes] = {}


def adopt(token: str, packed: bytes) -> None:
    """A local process gets the job once, at its start."""
    _adopted[token] = packed


def work(token: str, packed: bytes | None, chunk: Chunk | bytes) -> list[Any]:
    if _worker.token != token:
        theirs, content = pickle.loads(packed or _adopted[token])
        if theirs != version("educe"):
            raise Error(
                f"a worker has educe {version('educe')}, not {theirs}",
                help="install the same on all",
                code="worker-mismatch",
            )
        job = pickle.loads(content)
        kb = KnowledgeBase(job.parsed, _Shipped(job), job.functions, job.limits)
        _worker.evaluator, _worker.token = Evaluator(kb, job.settings), token
    return _worker.evaluator.evaluate(pickle.loads(chunk) if isinstance(chunk, bytes) else chunk)
