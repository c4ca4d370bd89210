"""A page's properties, however they nest."""

import re

from markupsafe import Markup, escape

from akw.pages.view import PageView
from akw.web.obsidian import parser
from akw.web.obsidian.context import Context

_ADDRESS = re.compile(r"https?://\S+")
_MARKDOWN_LINK = re.compile(r"\[[^\[\]]*\]\(.*\)")


def render(view: PageView) -> Markup:
    """The properties as a list of terms, or nothing if the page has none."""
    if not view.page.properties:
        return Markup()
    return _value(view.page.properties, Context(view.page.path, view.resolver, view.neighbours))


def _value(value: object, context: Context) -> Markup:
    if isinstance(value, dict):
        terms = (Markup("<dt>{}</dt><dd>{}</dd>").format(key, _value(each, context)) for key, each in value.items())
        return Markup("<dl>{}</dl>").format(Markup("").join(terms))
    if isinstance(value, list):
        items = [_value(each, context) for each in value]
        has_maps = any(isinstance(each, dict) for each in value)
        return Markup("" if has_maps else ", ").join(items)
    text = "" if value is None else str(value)
    if text.startswith("[[") or _MARKDOWN_LINK.fullmatch(text):
        return parser.render_link(text, context)
    if _ADDRESS.fullmatch(text):
        return Markup('<a href="{0}" rel="noreferrer noopener">{0}</a>').format(text)
    return escape(text)
