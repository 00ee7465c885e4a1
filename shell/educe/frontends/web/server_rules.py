"""The knowledge base that a server serves, which for its author follows the files."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterable
from pathlib import Path

from educe.errors import Error, LoadError
from educe.ir import program as p
from educe.ir.scopes import variables
from educe.session.rulebase import Rulebase

_MOST_BRIEF_RULES = 200


def _is_brief(program: p.Program) -> bool:
    """Whether no case can take long: each of its few rules is tried once, and none calls anything."""
    if program.action_rules or len(program.rules) > _MOST_BRIEF_RULES:
        return False
    if any(attribute.arity or attribute.provider or attribute.estimate for attribute in program.attributes):
        return False
    conditions = [rule.condition for rule in program.rules]
    return not variables(*conditions) and all(node.pure for node in p.walk(*conditions))


def _stamps(paths: Iterable[Path]) -> dict[Path, tuple[int, int] | None]:
    found: dict[Path, tuple[int, int] | None] = {}
    for path in paths:
        try:
            status = os.stat(path)
            found[path] = status.st_mtime_ns, status.st_size
        except OSError:
            found[path] = None
    return found


class Rules:
    def __init__(self, rulebase: Rulebase, watch: bool = False) -> None:
        self._rulebase = rulebase
        self.watch = watch
        self.load_error: Error | None = None
        """Why the files as they now are do not load. The last version that did is served meanwhile."""
        self.name = rulebase.path.name if rulebase.path else rulebase.title or rulebase.fingerprint()
        """It stays when the rules are edited or moved, so that sessions outlive a new version."""
        self.brief = not watch and _is_brief(rulebase.program)
        self._lock = threading.Lock()
        self._seen = _stamps(self._files())

    def _files(self) -> list[Path]:
        rulebase, error = self._rulebase, self.load_error
        faults = error.errors if isinstance(error, LoadError) else [error] if error else []
        faulty = (fault.span.source.path for fault in faults if fault.span)
        return [path for path in (rulebase.path, *rulebase.access.used, *faulty) if path]

    def current(self) -> Rulebase:
        if self.watch and (path := self._rulebase.path):
            with self._lock:
                if (stamps := _stamps(self._seen)) != self._seen or self.load_error:
                    try:
                        self._rulebase, self.load_error = self._rulebase.open(path), None
                    except Error as error:
                        self.load_error = error
                    self._seen = _stamps(self._files()) | stamps  # a save during the load is seen next time
        return self._rulebase
