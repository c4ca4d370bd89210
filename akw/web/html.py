"""A page's text as HTML. Nothing in it becomes script, a link that runs code, or a remote fetch."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote, unquote, urlencode

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape

from akw.markdown import sections
from akw.markdown.links import Resolver
from akw.search import snippets
from akw.search.hit import Hit

IMAGES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif", ".webp": "image/webp"}

_WIKILINK = re.compile(r"(!?)\[\[([^\[\]|\n]{1,500}?)(?:\\?\|([^\[\]\n]{0,500}))?\]\]")
_CALLOUT = re.compile(r"\[!([\w-]{1,30})\][+-]? *(.*)\n?")
_BLOCK_ID = re.compile(r"(?:^|\s)(\^[\w-]+)$")
_OUTSIDE = re.compile(r"(?i)(?:https?://|mailto:)")
_CHECKBOXES = {"[ ] ": "☐ ", "[x] ": "☑ "}


def address(path: str, anchor: str = "") -> str:
    """The site's address for a page, or for a heading or block in it."""
    fragment = f"#{quote(_anchor_id(anchor))}" if anchor else ""
    return f"/page/{quote(path, errors='replace')}{fragment}"


def hit_address(hit: Hit) -> str:
    """The address that opens a hit's page at its match, with the matched words highlighted."""
    page, mark, fragment = address(hit.path, f"^turn-{hit.turn}" if hit.turn else "").partition("#")
    if not hit.matched:
        return page + mark + fragment
    query = urlencode({"find": " ".join(hit.matched), "line": hit.line}, errors="replace")
    return f"{page}?{query}{mark}{fragment}"


def render(text: str, source: str, resolver: Resolver, *, inline: bool = False) -> Markup:
    """Render Obsidian's Markdown. `source` is the path of the page, from which its links are resolved."""
    to_html = _MARKDOWN.renderInline if inline else _MARKDOWN.render
    return Markup(to_html(text, {"source": source, "resolver": resolver}))


def marked(text: str, words: list[str]) -> Markup:
    """The text, with each of these words highlighted."""
    if not words:
        return escape(text)
    pieces = re.split(f"({snippets.pattern_for(words)})", text, flags=re.ASCII)
    pieces[1::2] = [Markup("<mark>{}</mark>").format(match) for match in pieces[1::2]]
    return Markup("").join(pieces)


def _anchor_id(anchor: str) -> str:
    """The id of the element that a block id or a heading names. Of nested headings, the last counts."""
    if anchor.startswith("^"):
        return anchor
    heading = anchor.rpartition("#")[2]
    return "h-" + sections.heading_key(heading).replace(" ", "-")


def _vault_link(env: Any, target: str, label: str, *, is_embed: bool) -> str:
    """A link to a page or image in the vault. Only an image can be embedded."""
    name, _, anchor = target.strip().partition("#")
    path = env["resolver"].resolve(name, env["source"])
    if path is None:
        return str(Markup('<span class="broken" title="No such page">{}</span>').format(label))
    if path.lower().endswith(tuple(IMAGES)):
        shape = '<img src="/file/{}" alt="{}">' if is_embed else '<a href="/file/{}">{}</a>'
        return str(Markup(shape).format(quote(path, errors="replace"), label))
    return str(Markup('<a href="{}">{}</a>').format(address(path, anchor), label))


def _wikilink(state: StateInline, silent: bool) -> bool:
    """The inline rule for `[[target|label]]` and `![[target]]`."""
    match = _WIKILINK.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        embed_mark, target, label = match.groups()
        token = state.push("html_inline", "", 0)
        token.content = _vault_link(state.env, target, label or target, is_embed=bool(embed_mark))
    state.pos = match.end()
    return True


def _obsidian_blocks(state: StateCore) -> None:
    """The rule for headings' anchors, callouts, block ids and checkboxes. It runs before their text is parsed."""
    tokens = state.tokens
    turn_heading = None
    for at, token in enumerate(tokens):
        token.attrs.pop("style", None)  # The security policy allows none.
        if token.type != "inline" or at == 0:
            continue
        opening = tokens[at - 1]
        container = tokens[at - 2] if at > 1 else opening
        if opening.type == "heading_open":
            opening.attrs["id"] = _anchor_id(token.content)
            if token.content.startswith("Turn "):
                turn_heading = opening
        elif container.type == "blockquote_open":
            _make_callout(token, container)
        # A paragraph in a tight list is not rendered, so its id goes on the list item.
        _move_block_id(token, container if opening.hidden else opening, turn_heading)
        if opening.type == "paragraph_open" and token.content[:4] in _CHECKBOXES:
            token.content = _CHECKBOXES[token.content[:4]] + token.content[4:]


def _make_callout(text: Token, blockquote: Token) -> None:
    """Turn a quotation that starts with `[!kind] Title` into a callout."""
    if callout := _CALLOUT.match(text.content):
        kind, title = callout.groups()
        blockquote.attrs["class"] = f"callout kind-{kind.lower()}"
        text.content = f"**{title.strip() or kind.capitalize()}**  \n{text.content[callout.end() :]}"


def _move_block_id(text: Token, element: Token, turn_heading: Token | None) -> None:
    """Make a `^block-id` at the end of the text the id of its element. A turn's id goes on the turn's heading."""
    block = _BLOCK_ID.search(text.content)
    if not block:
        return
    text.content = text.content[: block.start()]
    if turn_heading and block[1].startswith("^turn-"):
        element = turn_heading
    element.attrs |= {"id": block[1], "class": "turn" if element is turn_heading else ""}


def _link_open(_renderer: Any, tokens: Sequence[Token], at: int, _options: Any, env: Any) -> str:
    """Render the start of a Markdown link. It leads to the web, to an email address or to a page, or nowhere."""
    target = str(tokens[at].attrs["href"])
    if _OUTSIDE.match(target):
        return f'<a href="{escape(target)}" rel="noreferrer noopener">'
    name, _, anchor = unquote(target).partition("#")
    path = env["resolver"].resolve(name, env["source"])
    return f'<a href="{escape(address(path, anchor))}">' if path else '<a class="broken" title="No such page">'


def _image(_renderer: Any, tokens: Sequence[Token], at: int, _options: Any, env: Any) -> str:
    """Render a Markdown image. A remote one becomes a link, so that showing the page fetches nothing."""
    target = str(tokens[at].attrs["src"])
    label = tokens[at].content or "image"
    if _OUTSIDE.match(target):
        return str(Markup('<a href="{}" rel="noreferrer noopener">{} (remote image)</a>').format(target, label))
    return _vault_link(env, unquote(target), label, is_embed=True)


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.inline.ruler.before("link", "wikilink", _wikilink)
    parser.core.ruler.after("block", "obsidian", _obsidian_blocks)
    parser.add_render_rule("link_open", _link_open)
    parser.add_render_rule("image", _image)
    return parser


_MARKDOWN = _parser()
