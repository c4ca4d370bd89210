"""Hiding what stands between `<private>` tags."""

import re

_MARK = "[private]"
_TYPE = r"(?a)(?:\b[A-Z]\w*|::\w*|\w_\w+|\b(?:vector|list|set|map|array|optional|template))\Z"
_LOOK = 200  # How far from a tag to look for the backticks around it.


def without(text: str, *, keep_lines: bool = False) -> str:
    """The text with each private part replaced. Tags may nest, and one that is never closed hides the rest."""
    tags = list(re.finditer(r"(?i)<(/?)private(\s[^<>]{0,200})?>", text))
    pieces = []
    done = depth = opened = 0
    for tag, following in zip(tags, [*tags[1:], None], strict=False):
        if tag[1]:
            if depth == 1:
                done = tag.end()
                if keep_lines:
                    pieces.append("\n" * text.count("\n", opened, done))
            depth = max(depth - 1, 0)
            continue
        # A closing tag settles any doubt, unless it belongs to an outer tag or both are only mentioned.
        is_closed = following is not None and following[1] and not (_is_quoted(tag) and _is_quoted(following))
        if (depth == 0 and is_closed) or not _is_something_else(tag):
            if depth == 0:
                pieces += [text[done : tag.start()], _MARK]
                opened = tag.start()
            depth += 1
    if depth == 0:
        pieces.append(text[done:])
    return "".join(pieces)


def _is_quoted(tag: re.Match[str]) -> bool:
    before = tag.string[tag.start() - 1 : tag.start()]
    return before in ("`", '"', "'") and tag.string.startswith(before, tag.end())


def _is_something_else(tag: re.Match[str]) -> bool:
    """Whether an opening tag is a type's argument, a slot such as `<private key>`, or talk about the tag."""
    before = tag.string[max(tag.start() - _LOOK, 0) : tag.start()].rpartition("\n")[2]
    after = tag.string[tag.end() : tag.end() + _LOOK].partition("\n")[0]
    attributes = (tag[2] or "").strip()
    is_slot = bool(attributes) and "=" not in attributes
    is_type_argument = re.search(_TYPE, before[-40:]) and not after[:1].isalnum()
    is_path_part = before.endswith("/") and after.startswith("/")
    is_in_code = before.count("`") % 2 == 1 and "`" in after
    is_named = re.match(r" (?:tags?|elements?|markers?|blocks?)\b", after)
    return bool(is_slot or is_type_argument or is_path_part or is_in_code or is_named or _is_quoted(tag))
