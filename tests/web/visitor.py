"""A visitor without a browser: it reads the pages' HTML, fills in their forms and follows redirects."""

import json
from html.parser import HTMLParser
from urllib.parse import parse_qsl

from educe.api import rulebase_of
from educe.frontends.web.exchange import Request
from educe.frontends.web.pages import respond
from educe.frontends.web.site import Site


class Page(HTMLParser):
    def __init__(self, address, response):
        super().__init__()
        self.address, self.status, self.html = address, response.status, response.body.decode()
        self.forms, self.links, self.tags, self.words = {}, [], [], []
        self.options = {}
        """For each field, its options by their labels."""
        self._form = self._option = self._link = None
        self.feed(self.html)
        self.text = " ".join(" ".join(self.words).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        given = dict(attributes)
        if tag == "form":
            self._form = self.forms.setdefault(given["action"], {})
        elif tag == "a":
            self._open_link(given["href"])
        elif tag == "input" and given["type"] in ("radio", "checkbox"):
            self._option = given["name"], given["value"]
            if "checked" in given:
                self._form.setdefault(given["name"], []).append(given["value"])
        elif tag == "input":
            self._form[given["name"]] = [given.get("value", "")]

    def _open_link(self, address):
        self._link = [address, ""]
        self.links.append(self._link)

    def handle_endtag(self, tag):
        if tag == "a":
            self._link = None

    def handle_data(self, text):
        self.words.append(text)
        if self._link:
            self._link[1] += text
        if self._option:
            name, value = self._option
            self.options.setdefault(name, {})[text] = value
            self._option = None


class Visitor:
    def __init__(self, kb, author=False):
        self.site = Site(rulebase_of(kb), author)
        self.consultation, self.state = None, {}
        self.get("")

    def send(self, method, address, **content):
        path, _, query = address.removeprefix("./").partition("?")
        request = Request(method, path, dict(parse_qsl(query)), state=self.state, **content)
        response = respond(self.site, self.consultation, request)
        if method == "POST":
            self.consultation, self.state = response.consultation, json.loads(json.dumps(response.state))
        return response

    def _arrive(self, address, response):
        self.page = self.get(response.location) if response.location else Page(address, response)
        return self.page

    def get(self, address):
        return self._arrive(address, self.send("GET", address))

    def post(self, action, page=None, files=None, **fields):
        """The form of that action as the page has it, with these fields. `q0_other` stands for `q0-other`."""
        changed = {name.replace("_", "-"): [x] if isinstance(x, str) else x for name, x in fields.items()}
        form = (page or self.page).forms[action] | changed
        return self._arrive(action, self.send("POST", action, form=form, files=files or {}))

    def answer(self, *texts):
        """Each is typed, or is the label of an option."""
        for text in texts:
            self.post("question", q0=self.page.options.get("q0", {}).get(text, text))
        return self.page

    def follow(self, words):
        return self.get(next(address for address, text in self.page.links if words in text))
