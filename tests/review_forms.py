"""The inbox's forms, filled in and sent as by a browser that runs no script."""

import html
import re
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener


class Forms:
    def __init__(self, address):
        self._site = f"http://{urlsplit(address).netloc}"
        self._token = urlsplit(address).query
        self._opener = build_opener(HTTPCookieProcessor, ProxyHandler({}))
        self.page = ""

    def open(self, path):
        self._load(f"{self._site}/review?{urlencode({'path': path, 'tab': 'plain'})}&{self._token}")

    def choose(self, label, **typed):
        """Press the first button whose label starts so, with these fields changed. None unticks a box."""
        bar, _, item = self.page.partition('id="set-aside"')
        form = bar if label == "Undo" else item
        button = _attributes(re.search(f"<button([^>]*)>{re.escape(label)}", form)[1])
        fields = _fields(form) | typed | {button["name"]: button["value"]}
        body = urlencode({name: value for name, value in fields.items() if value is not None})
        self._load(Request(f"{self._site}/review", body.encode(), {"Origin": self._site}))

    @property
    def fields(self):
        return _fields(self.page)

    @property
    def text(self):
        return html.unescape(re.sub("<[^>]*>", "", self.page))

    def _load(self, request):
        with self._opener.open(request) as answer:
            self.page = answer.read().decode()


def _attributes(tag):
    return {name: html.unescape(value) for name, value in re.findall(r'([\w-]+)(?:="([^"]*)")?', tag)}


def _fields(page):
    inputs = [each for each in map(_attributes, re.findall("<input([^>]*)>", page)) if "name" in each]
    sent = [each for each in inputs if each.get("type") not in ("radio", "checkbox") or "checked" in each]
    areas = re.findall(r'<textarea[^>]* name="(\w+)"[^>]*>(.*?)</', page, re.S)
    lists = re.findall(r'<select name="(\w+)".*?<option selected>(.*?)</', page, re.S)
    texts = {name: html.unescape(value) for name, value in areas + lists}
    return {each["name"]: each.get("value", "") for each in sent} | texts
