"""A short name for one version of a knowledge base's rules and data."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator, Sequence

from educe.session.files import Attachments
from educe.syntax import nodes as s
from educe.types.values import spell

_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*"|'[^'\n]*'|#[^\n]*|[\w.]*\w|\S""", re.DOTALL)


def fingerprint_of(statements: Sequence[s.Statement], attachments: Attachments) -> str:
    """Layout, comments, tests and the folder that the files are in do not count."""
    digest = hashlib.sha256()
    for part in _parts(statements, attachments):
        content = part if isinstance(part, bytes) else part.encode("utf-8", "surrogatepass")
        digest.update(b"%d:%b" % (len(content), content))
    return digest.hexdigest()[:16]


def _parts(statements: Sequence[s.Statement], attachments: Attachments) -> Iterator[str | bytes]:
    foreign: dict[str, None] = {}
    for statement in statements:
        source = statement.span.source
        if (
            source.path and source.path.suffix != ".kb"
        ):  # another format, whose statements have no text of their own
            foreign[source.text] = None
        elif not isinstance(statement, s.Test):
            yield " ".join(token for token in _TOKEN.findall(statement.span.text) if token[0] != "#")
    yield from foreign
    yield from attachments.files.values()
    yield from (repr([cells for _, cells in sheet.rows]) for sheet in attachments.sheets.values())
    for facts in attachments.tables.values():
        yield "\n".join("\t".join(map(spell, fact.row)) for fact in facts)
