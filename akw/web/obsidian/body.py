"""A page's body, with the pages that it embeds."""

import re
import textwrap
from collections.abc import Callable
from functools import partial

from markupsafe import Markup

from akw.base.errors import AkwError
from akw.markdown import sections
from akw.markdown.page import Page
from akw.pages.view import PageView
from akw.vault import session_page
from akw.web import html
from akw.web.obsidian import parser
from akw.web.obsidian.context import Context

MAX_CHARS = 1_000_000
"""How much of a page is laid out. The rest is shown as it is written."""
MAX_EMBEDS = 100
MAX_EMBED_DEPTH = 5
MAX_EMBEDDED_CHARS = 300_000

_MAX_READ_CHARS = 4_000_000  # Even a small block costs a reading of its whole page.
_FOOTNOTE = r"\[\^([^\[\]\s]{1,100})\]"
_Trail = tuple[tuple[str, str], ...]
"""The path and anchor of a page, and of each embed that leads from it to the present one."""


class Body:
    """Renders one page. `view_of` gives the view of a page that it embeds."""

    def __init__(self, view: PageView, view_of: Callable[[str], PageView]) -> None:
        self._view = view
        self._view_of = view_of
        self._embeds = 0
        self._embedded_chars = 0
        self._read_chars = 0

    def render(self, sought: re.Pattern[str] | None = None) -> Markup:
        page = self._view.page
        text = page.below_title
        laid_out = text if len(text) <= MAX_CHARS else text[: text.rfind("\n", 0, MAX_CHARS) + 1]
        lines = range(page.body_line, page.body_line + laid_out.count("\n") + 1)
        context = self._context(self._view, ((page.path, ""),), lines=lines)
        shown = parser.render(laid_out, context, sought=sought)
        if len(laid_out) < len(text):
            rest = Markup('<p class="warning">The rest of this long page is shown as plain text.</p>')
            shown += rest + Markup('<pre class="rest" data-line="{}">{}</pre>').format(lines[-1], text[len(laid_out) :])
        return shown

    def _context(self, view: PageView, trail: _Trail, lines: range = range(0)) -> Context:
        return Context(
            view.page.path,
            view.resolver,
            view.neighbours,
            is_conversation=session_page.is_captured(view.page),
            embed=partial(self._embed, trail),
            embed_number=self._embeds,
            lines=lines,
        )

    def _embed(self, trail: _Trail, path: str, anchor: str) -> Markup | None:
        """A page, or a part of it, under a link to it. What cannot be shown leaves that link and the reason."""
        if self._embeds >= MAX_EMBEDS or self._read_chars > _MAX_READ_CHARS:
            return None
        self._embeds += 1
        if (path, anchor) in trail:
            return _left_out(path, anchor, "It embeds itself.")
        if len(trail) > MAX_EMBED_DEPTH:
            return _left_out(path, anchor, f"Embeds are shown {MAX_EMBED_DEPTH} deep.")
        try:
            view = self._view_of(path)
            self._read_chars += len(view.page.text)
            text = _part(view.page, anchor)
        except AkwError as error:
            return _left_out(path, anchor, error.message)
        if self._embedded_chars + len(text) > MAX_EMBEDDED_CHARS:
            return _left_out(path, anchor, "It is too long to show here.")
        self._embedded_chars += len(text)
        content = parser.render(text, self._context(view, (*trail, (path, anchor))))
        return _framed(path, anchor, view.title, self._labels(view), content)

    def _labels(self, embedded: PageView) -> Markup:
        """What sets an embedded page apart from the page that shows it: its trust, and any reason to doubt it."""
        tags = [("stale", words) for words in embedded.warnings]
        if embedded.successor:
            tags.insert(0, ("stale", "superseded"))
        if embedded.trust != self._view.trust:
            tags.insert(0, (embedded.trust, embedded.trust))
        return Markup("").join(Markup('<span class="tag is-{}">{}</span>').format(*tag) for tag in tags)


def _part(page: Page, anchor: str) -> str:
    """The text that an embed of this anchor shows."""
    if not anchor:
        return page.below_title
    lines = page.as_read.text.split("\n")
    first, last = sections.anchored(page, anchor, loosely=False)
    part = textwrap.dedent("\n".join(lines[first - 1 : last]))  # A nested list item would pass for code.
    rest = "\n".join(lines[: first - 1] + lines[last:])
    used = set(re.findall(_FOOTNOTE, part))
    footnotes = [found[0] for found in re.finditer(rf"(?m)^{_FOOTNOTE}:.*(?:\n[ \t].*)*", rest) if found[1] in used]
    return "\n\n".join([part, *footnotes])


def _left_out(path: str, anchor: str, reason: str) -> Markup:
    name = path.rpartition("/")[2].removesuffix(".md")
    return _framed(path, anchor, name, Markup("<span>{}</span>").format(reason), Markup())


def _framed(path: str, anchor: str, title: str, labels: Markup, content: Markup) -> Markup:
    frame = Markup('<section class="embed" data-line="0"><p class="facts"><a href="{}">{}</a>{}</p>{}</section>')
    return frame.format(html.address(path, anchor), title, labels, content)
