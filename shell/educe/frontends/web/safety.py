"""What every request must pass, and what every response carries."""

from __future__ import annotations

import hashlib
import hmac
import ipaddress
import logging
import traceback
from collections.abc import Callable, Collection, Mapping
from functools import lru_cache
from urllib.parse import urlsplit

from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from educe.errors import Error

MOST_BODY_BYTES = 1_000_000
_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' data:; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]
_log = logging.getLogger("educe")


def refusal(status: int, message: str) -> JSONResponse:
    return JSONResponse({"errors": [{"name": None, "message": message}]}, status)


def log_failure(error: Exception) -> None:
    """Its kind and its place. Its message is left out, since that may quote an answer."""
    if isinstance(error, Error):
        _log.error("a request failed: %s%s", error.code, f" at {error.span.place}" if error.span else "")
    else:
        _log.error(
            "a request failed: %s\n%s",
            type(error).__name__,
            "".join(traceback.format_tb(error.__traceback__)),
        )


def csrf_token(cookie: str) -> str:
    """Only the pages that were sent to the holder of the cookie can know it."""
    return hashlib.sha256(f"csrf {cookie}".encode()).hexdigest()


def is_csrf_token(sent: str, cookie: str) -> bool:
    return hmac.compare_digest(sent.encode(errors="replace"), csrf_token(cookie).encode())


@lru_cache(maxsize=64)
def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


@lru_cache(maxsize=64)
def _part_of(url: str, name: bool) -> str:
    try:
        return (urlsplit(url).hostname or "") if name else urlsplit(url).netloc
    except ValueError:
        return ""


class Guard:
    """ASGI middleware. `hosts` are further names that a server on loopback answers to, as behind a proxy."""

    def __init__(self, app: ASGIApp, hosts: Collection[str], page: Callable[[int, str], Response]) -> None:
        """`page` words a status for a browser, given its languages."""
        self.app = app
        self.page = page
        self.hosts = {host.casefold() for host in hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                cached = any(name == b"cache-control" for name, _ in message["headers"])
                message["headers"] = [
                    *message["headers"],
                    *_HEADERS,
                    *[(b"cache-control", b"no-store")] * (not cached),
                ]
            await send(message)

        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        refused = self._refusal(scope, headers)
        body = b"" if refused else await _body(receive)
        if body is None:
            refused = refusal(413, "the request is larger than 1 MB")
        if refused and refused.status_code != 400 and "text/html" in headers.get("accept", ""):
            refused = self.page(refused.status_code, headers.get("accept-language", ""))

        async def whole_body() -> Message:
            return {"type": "http.request", "body": body}

        await (refused or self.app)(scope, whole_body, with_headers)

    def _refusal(self, scope: Scope, headers: Mapping[str, str]) -> Response | None:
        host, server = headers.get("host", ""), scope.get("server")
        name = _part_of(f"//{host}", True)
        # Another site can point its own name at 127.0.0.1, and its pages could then read the responses.
        if server and _is_loopback(server[0]) and not (_is_loopback(name) or name in self.hosts):
            return refusal(400, "this server does not answer to that host name")
        if scope["method"] not in ("GET", "HEAD", "OPTIONS"):
            site, origin = headers.get("sec-fetch-site"), headers.get("origin")
            if site not in ("same-origin", "none") if site else origin and _part_of(origin, False) != host:
                return refusal(403, "a page of another site cannot send this request")
        return None


async def _body(receive: Receive) -> bytes | None:
    """None if it is too large, or is broken off."""
    body = bytearray()
    while True:
        message = await receive()
        body += message.get("body", b"")
        if len(body) > MOST_BODY_BYTES or message["type"] != "http.request":
            return None
        if not message.get("more_body"):
            return bytes(body)
