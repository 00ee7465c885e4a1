"""Saved sessions: a snapshot as versioned JSON."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from educe import limits
from educe.errors import Error, LimitError, LoadError
from educe.files import read_text, write_text
from educe.session.consultation import Consultation
from educe.session.rulebase import Rulebase
from educe.session.saving.capture import capture
from educe.session.saving.outcomes import outcomes_of
from educe.session.saving.restore import rebuild
from educe.session.saving.snapshot import VERSION, Snapshot

FORMAT = "educe-session"
Saved = str | os.PathLike[str] | Mapping[str, Any]
"""A file that `save` wrote, or what `to_dict` gave."""


@cache
def _adapter() -> TypeAdapter[Snapshot]:
    return TypeAdapter(Snapshot)


def to_dict(consultation: Consultation) -> dict[str, Any]:
    outcomes = outcomes_of(consultation)  # first, since they may read the date
    taken = capture(consultation)
    taken.fingerprint, taken.outcomes = consultation.rulebase.fingerprint(), outcomes
    return {"format": FORMAT, **_adapter().dump_python(taken, mode="json")}


def save(consultation: Consultation, path: str | os.PathLike[str]) -> None:
    """It overwrites another saved session, but no other file."""
    target = Path(path)
    if target.is_file() and target.stat().st_size and not _holds_a_session(target):
        raise Error(
            f"{target} exists, and is no saved session", help="choose another name", code="file-exists"
        )
    text = json.dumps(to_dict(consultation)) + "\n"
    if len(text) > limits.FILE_BYTES:
        raise LimitError(
            f"the session is larger than the limit of {limits.FILE_BYTES // 10**6} MB",
            help='keep bulk data in a table, and read it with `relation … from "file.csv"`',
            code="session-too-large",
        )
    write_text(target, text, private=True)


def _holds_a_session(path: Path) -> bool:
    try:
        return _is_session(_content(path))
    except LoadError:
        return False


def _is_session(content: Any) -> bool:
    return isinstance(content, Mapping) and content.get("format") == FORMAT


def _refusal(source: Path | str, cause: str, mend: str = "give what `save` wrote") -> LoadError:
    return LoadError([Error(f"{source} {cause}", help=mend, code="bad-saved-session")])


def _content(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except Error as error:
        raise LoadError([error]) from None
    except (ValueError, RecursionError) as error:
        raise _refusal(path, f"is no saved session, for it is not JSON: {error}") from None


def read(saved: Saved) -> Snapshot:
    if isinstance(saved, Mapping):
        return _snapshot(saved, "the dictionary")
    return _snapshot(_content(Path(saved)), Path(saved))


def _snapshot(content: Any, source: Path | str) -> Snapshot:
    if not _is_session(content):
        raise _refusal(source, "is no saved session")
    if content.get("version") not in (1, VERSION):
        cause = (
            f"is a session of version {content.get('version')}, and this educe reads versions 1 and {VERSION}"
        )
        raise _refusal(source, cause, "resume it with the educe that saved it")
    try:
        return _adapter().validate_python(dict(content))
    except ValidationError as error:
        first = error.errors()[0]
        raise _refusal(source, f"is damaged at {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    except Error as error:
        raise _refusal(source, f"is damaged: {error.message}") from None
    except RecursionError:
        raise _refusal(source, "is damaged: it is nested too deep") from None


def resume(kb: Rulebase, saved: Saved) -> Consultation:
    return rebuild(kb, read(saved))


def knowledge_base_of(path: Path) -> str:
    """The one that a session was saved from: where it was then, or else beside the session."""
    name = read(path).kb
    if name is None:
        raise _refusal(path, "does not name a knowledge base", "load that first, or give it with --kb")
    beside = path.parent / os.path.basename(name)
    return str(beside) if not os.path.exists(name) and os.path.isfile(beside) else name
