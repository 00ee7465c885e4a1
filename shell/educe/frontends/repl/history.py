"""The REPL's history: every line while it runs, and on disk only the lines that hold no answer."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from platformdirs import user_state_path
from prompt_toolkit.history import FileHistory, History


class PrivateHistory(History):
    """A state folder that cannot be written costs only the history of later runs."""

    def __init__(self) -> None:
        super().__init__()
        self._path = user_state_path("educe") / "history"
        self._file = FileHistory(self._path)

    def load_history_strings(self) -> Iterable[str]:
        with suppress(OSError):
            yield from self._file.load_history_strings()

    def store_string(self, string: str) -> None:
        """prompt_toolkit calls this for every line. Only `keep` writes."""

    def keep(self, line: str) -> None:
        with suppress(OSError):
            self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._path.touch(0o600)
            self._path.chmod(0o600)  # `touch` leaves the mode of an existing file alone
            self._file.store_string(line)
