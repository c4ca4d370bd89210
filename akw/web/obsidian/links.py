"""Links and embeds, as `[[wikilinks]]` or in Markdown's own syntax."""

import os
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType
from markupsafe import Markup

from akw.pages.attachment import AROUND, is_attachment
from akw.vault import filenames
from akw.web import attachments, html
from akw.web.obsidian.context import Context, context_of

_WIKILINK = re.compile(r"(!?)\[\[([^\[\]|\n]{1,500}?)(?:\\?\|([^\[\]\n]{0,500}))?\]\]")
_OUTSIDE = re.compile(r"(?i)https?://|mailto:|obsidian://open\?")
_SIZE = re.compile(r"(?:^|\|) *(\d{1,4})(?:x(\d{1,4}))? *$")


def plugin(parser: MarkdownIt) -> None:
    parser.inline.ruler.before("link", "wikilink", _wikilink)
    parser.core.ruler.push("embeds", _embeds)
    parser.add_render_rule("link_open", _link_open)


def _wikilink(state: StateInline, silent: bool) -> bool:
    """The rule for `[[target|label]]`, and for `![[target|label]]`, which it hands on as an image."""
    match = _WIKILINK.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        embed_mark, target, label = match.groups("")
        token = state.push("image" if embed_mark else "html_inline", "", 0)
        token.meta["target"] = target.strip()
        token.content = label if embed_mark else str(_link(context_of(state.env), target.strip(), label))
    state.pos = match.end()
    return True


def _embeds(state: StateCore) -> None:
    """Put what each embed shows in its place."""
    for at, block in enumerate(state.tokens):
        for token in block.children or ():
            if token.type != "image":
                continue
            token.type = "html_inline"
            token.content = str(_embed(context_of(state.env), token))
            if token.content.startswith("<section") and state.tokens[at - 1].tag == "p":  # A `p` can hold no blocks.
                state.tokens[at - 1].tag = state.tokens[at + 1].tag = "div"


def _embed(context: Context, token: Token) -> Markup:
    """An embedded attachment or page. A remote image becomes a link, so that showing the page fetches nothing."""
    size = _SIZE.search(token.content)
    label = token.content[: size.start()] if size else token.content
    address = str(token.attrs.get("src", ""))
    if _OUTSIDE.match(address):
        return _outside_opening(address) + Markup("{} (remote image)</a>").format(label or "image")
    target = token.meta.get("target") or unquote(address)
    path, anchor = _resolved(context, target)
    if path and attachments.kind_of(path):
        width, height = size.groups("") if size else ("", "")
        return attachments.shown(path, label, width, height)
    embedded = context.embed(path, anchor) if path and context.embed and not is_attachment(path) else None
    return embedded or _link(context, target, label)


def _link(context: Context, target: str, label: str) -> Markup:
    label = label or " > ".join(filter(None, target.split("#")))
    return _opening(context, target) + Markup("{}</a>").format(label)


def _link_open(_renderer: Any, tokens: Sequence[Token], at: int, _options: Any, env: EnvType) -> str:
    """Render the start of a Markdown link. It leads to the web, to an email address or to a page, or nowhere."""
    address = str(tokens[at].attrs["href"])
    if _OUTSIDE.match(address):
        return str(_outside_opening(address))
    return str(_opening(context_of(env), unquote(address)))


def _outside_opening(address: str) -> Markup:
    return Markup('<a href="{}" rel="noreferrer noopener">').format(address)


def _opening(context: Context, target: str) -> Markup:
    path, anchor = _resolved(context, target)
    if path is not None and not path.startswith(AROUND):
        return Markup('<a href="{}">').format(html.address(path, anchor))
    name = target.partition("#")[0].strip()
    if context.neighbours and (file := context.neighbours.resolve(name, context.source)):
        return _outside_opening(filenames.obsidian_address(*os.path.split(file), anchor))
    return Markup('<a class="broken" title="No such page">')


def _resolved(context: Context, target: str) -> tuple[str | None, str]:
    """The path that a link's target names, and its anchor."""
    name, _, anchor = target.partition("#")
    return context.resolver.resolve(name.strip(), context.source), anchor.strip()
