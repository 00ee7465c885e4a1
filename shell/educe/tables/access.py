"""Which files and databases a knowledge base may reach, and a record of the files that it used."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import urlsplit

from educe.errors import Error, Span
from educe.files import cannot_read


def is_url(location: str) -> bool:
    return bool(re.match(r"[A-Za-z][\w+.-]+://", location))


def sqlite_file(location: str) -> str | None:
    """The path in `sqlite:///shop.db`."""
    found = re.fullmatch(r"(?is)sqlite(?:\+\w+)?:///(.*)", location)
    return found[1] if found else None


def public(url: str) -> str:
    """A database URL without the password and the settings, which may hold one."""
    scheme, _, rest = url.partition("://")
    account, at, place = rest.rpartition("@")
    if "?" in account.partition(":")[0]:
        return public(url.partition("?")[0])
    return f"{scheme}://{account.partition(':')[0]}{at}{place.partition('?')[0]}"


def files_under(folder: Path) -> list[Path]:
    """Without those that writers of Parquet keep for themselves, such as `_SUCCESS` and `.part-0.crc`."""

    def is_data(name: str) -> bool:
        return "=" in name or not name.startswith((".", "_"))

    def stop(error: OSError) -> None:
        raise cannot_read(error.filename, error)

    found: list[Path] = []
    for parent, folders, files in os.walk(folder, onerror=stop):
        folders[:] = filter(is_data, folders)
        linked = [name for name in folders if Path(parent, name).is_symlink()]  # listed, and so refused
        found += (Path(parent, name) for name in [*filter(is_data, files), *linked])
    return found


class Access:
    """A knowledge base reaches what is under its folder, and what the person who runs it allows."""

    def __init__(self, folder: Path | None = None, allow: Iterable[str | os.PathLike[str]] = ()) -> None:
        self.allow = [os.fspath(entry) for entry in ([allow] if isinstance(allow, str | Path) else allow)]
        self.folder = folder or Path()
        paths = [sqlite_file(entry) or entry for entry in self.allow]
        self._roots = [_real(self.folder), *(_real(entry) for entry in paths if not is_url(entry))]
        self._urls = [entry for entry in paths if is_url(entry)]
        self.used: dict[Path, None] = {}
        """Every file that was located, in order, as the knowledge base named it."""

    def locate(self, location: str, span: Span, folders: bool = False) -> Path:
        """The file that a statement names, relative to the file that the statement is in."""
        if is_url(location):
            raise Error(
                f"{public(location)} is not a file",
                help="save it beside the knowledge base",
                code="not-a-file",
            )
        if "\0" in location:
            raise Error("the name of a file cannot hold a NUL character", span, code="not-a-file")
        path = (span.source.path.parent if span.source.path else self.folder) / location
        real = _real(path)
        if not any(real.is_relative_to(root) for root in self._roots):
            raise Error(
                f"{location} is outside the folder of the knowledge base",
                span,
                f"move it there or, if you trust the knowledge base, run it with `--allow {real}`",
                code="outside-folder",
            )
        if folders and os.path.isdir(real):
            for file in files_under(path):  # any of them may be a link to somewhere else
                self.locate(os.path.join(location, file.relative_to(path)), span)
            return path
        if os.path.exists(real) and not os.path.isfile(real):
            raise Error(f"{location} is not an ordinary file", span, code="not-a-file")
        self.used[path] = None
        return path

    def table(self, location: str, span: Span) -> Path | str:
        """The file, the folder of Parquet files or the database URL that `from` names."""
        if not is_url(location) or sqlite_file(location):
            return self.locate(sqlite_file(location) or location, span, folders=True)
        # These errors cite the line without quoting it, since it may hold a password.
        if re.search(r"://[^/@:]*:(?!\$\{\w+\}@).+@|[?&;](password|passwd|pwd)=", location, re.IGNORECASE):
            raise Error(
                f"{span.place}: a knowledge base must not hold a password",
                help=f'write "{public(location)}", and put the password in EDUCE_DB_PASSWORD',
                code="password-in-file",
            )
        if not any(_covers(allowed, location) for allowed in self._urls):
            asked = public(location) + "".join(location.partition("?")[1:])
            raise Error(
                f"{span.place}: the database {public(location)} is outside the folder of the knowledge base",
                help=f"if you trust the knowledge base, run it with `--allow '{asked}'`",
                code="outside-folder",
            )
        return location


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def _covers(allowed: str, url: str) -> bool:
    """The same server, and the same user and database where they are named. Settings could name another."""
    try:
        mine, asked = urlsplit(allowed), urlsplit(url)
        return (
            (mine.scheme.partition("+")[0], mine.hostname, mine.port, mine.query)
            == (asked.scheme.partition("+")[0], asked.hostname, asked.port, asked.query)
            and mine.username in (None, asked.username)
            and mine.path in ("/" * bool(mine.hostname), "", asked.path)
            and url.count("@") <= 1
            and "#" not in url
        )
    except ValueError:
        return False
