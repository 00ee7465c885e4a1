"""Finds the file of a knowledge base from what a user calls it."""

from __future__ import annotations

import os
from importlib.resources import files
from pathlib import Path

from educe.errors import Error, LoadError
from educe.phrases import suggest


def bundled() -> dict[str, Path]:
    """The knowledge bases that come with educe, by name."""
    return {path.stem: path for path in sorted(Path(str(files("educe.kb"))).glob("*.kb"))}


def locate(name: str | os.PathLike[str]) -> Path:
    """A path as it is given; failing that, with `.kb` added; failing that, a bundled knowledge base."""
    path, text = Path(name), os.fspath(name)
    for candidate in (path, Path(f"{text}.kb"), bundled().get(text)):
        if candidate and os.path.exists(candidate) and not os.path.isdir(candidate):
            return candidate
    nearby = [*bundled(), *map(str, path.parent.glob("*.kb"))]
    mend = suggest(text, nearby) or f"give the path of a .kb file, or one of {', '.join(bundled())}"
    raise LoadError([Error(f"there is no knowledge base {text}", help=mend, code="no-such-knowledge-base")])
