"""A page's text as HTML. It never becomes script, an active link or a remote fetch."""

import re
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape

from akw.markdown import links, sections
from akw.markdown.links import Resolver
from akw.search import snippets

IMAGES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif", ".webp": "image/webp"}

_WIKILINK = re.compile(r"(!?)\[\[([^\[\]|\n]{1,500}?)(?:\\?\|([^\[\]\n]{0,500}))?\]\]")
_CALLOUT = re.compile(r"\[!([\w-]{1,30})\][+-]? *(.*)\n?")
_BLOCK_ID = re.compile(r"(?:^|\s)(\^[\w-]+)$")
_OUTSIDE = re.compile(r"(?i)(?:https?://|mailto:)")


def address(path: str, anchor: str = "") -> str:
    return f"/page/{quote(path, errors='replace')}" + (f"#{quote(_anchor_id(anchor))}" if anchor else "")


def html(text: str, source: str, resolver: Resolver, *, inline: bool = False) -> Markup:
    render = _MARKDOWN.renderInline if inline else _MARKDOWN.render
    return Markup(render(text, {"source": source, "resolver": resolver}))


def marked(text: str, words: list[str]) -> Markup:
    pieces = re.split(f"({snippets.pattern_for(words)})", text, flags=re.ASCII) if words else [text]
    return Markup("").join(Markup("<mark>{}</mark>").format(each) if at % 2 else each for at, each in enumerate(pieces))


def diff(text: str) -> Markup:
    kinds = {"+": "added", "-": "removed", "@": "hunk"}
    lines = (line for line in text.splitlines() if not line.startswith("--- "))
    return Markup("").join(
        Markup('<span class="{}">{}\n</span>').format(kinds.get(line[:1], ""), line) for line in lines
    )


def _anchor_id(anchor: str) -> str:
    return (
        anchor if anchor.startswith("^") else "h-" + sections.heading_key(anchor.rpartition("#")[2]).replace(" ", "-")
    )


def _link(env: Any, target: str, label: str, *, is_embed: bool) -> str:
    name, _, anchor = target.strip().partition("#")
    if (path := env["resolver"].resolve(name, env["source"])) is None:
        return str(Markup('<span class="broken" title="No such page">{}</span>').format(label))
    if path.lower().endswith(tuple(IMAGES)):
        shape = '<img src="/file/{}" alt="{}">' if is_embed else '<a href="/file/{}">{}</a>'
        return str(Markup(shape).format(quote(path, errors="replace"), label))
    return str(Markup('<a href="{}">{}</a>').format(address(path, anchor), label))


def _wikilink(state: StateInline, silent: bool) -> bool:
    if not (match := _WIKILINK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("html_inline", "", 0).content = _link(
            state.env, match[2], match[3] or match[2], is_embed=bool(match[1])
        )
    state.pos = match.end()
    return True


def _obsidian_blocks(state: StateCore) -> None:
    """Callouts, block ids and headings' anchors, before the text in them is parsed."""
    tokens, turn = state.tokens, None
    for at, token in enumerate(tokens):
        token.attrs.pop("style", None)  # The security policy allows none.
        if token.type != "inline" or not at:
            continue
        opening = tokens[at - 1]
        if opening.type == "heading_open":
            opening.attrs["id"] = _anchor_id(token.content)
            turn = opening if token.content.startswith("Turn ") else turn
        elif at > 1 and tokens[at - 2].type == "blockquote_open" and (callout := _CALLOUT.match(token.content)):
            tokens[at - 2].attrs["class"] = f"callout kind-{callout[1].lower()}"
            token.content = f"**{callout[2].strip() or callout[1].capitalize()}**  \n{token.content[callout.end() :]}"
        if block := _BLOCK_ID.search(token.content):
            token.content = token.content[: block.start()]
            holder = turn if turn and block[1].startswith("^turn-") else tokens[at - 2] if opening.hidden else opening
            holder.attrs |= {"id": block[1], "class": "turn" if holder is turn else ""}
        if opening.type == "paragraph_open" and token.content.startswith(("[ ] ", "[x] ")):
            token.content = "☐☑"[token.content[1] == "x"] + token.content[3:]


def _link_open(_renderer: Any, tokens: Sequence[Token], at: int, _options: Any, env: Any) -> str:
    if _OUTSIDE.match(target := str(tokens[at].attrs["href"])):
        return f'<a href="{escape(target)}" rel="noreferrer noopener">'
    name, _, anchor = unquote(target).partition("#")
    path = env["resolver"].resolve(name, env["source"])
    return f'<a href="{escape(address(path, anchor))}">' if path else '<a class="broken" title="No such page">'


def _image(_renderer: Any, tokens: Sequence[Token], at: int, _options: Any, env: Any) -> str:
    target, label = str(tokens[at].attrs["src"]), tokens[at].content or "image"
    if _OUTSIDE.match(target):
        return str(Markup('<a href="{}" rel="noreferrer noopener">{} (remote image)</a>').format(target, label))
    return _link(env, unquote(target), label, is_embed=True)


def names_linked(text: str) -> Iterator[str]:
    return (links.name_of(link.target) for link in links.found_in(text))


_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_MARKDOWN.inline.ruler.before("link", "wikilink", _wikilink)
_MARKDOWN.core.ruler.after("block", "obsidian", _obsidian_blocks)
_MARKDOWN.add_render_rule("link_open", _link_open)
_MARKDOWN.add_render_rule("image", _image)
