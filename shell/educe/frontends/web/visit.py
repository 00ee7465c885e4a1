"""One request of one visitor, with all that the pages need to answer it."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from educe.engine.probe import Probe
from educe.explain.plain import Plain
from educe.frontends.web.exchange import Request, Response
from educe.frontends.web.site import Site
from educe.messages import web as m
from educe.session.consultation import Consultation
from educe.session.inputs.answers import Instance
from educe.session.question import Question
from educe.session.rulebase import Rulebase
from educe.translation import language_name
from educe.types.values import sort_key


class NoConsultation(Exception):
    """The visitor has not started, or their session has expired."""


@dataclass
class Visit:
    site: Site
    request: Request
    state: dict[str, Any]
    begun: Consultation | None

    @property
    def language(self) -> str:
        return self.site.language_for(self.state, self.request.accept_language)

    @property
    def rulebase(self) -> Rulebase:
        return self.site.rulebase_for(self.state, self.request.accept_language)

    @property
    def consultation(self) -> Consultation:
        if self.begun is None:
            raise NoConsultation
        return self.begun

    @property
    def plain(self) -> Plain:
        return Plain(Probe(self.consultation.memory))

    @cached_property
    def question(self) -> Question | None:
        """The one that waited when the request came. Every POST runs on to it, so asking fires nothing."""
        return self.consultation.next_question()

    def onward(self) -> Response:
        """Run on to the next question, and send the visitor there, or to the end."""
        if self.consultation.advance():
            return self.redirect("question")
        return self.redirect("answers" if self.consultation.answers else "result")

    def redirect(self, location: str) -> Response:
        return Response(303, location=location)

    def page(self, template: str, status: int = 200, **values: object) -> Response:
        site, request = self.site, self.request
        others = site.languages if len(site.languages) > 1 else ()
        text = site.templates.get_template(f"{template}.html").render(
            title=self.rulebase.title or m.UNTITLED(),
            language=self.language,
            languages={tag: language_name(tag) for tag in others},
            logo=site.logo,
            load_error=site.load_error if site.author else None,
            csrf=request.csrf,
            step=self.state.get("step", 0),
            here=template,
            **values,
        )
        return Response(status, text.encode())


def link(page: str, **query: object) -> str:
    return f"{page}?{urlencode(query)}" if query else page


def addresses(consultation: Consultation) -> dict[Instance, str]:
    """How links name each answer: by numbers, since an argument may be a visitor's text, which no address may hold."""
    found: dict[Instance, str] = {}
    seen: Counter[int] = Counter()
    for attribute, key in sorted(consultation.asked, key=lambda instance: [*map(sort_key, instance[1])]):
        found[attribute, key] = f"{attribute.slot}-{seen[attribute.slot]}"
        seen[attribute.slot] += 1
    return found
