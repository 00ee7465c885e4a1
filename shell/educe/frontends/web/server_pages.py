"""The pages over HTTP: the visitor's cookie, the guard on forms, and keeping the session between requests."""

from __future__ import annotations

import hashlib
import json
import re
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from starlette.datastructures import UploadFile
from starlette.requests import Request
from starlette.responses import Response

from educe.errors import Error
from educe.frontends.web import exchange, pages
from educe.frontends.web.safety import csrf_token, is_csrf_token, log_failure
from educe.frontends.web.server_rules import Rules
from educe.frontends.web.site import Site
from educe.frontends.web.store import LIFETIME, Held, Store, TooLarge, Unavailable, new_id
from educe.session.rulebase import Rulebase
from educe.session.saving.storage import resume, to_dict

_ID = re.compile(r"[\w-]{43}", re.ASCII)


async def read_request(request: Request) -> exchange.Request:
    form: dict[str, list[str]] = {}
    files: dict[str, bytes] = {}
    if request.method == "POST":
        async with request.form(max_files=1) as fields:
            for name, value in fields.multi_items():
                if isinstance(value, UploadFile):
                    files[name] = await value.read()
                else:
                    form.setdefault(name, []).append(value)
    named = request.path_params
    return exchange.Request(
        "POST" if request.method == "POST" else "GET",
        f"static/{named['file']}" if "file" in named else named.get("name", ""),
        query=dict(request.query_params),
        form=form,
        files=files,
        accept_language=request.headers.get("accept-language", ""),
    )


class Pages:
    def __init__(self, rules: Rules, store: Store) -> None:
        self._rules = rules
        self._store = store
        self._cookie = f"educe-{hashlib.sha256(rules.name.encode()).hexdigest()[:8]}"
        """Browsers send a host's cookies to all its ports, so each knowledge base has its own."""
        self._latest: tuple[Rulebase, Site] | None = None

    def _site(self) -> Site:
        rulebase, latest = self._rules.current(), self._latest
        if not latest or latest[0] is not rulebase:
            latest = self._latest = rulebase, Site(rulebase, author=self._rules.watch)
        latest[1].load_error = self._rules.load_error
        return latest[1]

    def problem(self, status: int, accept_language: str) -> Response:
        asked = exchange.Request("GET", "", accept_language=accept_language)
        return _over_http(pages.problem(self._site(), asked, status))

    def respond(self, request: Request, asked: exchange.Request) -> Response:
        id = request.cookies.get(self._cookie, "")
        known = bool(_ID.fullmatch(id))
        try:
            if asked.path.startswith("static/") and asked.method == "GET":
                response = _over_http(pages.respond(self._site(), None, asked))
                response.headers["cache-control"] = "no-cache" if self._rules.watch else "max-age=600"
                return response
            if asked.method == "POST" and not (
                known and is_csrf_token("".join(asked.form.get("csrf", ())), id)
            ):
                return self.problem(403, asked.accept_language)
            id = id if known else new_id()
            response = _over_http(self._page(f"page {id}", replace(asked, csrf=csrf_token(id))))
        except Exception as error:
            log_failure(error)
            status = 413 if isinstance(error, TooLarge) else 503 if isinstance(error, Unavailable) else 500
            return self.problem(status, asked.accept_language)
        path, secure = request.scope.get("root_path") or "/", request.url.scheme == "https"
        response.set_cookie(
            self._cookie, id, LIFETIME, path=path, secure=secure, httponly=True, samesite="lax"
        )
        return response

    def _page(self, id: str, asked: exchange.Request) -> exchange.Response:
        site, store = self._site(), self._store
        if asked.method == "POST":
            store.create(id, "{}")
        elif (
            not self._rules.current().functions
        ):  # or else a new day could make a rule call, which must be kept
            return _respond(site, Held(store.read(id)), asked)
        with store.holding(id) as held:
            response = _respond(site, held, asked)
            if held.content is not None and (asked.method == "POST" or response.consultation):
                saved = response.consultation and to_dict(response.consultation)
                state = response.state if asked.method == "POST" else json.loads(held.content)["state"]
                held.content = json.dumps({"session": saved, "state": state})
        return response


def _respond(site: Site, held: Held, asked: exchange.Request) -> exchange.Response:
    content: dict[str, Any] = json.loads(held.content or "{}")
    asked = replace(asked, state=content.get("state", {}))
    saved, consultation = content.get("session"), None
    try:
        consultation = resume(site.rulebase_for(asked.state, asked.accept_language), saved) if saved else None
    except Error:
        if asked.path not in (
            "",
            "start",
        ):  # if new rules fail on the old answers, the visitor can start again
            raise
    return pages.respond(site, consultation, asked)


def _over_http(page: exchange.Response) -> Response:
    headers = {"location": page.location} if page.location is not None else {}
    if page.filename:
        headers["content-disposition"] = f"attachment; filename*=UTF-8''{quote(page.filename)}"
    return Response(page.body, page.status, headers, page.content_type)
