"""The bytes of a table, from a file, a pipe or a compressed file. They can be read any number of times."""

from __future__ import annotations

import io
import lzma
import os
import re
import shutil
import stat
import sys
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from importlib import import_module
from pathlib import Path, PurePath
from typing import IO, Any, NamedTuple

from educe import limits
from educe.errors import Error, LimitError
from educe.files import cannot_read, codec_for
from educe.tables.reading import Reading

_UNDECODED = re.compile("[\udc80-\udcff]")
_COMPRESSIONS = {rb"\x1f\x8b\x08": "gzip", rb"BZh\d(1AY&SY|\x17rE8P)": "bz2", rb"\xfd7zXZ\0": "lzma"}
"""The module that unpacks a file, by its first bytes."""
_OTHER_COMPRESSIONS = (b"\x28\xb5\x2f\xfd", b"\x04\x22\x4d\x18", b"7z\xbc\xaf", b"Rar!\x1a")
_WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype", "xl/workbook.xml"}
_DAMAGE = (OSError, ValueError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
"""What reading raises for a file that is missing, damaged or encrypted."""


class Content(NamedTuple):
    name: str
    """As messages call it."""
    suffix: str
    """In lower case. That of `cases.csv.gz` is `.csv`, and a pipe has none."""
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    path: Path | None = None
    """The file that holds exactly these bytes, if there is one."""
    compressed: bool = False

    def start(self) -> bytes:
        """Enough of the first bytes to tell the format by."""
        try:
            with self.open() as file:
                return file.read(512)
        except _DAMAGE as error:
            raise cannot_read(self.name, error) from None

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """For a library that takes only a path."""
        if self.path:
            yield self.path
            return
        with tempfile.TemporaryDirectory() as folder:
            with self.open() as file, Path(folder, "table").open("wb") as copy:
                shutil.copyfileobj(file, copy)
            yield Path(folder, "table")

    def lines(self, reading: Reading) -> Iterator[str]:
        """The lines of text, with their ends. A byte-order mark overrules the stated encoding."""
        name, encoding, option = self.name, reading.encoding, partial(reading.option, "encoding")
        mend = f"save it as UTF-8, or name its encoding, as in {option('windows-1252')}"
        codec = codec_for(self.start(), encoding)
        try:
            with self.open() as file, io.TextIOWrapper(file, codec, "surrogateescape", "") as text:
                for number, line in enumerate(iter(partial(text.readline, limits.FILE_BYTES), ""), 1):
                    if "\0" in line:
                        mend = f"remove it or, if the file is UTF-16, use {option('utf-16le')}"
                        cause = "the file holds a NUL character"
                        raise Error(f"{name}:{number}: {cause}", help=mend, code="wrong-encoding")
                    if not line.isascii() and _UNDECODED.search(line):
                        cause = f"the file is not {encoding or 'UTF-8'} text"
                        raise Error(f"{name}:{number}: {cause}", help=mend, code="wrong-encoding")
                    if len(line) == limits.FILE_BYTES:
                        cause = f"a line is over {limits.FILE_BYTES // 10**6} MB long"
                        raise LimitError(f"{name}:{number}: {cause}", code="table-too-large")
                    yield line.lstrip("\ufeff")
        except UnicodeError:
            raise Error(f"{name} is not {codec} text", help=mend, code="wrong-encoding") from None
        except LookupError:
            cause, mend = f"there is no encoding called {encoding}", f"try {option('windows-1252')}"
            raise Error(cause, help=mend, code="unknown-encoding") from None
        except _DAMAGE as error:
            raise cannot_read(name, error) from None


def file_content(path: Path) -> Content:
    return Content(str(path), path.suffix.lower(), lambda: path.open("rb"), path)


def content_of(location: str) -> Content:
    """What a file holds, unpacked if it is compressed. `-` is standard input."""
    try:
        if location != "-" and stat.S_ISREG(os.stat(location).st_mode):
            return _unpacked(file_content(Path(location))._replace(name=location))
        with nullcontext(sys.stdin.buffer) if location == "-" else open(location, "rb") as pipe:
            copy = _PipeCopy(pipe)
        return _unpacked(Content("<stdin>" if location == "-" else location, "", copy.open))
    except _DAMAGE as error:
        raise cannot_read(location, error) from None


def _unpacked(content: Content) -> Content:
    start = content.start()
    for magic, module in _COMPRESSIONS.items():
        if re.match(magic, start):
            return _inner(content, PurePath(content.name).stem, import_module(module).open)
    if start.startswith(_OTHER_COMPRESSIONS):
        cause = f"{content.name} is compressed in a way that educe does not read"
        raise Error(cause, help="unpack it first, or use gzip, bzip2, xz or zip", code="unreadable-table")
    if start.startswith(b"PK\3\4") and content.suffix in ("", ".zip") and (member := _only_member(content)):
        return _inner(content, member, lambda file: zipfile.ZipFile(file).open(member))
    return content


def _only_member(content: Content) -> str | None:
    """The one file in a zip archive. None for a workbook, which is a zip archive too."""
    with content.open() as file:
        names = zipfile.ZipFile(file).namelist()
    if _WORKBOOK_PARTS.intersection(names):
        return None
    members = [name for name in names if not name.endswith("/") and not name.startswith("__MACOSX/")]
    if len(members) != 1:
        cause = f"{content.name} holds {len(members)} files"
        raise Error(cause, help="unpack it, and name the one with the table", code="ambiguous-table")
    return members[0]


def _inner(outer: Content, name: str, unpack: Callable[[IO[bytes]], IO[bytes]]) -> Content:
    @contextmanager
    def opened() -> Iterator[IO[bytes]]:
        with outer.open() as packed, unpack(packed) as file:
            yield file

    return Content(outer.name, PurePath(name).suffix.lower(), opened, compressed=True)


class _PipeCopy:
    """A pipe can be read only once. Its copy has no name, so even a killed process leaves no file behind."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self.file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self.file.close)
        shutil.copyfileobj(pipe, self.file)
        self.size = self.file.tell()

    def open(self) -> IO[bytes]:
        return io.BufferedReader(_Cursor(self), 1 << 16)


class _Cursor(io.RawIOBase):
    """One reader's position in the copy of a pipe. Several readers may be open at once."""

    def __init__(self, copy: _PipeCopy) -> None:
        self.copy = copy
        self.position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self.position = self.copy.file.seek(offset + (0, self.position, self.copy.size)[whence])
        return self.position

    def readinto(self, buffer: Any) -> int:
        self.seek(self.position)
        count: int = self.copy.file.readinto(buffer)
        self.position += count
        return count
