"""Within a line: `==marks==`, `#tags` and `<br>`."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.rules_inline.state_inline import Delimiter

from akw.markdown import syntax

_EQUALS = re.compile("=+")
_BREAK = re.compile(r"(?i)<br ?/?>")
_WORD = re.compile(r"#[^\s#]{1,200}")


def plugin(parser: MarkdownIt) -> None:
    parser.inline.ruler.before("emphasis", "mark", _mark_sign)
    parser.inline.ruler2.before("emphasis", "mark", _marks)
    parser.inline.ruler.push("tag", _tag)
    parser.inline.ruler.push("break", _break)


def _mark_sign(state: StateInline, silent: bool) -> bool:
    """Note a `==`, which the parser pairs as it pairs `**`. One that ends a word, as in `x==1`, opens nothing."""
    signs = None if silent else _EQUALS.match(state.src, state.pos, state.posMax)
    if not signs:
        return False
    state.push("text", "", 0).content = signs[0]
    if signs[0] == "==":
        run = state.scanDelims(state.pos, True)
        before = state.src[state.pos - 1 : state.pos]
        can_open = run.can_open and not (before.isascii() and before.isalnum())
        sign = Delimiter(ord("="), length=0, token=len(state.tokens) - 1, end=-1, open=can_open, close=run.can_close)
        state.delimiters.append(sign)
    state.pos = signs.end()
    return True


def _marks(state: StateInline) -> None:
    """Turn each pair of `==` into the tags of a mark."""
    within_links = [meta["delimiters"] for meta in state.tokens_meta if meta and "delimiters" in meta]
    for signs in (state.delimiters, *within_links):
        for opening in signs:
            if opening.marker != ord("=") or opening.end < 0:
                continue
            first = state.tokens[opening.token]
            last = state.tokens[signs[opening.end].token]
            first.type, first.tag, first.nesting, first.content = "mark_open", "mark", 1, ""
            last.type, last.tag, last.nesting, last.content = "mark_close", "mark", -1, ""


def _tag(state: StateInline, silent: bool) -> bool:
    """Show a `#tag` as one, by the same rule by which search knows it."""
    word = _WORD.match(state.src, state.pos, state.posMax)
    if not word or state.src[state.pos - 1 : state.pos].strip():
        return False
    names = syntax.inline_tags(word[0])
    if not names:
        return False
    if not silent:
        state.push("tag_open", "span", 1).attrs["class"] = "tag"
        state.push("text", "", 0).content = f"#{names[0]}"
        state.push("tag_close", "span", -1)
    state.pos += len(f"#{names[0]}")
    return True


def _break(state: StateInline, silent: bool) -> bool:
    """`<br>` is the only way to break a line in a table's cell, and the only HTML that is not shown as text."""
    found = _BREAK.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        state.push("br", "br", 0)
    state.pos = found.end()
    return True
