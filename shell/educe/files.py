"""Reading and writing users' files."""

from __future__ import annotations

import errno
import json
import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import IO, Any

import webencodings

from educe import limits
from educe.errors import Error, LimitError, Span


def _cause(error: BaseException) -> str:
    return error.strerror if isinstance(error, OSError) and error.strerror else str(error)


def cannot_read(name: object, error: BaseException, span: Span | None = None) -> Error:
    return Error(f"cannot read {name}: {_cause(error)}", span, code="cannot-read")


def cannot_write(name: object, error: OSError) -> Error:
    mend = "make room on the disk, and run it again" if error.errno == errno.ENOSPC else None
    return Error(f"cannot write {name}: {_cause(error)}", help=mend, code="cannot-write")


def codec_for(start: bytes, encoding: str | None) -> str:
    """Python's name for the encoding of a file that starts so. A byte-order mark overrules the stated one."""
    stated = webencodings.lookup((encoding or "utf-8").replace("latin-1", "latin1"))
    marked = webencodings.decode(start[:4], stated or webencodings.UTF8)[1]
    return encoding if encoding and not stated else str(marked.codec_info.name)


def read_text(
    path: Path, span: Span | None = None, *, encoding: str | None = None, errors: str = "strict"
) -> str:
    """UTF-8, unless a byte-order mark or `encoding` says otherwise. `span` is the statement that named it."""
    try:
        with path.open("rb") as file:
            content = file.read(limits.FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise cannot_read(path, error, span) from None
    if len(content) > limits.FILE_BYTES:
        raise LimitError(
            f"{path} is larger than the limit of {limits.FILE_BYTES // 10**6} MB",
            span,
            'keep bulk data in a table, and read it with `relation … from "file.csv"`',
            code="file-too-large",
        )
    try:
        return content.decode(codec_for(content, encoding), errors).removeprefix("\ufeff")
    except UnicodeError as error:
        line = content.count(b"\n", 0, error.start if isinstance(error, UnicodeDecodeError) else 0) + 1
        cause = f"{path}:{line}: the file is not {encoding or 'UTF-8'} text"
        raise Error(cause, span, "save it again as UTF-8", code="wrong-encoding") from None
    except (LookupError, ValueError):
        cause = f"there is no encoding called {encoding}"
        raise Error(cause, span, "try windows-1252", code="unknown-encoding") from None


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        twice = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"`{twice}` is given twice")
    return found


_JSON = json.JSONDecoder(parse_float=Decimal, object_pairs_hook=_unique)


def parse_json(text: str) -> Any:
    """With exact decimals, and without letting the later of two equal keys win. Raises `ValueError`."""
    try:
        return _JSON.decode(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    except ArithmeticError:
        raise ValueError("a number is too large") from None


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[Path]:
    """Yield a scratch file that becomes `path` only when the block ends without an error."""
    path = Path(os.path.realpath(path))
    if os.path.exists(path) and not os.path.isfile(path):
        raise Error(f"cannot write {path}: it is not an ordinary file", code="cannot-write")
    scratch = path.with_name(f".{path.stem}.{os.urandom(4).hex()}{path.suffix}")
    try:
        mode = 0o600 if private else path.stat().st_mode & 0o777 if path.exists() else 0o666
        scratch.touch(mode, exist_ok=False)
        yield scratch
        scratch.replace(path)
    except OSError as error:
        raise cannot_write(path, error) from None
    finally:
        if os.path.exists(scratch):
            scratch.unlink()


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    """Like `replacing`, for a long job. The file has no name until it is whole, so a kill leaves nothing."""
    try:
        with tempfile.TemporaryFile(dir=os.path.dirname(os.path.realpath(path))) as unnamed:
            yield unnamed
            unnamed.seek(0)
            with replacing(path) as scratch, scratch.open("wb") as named:
                shutil.copyfileobj(unnamed, named)
    except OSError as error:
        raise cannot_write(path, error) from None


def write_text(path: Path, text: str, private: bool = False) -> None:
    with replacing(path, private) as scratch:
        scratch.write_text(text, encoding="utf-8")
