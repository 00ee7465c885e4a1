"""A request for a page and its response, in terms that a server and a browser without one can both supply."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from educe.session.consultation import Consultation


@dataclass(frozen=True, slots=True)
class Request:
    method: str
    path: str
    """Below the site's address, with no leading slash. The start page's is empty."""
    query: Mapping[str, str] = field(default_factory=dict)
    form: Mapping[str, Sequence[str]] = field(default_factory=dict)
    files: Mapping[str, bytes] = field(default_factory=dict)
    csrf: str = ""
    """Goes into every form. Whoever calls the pages checks it."""
    accept_language: str = ""
    state: Mapping[str, Any] = field(default_factory=dict)
    """That of the visitor's latest response to a POST."""

    def field(self, name: str) -> str:
        return next(iter(self.form.get(name, ())), "")


@dataclass(slots=True)
class Response:
    """After a POST, the caller keeps `consultation` and `state` for the visitor's next request."""

    status: int
    body: bytes = b""
    content_type: str = "text/html; charset=utf-8"
    location: str | None = None
    """Relative to the site's address."""
    filename: str | None = None
    """Set for a download."""
    consultation: Consultation | None = None
    state: dict[str, Any] = field(default_factory=dict)
