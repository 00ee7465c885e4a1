"""Running chunks in order, in local processes, or on a Dask cluster."""

from __future__ import annotations

import gc
import logging
import multiprocessing
import os
import pickle
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any, TypeAlias, TypeVar

from educe.batch.chunks import Chunk
from educe.batch.evaluation import Evaluator
from educe.batch.jobs import adopt, pack, work
from educe.errors import Error
from educe.tables.reading import require

T = TypeVar("T")
Submit: TypeAlias = Callable[[Chunk], Callable[[], list[Any]]]
"""Starts a chunk, and gives the function that waits for it."""

OBJECTS_BETWEEN_COLLECTIONS = 300_000
CONNECTING = 10.0
PATIENCE = 60.0
"""Seconds that a batch waits on a cluster without workers."""
_UNSENDABLE = "a cell holds a Python object that cannot be sent to a worker"
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def evaluated(
    evaluator: Evaluator, chunks: Iterable[tuple[Chunk, T]], jobs: int = 1, scheduler: str | None = None
) -> Iterator[tuple[T, list[Any]]]:
    """What came with each chunk, and its columns. Only a few chunks are under way, so memory stays level."""
    with _cluster(evaluator, scheduler) if scheduler else _processes(evaluator, jobs) as (submit, room):
        waiting: deque[tuple[T, Callable[[], list[Any]]]] = deque()
        for chunk, kept in chunks:
            waiting.append((kept, submit(chunk)))
            while len(waiting) > room:
                kept, result = waiting.popleft()
                yield kept, result()
        yield from ((kept, result()) for kept, result in waiting)


@contextmanager
def _processes(evaluator: Evaluator, jobs: int) -> Iterator[tuple[Submit, int]]:
    import loky

    jobs, token = jobs or loky.cpu_count(), os.urandom(8).hex()
    lifeline, held = multiprocessing.Pipe(duplex=False)
    pool = loky.ProcessPoolExecutor(
        jobs, initializer=_start_worker, initargs=(lifeline, token, pack(evaluator)), env=_ONE_THREAD
    )
    try:
        # The first task starts the processes. Ctrl-C in the middle of that would leave one that nobody ends,
        # and only the main thread is interrupted.
        with ThreadPoolExecutor(1) as starter:
            starter.submit(pool.submit, int).result()
        yield lambda chunk: pool.submit(work, token, None, chunk).result, 2 * jobs
    except loky.BrokenProcessPool:
        raise Error(
            "a worker process died", help="if memory ran out, use fewer jobs", code="worker-died"
        ) from None
    except pickle.PicklingError:
        raise Error(_UNSENDABLE, code="cannot-send-to-workers") from None
    finally:
        pool.shutdown(kill_workers=True)
        held.close()
        lifeline.close()


def _start_worker(lifeline: Connection, token: str, packed: bytes) -> None:
    """Only the batch's process holds the other end of `lifeline`, so it closes however that process ends."""

    def end_with_batch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    threading.Thread(target=end_with_batch, daemon=True).start()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)  # this process is educe's own
    adopt(token, packed)


@contextmanager
def _cluster(evaluator: Evaluator, address: str) -> Iterator[tuple[Submit, int]]:
    distributed = require("distributed", "cluster", "running on a cluster")
    token, packed = os.urandom(8).hex(), pack(evaluator)
    try:
        client = distributed.Client(address, timeout=CONNECTING, set_as_default=False)
    except (OSError, ValueError) as error:
        mend = "give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786"
        raise Error(
            f"no Dask scheduler answers at {address}: {error}", help=mend, code="no-cluster"
        ) from None

    def run_there(*arguments: Any) -> Any:
        # A local function travels as its code. One that Dask had to import would need educe on the
        # scheduler too, and would end a worker that lacks it.
        from importlib import import_module

        return import_module("educe.batch.jobs").work(*arguments)

    def submit(chunk: Chunk) -> Callable[[], list[Any]]:
        # As bytes, so that Dask does not search the cells for tasks and keys of its own.
        future = client.submit(run_there, token, job, _pickled(chunk), pure=False)
        return lambda: _result(future, address)

    try:
        # A task, and not scattered data as Dask advises: it can run again if the worker that held it dies.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            job = client.submit(bytes, packed, pure=False)
        yield submit, 2 * max(2, sum(client.nthreads().values()))
    except ImportError as error:
        raise Error(
            f"a worker lacks a module: {error}", help="install educe on every worker", code="worker-mismatch"
        ) from None
    except (distributed.KilledWorker, distributed.CancelledError, OSError) as error:
        raise Error(f"the cluster at {address} could not finish: {error}", code="worker-died") from None
    finally:
        _close(client)


def _close(client: Any) -> None:
    """A client that has lost its scheduler logs a traceback as it stops trying. The loss is reported already."""

    def untraced(record: logging.LogRecord) -> bool:
        return not record.exc_info

    log = logging.getLogger("distributed.client")
    log.addFilter(untraced)
    try:
        client.close()
    finally:
        log.removeFilter(untraced)


def _pickled(chunk: Chunk) -> bytes:
    try:
        return pickle.dumps(chunk)
    except (pickle.PicklingError, TypeError, AttributeError):
        raise Error(_UNSENDABLE, code="cannot-send-to-workers") from None


def _result(future: Any, address: str) -> list[Any]:
    """Dask itself would wait for ever on a cluster without workers."""
    seen = time.monotonic()
    while not future.done():
        try:
            future.exception(timeout=2)  # waits without fetching, which may take longer than this
        except TimeoutError:
            if future.client.nthreads():
                seen = time.monotonic()
            elif time.monotonic() - seen > PATIENCE:
                mend = "start one with `dask worker`"
                raise Error(
                    f"the cluster at {address} has no workers", help=mend, code="no-cluster"
                ) from None
    columns: list[Any] = future.result()
    return columns
