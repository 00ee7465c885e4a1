"""What is sent to a worker, and what it does with it."""

from __future__ import annotations

import pickle
import threading
from importlib.metadata import version
from typing import Any

from educe.batch.chunks import Chunk
from educe.batch.evaluation import Evaluator
from educe.errors import Error


def pack(evaluator: Evaluator) -> bytes:
    """The version stands outside the job, so that a worker with another can refuse before it unpickles."""
    import cloudpickle

    try:
        return pickle.dumps((version("educe"), cloudpickle.dumps((evaluator.rulebase, evaluator.settings))))
    except (OSError, TypeError, RecursionError, pickle.PicklingError) as error:
        cause = f"the knowledge base cannot be sent to workers: {error}"
        raise Error(cause, help="run it as one job", code="cannot-send-to-workers") from None


class _Worker(threading.local):
    """Each thread of a worker keeps the evaluator of the latest job, which a random token names."""

    token: str | None = None
    evaluator: Evaluator


_worker = _Worker()
_adopted: dict[str, bytes] = {}


def adopt(token: str, packed: bytes) -> None:
    """A local process gets the job once, at its start."""
    _adopted[token] = packed


def work(token: str, packed: bytes | None, chunk: Chunk | bytes) -> list[Any]:
    if _worker.token != token:
        theirs, job = pickle.loads(packed or _adopted[token])
        if theirs != version("educe"):
            cause = f"a worker has educe {version('educe')}, not {theirs}"
            raise Error(cause, help="install the same on all", code="worker-mismatch")
        _worker.evaluator, _worker.token = Evaluator(*pickle.loads(job)), token
    return _worker.evaluator.evaluate(pickle.loads(chunk) if isinstance(chunk, bytes) else chunk)
