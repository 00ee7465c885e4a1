"""Commands that keep a consultation: as a session to resume, or as a test."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from educe.authoring.recording import append_test
from educe.errors import Error
from educe.files import write_text
from educe.frontends import terminal
from educe.phrases import plural
from educe.session.locating import bundled
from educe.session.saving import storage
from educe.session.saving.capture import name_of
from educe.session.saving.rebuilding import carry_on, rebuild

if TYPE_CHECKING:
    from educe.frontends.repl.shell import Shell


def _path(shell: Shell, name: str) -> Path:
    stem = shell.kb.path.stem if shell.kb.path else "educe"
    return Path(os.path.expanduser(name.strip("\"'") or f"{stem}.session.json"))


def save(shell: Shell, name: str) -> None:
    path = _path(shell, name)
    if path.suffix.lower() == ".kb":
        return _save_statements(shell, path)
    shell.session.save(path)
    terminal.tell(f"saved; `resume {path}` goes on from here")
    if shell.typed_statements:
        terminal.tell("The statements that you typed are not in it: `save NAME.kb` writes those.")
    return None


def _save_statements(shell: Shell, path: Path) -> None:
    statements = shell.typed_statements
    if not statements:
        raise Error("no statement has been typed in", help=f"for the answers, try `save {path.stem}.json`")
    if os.path.lexists(path):
        raise Error(f"{path} exists already", help="choose another name, and `include` that file in this one")
    write_text(path, "".join(f"{statement.span.text}\n" for statement in statements))
    terminal.tell(f"wrote the {plural(len(statements), 'statement')} that you typed to {path}")


def resume(shell: Shell, name: str) -> None:
    offered = None if name else shell.recovery.offered
    path = _path(shell, name)
    if not offered and not name and not path.exists():
        raise Error("there is no interrupted consultation", help="give the file that `save` wrote")
    taken, kb = offered or storage.read(path), shell.kb
    if not kb.program.statements:
        kb = kb.open(offered.kb if offered and offered.kb else storage.knowledge_base_of(path))
    elif taken.kb not in (None, name_of(kb)):
        terminal.tell(f"It was saved with {taken.kb}, and goes on with the knowledge base that is loaded.")
    shell.adopt(rebuild(kb, taken))
    if offered:
        shell.recovery.claim(kb)
    terminal.tell(f"resumed with {plural(len(shell.session.answers), 'answer')}")
    for line in shell.session.output[-1:]:
        terminal.tell(f"The last thing said was: {line}")
    shell.go_on()


def save_test(shell: Shell, name: str) -> None:
    kb = shell.kb
    text = shell.session.as_test(name.strip("\"'") or f"case {len(kb.program.tests) + 1}")
    terminal.say(text)
    if not kb.path or kb.path.suffix != ".kb" or kb.path in bundled().values() or shell.typed_statements:
        return terminal.tell("Paste this into your knowledge base.")
    append_test(kb.path, text)
    shell.adopt(carry_on(shell.session, kb.revised(kb.program.statements, text, kb.path.name)))
    return terminal.tell(f"added to {kb.path}")
