"""Writing what was learned, without losing anything that is there."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from educe.errors import Error
from educe.files import replacing


def check_free(paths: Iterable[Path], force: bool, sources: Iterable[Any] = ()) -> None:
    """`sources` are what was read, which not even `force` replaces."""
    read = [source for source in sources if isinstance(source, str | os.PathLike) and os.path.exists(source)]
    for path in paths:
        if not path.parent.is_dir():
            raise Error(
                f"cannot write {path}: there is no folder {path.parent}",
                help="make it first",
                code="output-path",
            )
        if path.is_dir():
            raise Error(
                f"cannot write {path}: it is a folder", help="give the name of a file", code="output-path"
            )
        if path.exists() and any(path.samefile(source) for source in read):
            raise Error(
                f"writing {path} would replace what is being read",
                help="choose another name",
                code="output-exists",
            )
        if os.path.lexists(path) and not force:
            raise Error(
                f"{path} already exists",
                help="choose another name, or add --force to replace it",
                code="output-exists",
            )


def write_all(files: Mapping[Path, str]) -> None:
    """No file is replaced until all are complete."""
    with ExitStack() as stack:
        for path, text in files.items():
            stack.enter_context(replacing(path)).write_bytes(text.encode("utf-8"))
