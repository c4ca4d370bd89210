"""How a sync's conflict copy says whose version it is, and whose the page has.

A page with properties gets two more. Any other file stays byte for byte, and the commit that shares it has the names.
"""

import json
import os
import re
from typing import NamedTuple

from akw.base import files, git
from akw.base.errors import Unavailable
from akw.base.identity import as_name
from akw.markdown import frontmatter
from akw.markdown.page import Page

_COPY_BY = "conflict_copy_by"
_PAGE_BY = "conflict_page_by"
_LABEL_CHARS = 130
_LABEL_LINE = rf"(?m)^(?:{_COPY_BY}|{_PAGE_BY}):[^\r\n]*(?:\r\n|\n|\r)"


class Sides(NamedTuple):
    """Who made each version, as a person and a machine."""

    page_by: str
    copy_by: str


def labelled(path: str, data: bytes, sides: Sides) -> bytes:
    """A version with its labels. A file that has no properties, or that `unlabelled` could not give back, gets none."""
    decoded = files.decode(data)
    text = decoded.text
    block = frontmatter.locate(text) if path.endswith(".md") and decoded.is_valid else None
    if not block:
        return data
    labels = frontmatter.render({_COPY_BY: sides.copy_by, _PAGE_BY: sides.page_by}).replace("\n", decoded.newline)
    lines = "".join(labels.splitlines(keepends=True)[1:-1])
    result = decoded.encode(text[: block.start] + lines + text[block.start :])
    return result if unlabelled(result) == data else data


def unlabelled(data: bytes) -> bytes:
    """The version as it was before it was kept aside."""
    decoded = files.decode(data)
    block = frontmatter.locate(decoded.text)
    if not decoded.is_valid or not block or _COPY_BY not in decoded.text[: block.end]:
        return data
    return decoded.encode(re.sub(_LABEL_LINE, "", decoded.text[: block.end]) + decoded.text[block.end :])


def trailer(path: str, sides: Sides) -> str:
    """The line on a copy in the message of the commit that shares it."""
    return f"{_trailer_start(path)}{sides.page_by} | {sides.copy_by}"


def sides_of(copy: Page) -> Sides | None:
    """What a copy's labels say, or None if it has none."""
    return _as_sides(copy.get(_PAGE_BY), copy.get(_COPY_BY))


def sides_in_history(root: str, path: str) -> Sides | None:
    """What the commit that shared a copy says of it, or None if it says nothing, as one from release 0.3.0."""
    if not os.path.exists(os.path.join(root, ".git")):
        return None
    try:
        message = git.output(root, "log", "-1", "--all", "--no-show-signature", "--format=%b", "--", path)
    except Unavailable:
        return None
    line = message.partition(_trailer_start(path))[2].partition("\n")[0]
    page_by, _, copy_by = line.partition(" | ")
    return _as_sides(page_by, copy_by)


def was_shared_beside(root: str, copy: str, page: str) -> bool:
    """Whether the commit that shared a copy still had its page. If that is gone now, it was deleted later."""
    if not os.path.exists(os.path.join(root, ".git")):
        return False
    try:
        commit = git.output(root, "log", "-1", "--all", "--no-show-signature", "--format=%H", "--", copy).strip()
        return bool(commit and git.output(root, "ls-tree", commit, "--", page))
    except Unavailable:
        return False


def _trailer_start(path: str) -> str:
    return f"Conflict: {json.dumps(path)} "


def _as_sides(page_by: str, copy_by: str) -> Sides | None:
    sides = Sides(as_name(page_by, _LABEL_CHARS), as_name(copy_by, _LABEL_CHARS))
    return sides if all(sides) else None
