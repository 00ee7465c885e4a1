"""Keeps an unfinished consultation on disk, so that a closed window or a crash loses no answer."""

from __future__ import annotations

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_state_path

from educe.api import Session
from educe.commands.replies import Notice, Replies
from educe.errors import Error
from educe.messages import replies as m
from educe.session.saving.capture import name_of

if TYPE_CHECKING:
    from educe.session.consultation import Consultation
    from educe.session.rulebase import Rulebase
    from educe.session.saving.snapshot import Snapshot


class Recovery:
    """One file for each knowledge base, in a folder that only its user can enter."""

    def __init__(self, enabled: bool) -> None:
        self.enabled = enabled
        self.folder = user_state_path("educe") / "interrupted"
        self.offered: Snapshot | None = None
        """Held in memory, because the next answer overwrites its file."""
        self.kept: Path | None = None
        """The file that this process wrote or resumed from, and deletes when the consultation ends."""

    def _path(self, rulebase: Rulebase) -> Path | None:
        name = name_of(rulebase)
        if not self.enabled or name is None:
            return None
        return self.folder / f"{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:16]}.json"

    def offer(self, rulebase: Rulebase) -> Replies:
        """Tell of an interrupted consultation of this knowledge base, or of the latest of any if none is loaded."""
        self.offered = self.kept = None
        with suppress(OSError, Error):
            path = self._path(rulebase)
            if self.enabled and not rulebase.program.statements:
                path = max(
                    self.folder.glob("[!.]*.json"), key=lambda file: file.stat().st_mtime, default=None
                )
            if path and path.exists():
                from educe.session.saving.storage import read

                self.offered = read(path)
        if self.offered:
            yield Notice(m.INTERRUPTED(name=self.offered.kb))

    def keep(self, consultation: Consultation) -> Replies:
        path = self._path(consultation.rulebase)
        if not (consultation.asked or consultation.journal and consultation.journal.answers()):
            self.discard()
        elif path:
            try:
                self.folder.mkdir(0o700, parents=True, exist_ok=True)
                if path != self.kept:
                    path.unlink(missing_ok=True)  # it may be damaged, and `save` would not overwrite it
                Session(consultation).save(path)
                self.kept = path
            except (OSError, Error) as error:
                self.enabled, self.kept = False, None
                yield Notice(m.NOT_KEPT(cause=error.cause if isinstance(error, Error) else str(error)))

    def claim(self, rulebase: Rulebase) -> None:
        """The offered consultation has been resumed, so its file is now this process's to delete."""
        self.offered, self.kept = None, self._path(rulebase)

    def discard(self) -> None:
        if self.kept:
            with suppress(OSError):
                self.kept.unlink()
            self.kept = None
