"""Commands that save a consultation, as a session or as a test, and that resume one."""

from __future__ import annotations

import os
from pathlib import Path

from educe.authoring.recording import append_test
from educe.commands.dialogue import Dialogue
from educe.commands.replies import Notice, Replies, Text
from educe.errors import Error
from educe.files import write_text
from educe.messages import replies as m
from educe.session.locating import bundled
from educe.session.saving import storage
from educe.session.saving.capture import name_of
from educe.session.saving.restore import carry_on, rebuild


def _path(dialogue: Dialogue, name: str) -> Path:
    stem = dialogue.rulebase.path.stem if dialogue.rulebase.path else "educe"
    return Path(os.path.expanduser(name.strip("\"'") or f"{stem}.session.json"))


def save(dialogue: Dialogue, name: str) -> Replies:
    path = _path(dialogue, name)
    if path.suffix.lower() == ".kb":
        yield _save_statements(dialogue, path)
        return
    dialogue.session.save(path)
    yield Notice(m.SAVED(path=str(path)))
    if dialogue.typed_statements:
        yield Notice(m.STATEMENTS_NOT_SAVED())


def _save_statements(dialogue: Dialogue, path: Path) -> Notice:
    statements = dialogue.typed_statements
    if not statements:
        raise Error(m.NO_STATEMENTS(), help=m.TRY_SAVING_ANSWERS(stem=path.stem))
    if os.path.lexists(path):
        raise Error(m.FILE_EXISTS(path=str(path)), help=m.CHOOSE_ANOTHER_NAME())
    write_text(path, "".join(f"{statement.span.text}\n" for statement in statements))
    return Notice(m.WROTE_STATEMENTS(count=len(statements), path=str(path)))


def resume(dialogue: Dialogue, name: str) -> Replies:
    offered = None if name else dialogue.recovery.offered
    path = _path(dialogue, name)
    if not offered and not name and not path.exists():
        raise Error(m.NOTHING_TO_RESUME(), help=m.GIVE_SAVED_FILE())
    snapshot, rulebase = offered or storage.read(path), dialogue.rulebase
    if not rulebase.program.statements:
        rulebase = rulebase.open(offered.kb if offered and offered.kb else storage.knowledge_base_of(path))
    elif snapshot.kb not in (None, name_of(rulebase)):
        yield Notice(m.SAVED_WITH_ANOTHER(name=snapshot.kb))
    yield from dialogue.adopt(rebuild(rulebase, snapshot))
    if offered:
        dialogue.recovery.claim(rulebase)
    count = len(dialogue.consultation.answers)
    yield Notice(m.RESUMED(count=count) if count else m.RESUMED_EMPTY())
    for line in dialogue.consultation.output[-1:]:
        yield Notice(m.LAST_SAID(line=line))
    dialogue.go_on()


def save_test(dialogue: Dialogue, name: str) -> Replies:
    rulebase = dialogue.rulebase
    text = dialogue.session.as_test(name.strip("\"'") or f"case {len(rulebase.program.tests) + 1}")
    yield Text(text)
    path = rulebase.path
    if not path or path.suffix != ".kb" or path in bundled().values() or dialogue.typed_statements:
        yield Notice(m.PASTE_THIS())
        return
    append_test(path, text)
    revised = rulebase.revised(rulebase.program.statements, text, path.name)
    yield from dialogue.adopt(carry_on(dialogue.consultation, revised))
    yield Notice(m.ADDED_TO(path=str(path)))
