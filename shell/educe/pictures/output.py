"""What graphs and plots share: their files, and their errors."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from educe.errors import Error
from educe.files import replacing

INSTALL = 'run `pip install ".[plot]"` in your clone of educe'


class PictureError(Error):
    """What was asked for cannot be drawn. On the command line that is wrong usage."""


def format_of(path: Path, formats: Mapping[str, str]) -> str:
    if path.suffix.lower() not in formats:
        raise PictureError(
            f"the name {path.name} does not tell the format",
            help=f"end it in {', '.join(formats)}",
            code="unknown-picture-format",
        )
    return formats[path.suffix.lower()]


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)
