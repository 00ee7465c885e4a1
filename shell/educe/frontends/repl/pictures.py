"""Commands that draw the session as it stands."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

from educe import pictures
from educe.errors import Error
from educe.frontends import terminal
from educe.pictures.diagrams import KINDS

if TYPE_CHECKING:
    from educe.frontends.repl.shell import Shell


def _unquoted(text: str) -> Path:
    return Path(text.strip().strip("\"'")).expanduser()


def _split(argument: str) -> tuple[str, Path | None]:
    """`tip to tip.svg`, `to rules.svg`, `rules.svg` or `tip`."""
    found = re.fullmatch(r"(?i)(?:(.*)\s+)?to\s+(.+\.[a-z]+[\"']?)|()(\S+\.[a-z]{2,})", argument)
    return ((found[1] or "").strip(), _unquoted(found[2] or found[4])) if found else (argument, None)


def plot(shell: Shell, argument: str) -> None:
    subject, path = _split(argument)
    name, *rest = re.split(r"(?i)\s+over\s+", subject, maxsplit=1)
    over = re.split(r"(?i)\s*,\s*|\s+and\s+", rest[0]) if rest else []
    picture = pictures.plot(shell.session, name or None, over=over)
    if path is None:
        return terminal.say(picture.text(terminal.width()))
    picture.save(path)
    return terminal.tell(f"wrote {path}")


def graph(shell: Shell, argument: str) -> None:
    subject, path = _split(argument)
    if path is None:
        raise Error("a graph needs a file", help="write `graph to rules.svg`, or `graph how X to how.svg`")
    first, _, rest = subject.partition(" ")
    kind, name = (first.lower(), rest.strip()) if first.lower() in KINDS else (None, subject)
    pictures.graph(shell.session, name or None, kind=kind).save(path)
    terminal.tell(f"wrote {path}")


def report(shell: Shell, argument: str) -> None:
    if not argument:
        raise Error("a report needs a file", help="write `report out.html`")
    path = _unquoted(re.sub(r"(?i)^to\s+", "", argument))
    if path.suffix.lower() not in (".html", ".htm"):
        raise Error("a report is a web page", help=f"end its name in .html, as in `report {path.stem}.html`")
    shell.session.result().report(path)
    terminal.tell(f"wrote {path}")
