"""A loaded knowledge base as it is published: what may be, and in what form."""

from __future__ import annotations

import io
import os
import pickle
from pathlib import Path, PurePath
from typing import Any

from educe.errors import Error, LoadError, Source
from educe.ir import program as p
from educe.session.rulebase import Rulebase
from educe.syntax import nodes as s
from educe.tables.access import is_url, public, sqlite_file


def refuse_unpublishable(rulebase: Rulebase) -> None:
    """A visitor's browser has no host program, no database, and not the library behind `matches`."""
    program, mend = rulebase.program, "use `educe serve`, which runs on your own machine"
    errors = [
        Error(
            f"a published site cannot call the function `{name}`", declared.span, mend, code="cannot-publish"
        )
        for name, declared in program.functions.items()
    ]
    for statement in program.statements:
        origin = statement.origin if isinstance(statement, (s.Relation, s.Table, s.Reasoner)) else None
        if origin and is_url(origin.location) and not sqlite_file(origin.location):
            cause = (
                f"{origin.span.place}: a published site cannot read the database {public(origin.location)}"
            )
            errors.append(Error(cause, help=f"export the rows to a file, or {mend}", code="cannot-publish"))
    concluding = (rule for attribute in program.attributes for rule in attribute.rules)
    for rule in (*concluding, *program.action_rules):
        if any(isinstance(node, p.Apply) and node.function == "matches" for node in p.walk(rule.condition)):
            errors.append(Error("a published site has no `matches`", rule.span, mend, code="cannot-publish"))
    if errors:
        raise LoadError(errors)


def packed(content: Any, folder: Path) -> bytes:
    """Pickled with the tables that were read, and with no path that tells of the author's machine."""

    def relative(path: PurePath | str) -> str:
        parts = PurePath(os.path.relpath(path, folder)).parts
        return "/".join(parts[-1:] if ".." in parts else parts) or "."

    class Pickler(pickle.Pickler):
        def reducer_override(self, thing: Any) -> Any:
            if isinstance(thing, PurePath):
                return Path, (relative(thing),)
            if type(thing) is Source and thing.path:
                return Source, (relative(thing.path), thing.text, thing.path)
            return NotImplemented

    written = io.BytesIO()
    Pickler(written, protocol=5).dump(content)
    return written.getvalue()
