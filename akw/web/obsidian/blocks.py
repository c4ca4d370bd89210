"""Callouts, tasks, table alignment, and the ids and line numbers by which a block is reached."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from akw.web import html
from akw.web.obsidian.context import context_of

_CALLOUT = re.compile(r"\[!([\w-]{1,30})(?:\|[^\]\n]{0,100})?\]([+-]?) *(.*)\n?")
_ALIASES = {
    "abstract": "summary tldr",
    "tip": "hint important",
    "success": "check done",
    "question": "help faq",
    "warning": "caution attention",
    "failure": "fail missing",
    "danger": "error",
    "quote": "cite",
}
_KIND_OF_ALIAS = {alias: kind for kind, aliases in _ALIASES.items() for alias in aliases.split()}
_TASK = re.compile(r"\[(.)\](?:\s+|$)")
_PLAIN_STATES = " xX"
_BLOCK_ID = re.compile(r"(?:^|\s)(\^[\w-]+)$")
_WITH_TEXT = ("paragraph_open", "heading_open", "list_item_open", "tr_open", "fence", "code_block")


def plugin(parser: MarkdownIt) -> None:
    """Add the rules. They run in this order, after the blocks are found and before their text is parsed."""
    for rule in (_block_ids, _callouts, _tasks, _heading_ids, _alignment, _places):
        parser.core.ruler.before("inline", rule.__name__, rule)


def _block_ids(state: StateCore) -> None:
    """Make a `^block-id` the id of the block that it ends, or follows. A turn's id goes on the turn's heading."""
    opened: list[Token] = []
    last_closed = turn_heading = None
    for at, token in enumerate(state.tokens):
        if token.nesting == 1:
            opened.append(token)
        elif token.nesting == -1:
            last_closed = opened.pop()
        elif token.type != "inline":
            last_closed = token
        elif opened and opened[-1].type == "heading_open" and token.content.startswith("Turn "):
            turn_heading = opened[-1]
        elif opened and "^" in token.content and (block := _BLOCK_ID.search(token.content)):
            token.content = token.content[: block.start()]
            # A paragraph in a tight list is not rendered, so its id goes on the list item.
            element = opened[-2] if opened[-1].hidden else opened[-1]
            if not token.content:
                element = _drop_lone_id(state.tokens, at, opened) or last_closed or element
            if turn_heading and block[1].startswith("^turn-"):
                element = turn_heading
                element.attrs["class"] = "turn"
            element.attrs["id"] = block[1]


def _drop_lone_id(tokens: list[Token], at: int, opened: list[Token]) -> Token | None:
    """Hide the paragraph or table row that held only an id. Returns the table, if it was a row."""
    if opened[-1].type == "td_open" and tokens[at - 2].type == "tr_open":
        opened[-2].attrs["hidden"] = ""
        return opened[-4]
    if opened[-1].type == "paragraph_open":
        tokens[at - 1].hidden = tokens[at + 1].hidden = True
    return None


def _callouts(state: StateCore) -> None:
    """Turn each quotation that starts with `[!kind] Title` into a callout, which `+` or `-` makes foldable."""
    tokens = []
    quotations = []
    for at, token in enumerate(state.tokens):
        tokens.append(token)
        if token.type == "blockquote_open":
            quotations.append(token)
            if state.tokens[at + 1].type == "paragraph_open":
                tokens += _callout_title(token, *state.tokens[at + 1 : at + 4])
        elif token.type == "blockquote_close":
            token.tag = quotations.pop().tag
    state.tokens = tokens


def _callout_title(quotation: Token, opening: Token, text: Token, closing: Token) -> list[Token]:
    """Make a quotation a callout, if its first paragraph says so. Returns the title, which leaves that paragraph."""
    callout = _CALLOUT.match(text.content)
    if not callout or not opening.map:
        return []
    kind = callout[1].lower()
    fold = callout[2]
    quotation.tag = "details" if fold else "div"
    quotation.attrs["class"] = f"callout kind-{_KIND_OF_ALIAS.get(kind, kind)}"
    if fold == "+":
        quotation.attrs["open"] = ""
    first, end = opening.map
    opening.map = [min(first + 1, end - 1), end]
    text.content = text.content[callout.end() :]
    opening.hidden = closing.hidden = not text.content
    tag = "summary" if fold else "p"
    return [
        Token("paragraph_open", tag, 1, attrs={"class": "callout-title"}, map=[first, first + 1]),
        Token("inline", "", 0, content=callout[3].strip() or kind.capitalize(), children=[]),
        Token("paragraph_close", tag, -1),
    ]


def _tasks(state: StateCore) -> None:
    """Give a box to each list item that starts with `[ ]`. Any character in the brackets ticks it."""
    tokens: list[Token] = []
    for token in state.tokens:
        opens_item = token.type == "inline" and len(tokens) > 1 and tokens[-2].type == "list_item_open"
        task = _TASK.match(token.content) if opens_item else None
        if task and (task[1] in _PLAIN_STATES or not context_of(state.env).is_conversation):
            tokens[-2].attrs |= {"class": "task", "data-task": task[1]}
            token.content = token.content[task.end() :]
            tokens += _box(task[1])
        tokens.append(token)
    state.tokens = tokens


def _box(task_state: str) -> list[Token]:
    """A task's checkbox, and after it any state that the box alone would not tell."""
    box = Token("checkbox", "input", 0, attrs={"type": "checkbox", "disabled": "", "aria-label": "Done"})
    if task_state != " ":
        box.attrs["checked"] = ""
    if task_state in _PLAIN_STATES:
        return [box]
    return [box, Token("code_inline", "code", 0, attrs={"class": "task-state"}, content=task_state)]


def _heading_ids(state: StateCore) -> None:
    for opening, text in zip(state.tokens, state.tokens[1:], strict=False):
        if opening.type == "heading_open":
            opening.attrs.setdefault("id", html.anchor_id(text.content))


def _alignment(state: StateCore) -> None:
    """Align a table's cells by class, since the security policy allows no inline style."""
    for token in state.tokens:
        if style := token.attrs.pop("style", None):
            token.attrs["class"] = str(style).replace("text-align:", "align-")


def _places(state: StateCore) -> None:
    """Say on which line of the file each block's text starts. An embedded block gives up its id."""
    context = context_of(state.env)
    for token in state.tokens:
        if context.embed_number:
            token.attrs.pop("id", None)
        elif context.lines and token.map and token.type in _WITH_TEXT:
            token.attrs["data-line"] = context.lines[token.map[0]] + (token.type == "fence")
