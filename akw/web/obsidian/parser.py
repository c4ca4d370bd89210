"""The two parsers: one for notes, and one for recorded conversations."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.dollarmath.index import dollarmath_plugin, math_block_dollar
from mdit_py_plugins.footnote.index import footnote_plugin, footnote_ref
from mdit_py_plugins.gfm_autolink import gfm_autolink_plugin

from akw.web.obsidian import blocks, comments, links, spans
from akw.web.obsidian.context import Context

_MAX_NESTING = 60  # The parser drops what is deeper. Each level of a list counts twice.
_MAX_MATHS_LINES = 100
_CODE = ("fence", "code_block", "math_block")
_FOOTNOTE_REFERENCE = re.compile(r"\[\^[^\s\]]{1,100}\]")
_MATHS_BLOCK = math_block_dollar(allow_labels=False, allow_blank_lines=True)


def render(text: str, context: Context, *, sought: re.Pattern[str] | None = None) -> Markup:
    """Render a text. A comment is left out, unless it holds what is `sought`."""
    if context.is_conversation:
        return Markup(_CONVERSATION.render(text, {"context": context}))
    if "%%" in text:
        kept = comments.without_comments(text, _code_lines(text), sought)
        text = "\n".join(kept.values())
        context = replace(context, lines=context.lines and [context.lines[number] for number in kept])
    footnote_prefix = str(context.embed_number) if context.embed_number else None
    return Markup(_NOTE.render(text, {"context": context, "docId": footnote_prefix}))


def render_link(text: str, context: Context) -> Markup:
    """Render a property's value that is a link."""
    return Markup(_CONVERSATION.renderInline(text, {"context": context}))


def _code_lines(text: str) -> set[int]:
    tokens: list[Token] = []
    _NOTE.block.parse(text, _NOTE, {}, tokens)
    return {number for token in tokens if token.type in _CODE and token.map for number in range(*token.map)}


def _conversation_parser() -> MarkdownIt:
    """It knows only the syntax in which akw lays out a session, and the plain Markdown that speakers write."""
    options = {"html": False, "breaks": True, "maxNesting": _MAX_NESTING}
    return MarkdownIt("commonmark", options).enable(["table", "strikethrough"]).use(blocks.plugin).use(links.plugin)


def _note_parser() -> MarkdownIt:
    parser = _conversation_parser().use(spans.plugin).use(gfm_autolink_plugin).use(footnote_plugin)
    parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
    parser.add_render_rule("math_block", _maths_source)
    # Left alone, these two look to the end of the text for each mark that is never closed, in quadratic time.
    parser.inline.ruler.at("footnote_ref", _short_footnote_reference)
    parser.block.ruler.at("math_block", _short_maths_block, {"alt": ["paragraph"]})
    return parser


def _maths_source(_renderer: Any, tokens: Sequence[Token], at: int, _options: Any, _env: Any) -> str:
    return str(Markup('<div class="math">{}</div>').format(tokens[at].content.strip()))


def _short_footnote_reference(state: StateInline, silent: bool) -> bool:
    return bool(_FOOTNOTE_REFERENCE.match(state.src, state.pos)) and footnote_ref(state, silent)


def _short_maths_block(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    if silent:  # The question is whether the line ends the paragraph above it.
        return state.src[state.bMarks[first] : state.eMarks[first]].strip() == "$$"
    return _MATHS_BLOCK(state, first, min(end, first + _MAX_MATHS_LINES), silent)


_CONVERSATION = _conversation_parser()
_NOTE = _note_parser()
