"""The bundled knowledge bases, as starting points for one's own."""

from __future__ import annotations

import os
from pathlib import Path

from educe.errors import Error, LoadError
from educe.files import read_text
from educe.phrases import suggest
from educe.session.locating import bundled
from educe.session.rulebase import load_rulebase
from educe.syntax import nodes as s
from educe.syntax.parser import parse_statements, source_of


def title_of(path: Path) -> str:
    """Only the `title` line is parsed, since loading may train a model or need an extra."""
    lines = [line for line in read_text(path).splitlines() if line.startswith("title ")]
    statements = parse_statements(source_of(str(path), "\n".join(lines))).statements
    titles = (st.value.value for st in statements if isinstance(st, s.Setting) and st.word == "title")
    return str(next(titles, ""))


def copy_out(name: str, target: Path) -> list[Path]:
    """Copy an example, and the files that it reads, to a folder or a `.kb` path. Gives the files written.

    Either every file is written or none is, and no file that exists is touched.
    """
    source = bundled().get(name.removesuffix(".kb"))
    if source is None:
        mend = suggest(name, bundled()) or "`educe examples` lists them"
        raise LoadError([Error(f"there is no example called {name}", help=mend, code="no-such-example")])
    main = target if target.suffix.lower() == ".kb" and not target.is_dir() else target / source.name
    contents = {main: source.read_bytes()}
    for needed in load_rulebase(source).access.used:
        copy, content = main.parent / os.path.relpath(needed, source.parent), needed.read_bytes()
        if copy == main:
            raise Error(
                f"{name} reads a file called {main.name}",
                help="give the copy another name",
                code="file-exists",
            )
        if not (os.path.isfile(copy) and copy.read_bytes() == content):
            contents[copy] = content
    _create(contents)
    return list(contents)


def _create(contents: dict[Path, bytes]) -> None:
    made: list[Path] = []
    try:
        for path, content in contents.items():
            if os.path.lexists(path):
                mend = "name another file or folder to copy it to"
                raise Error(f"{path} already exists, so nothing was copied", help=mend, code="file-exists")
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("xb") as file:
                    made.append(path)
                    file.write(content)
            except OSError as error:
                raise Error(f"cannot write {path}: {error.strerror}", code="cannot-write") from None
    except BaseException:
        for path in made:
            path.unlink()
        raise
