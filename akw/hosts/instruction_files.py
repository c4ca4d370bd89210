"""What the hosts' ways of loading instructions have in common: the folders searched, and `@path` imports."""

import os
import re
from collections.abc import Iterable

from akw.base import files
from akw.base.checkout import Checkout
from akw.base.locations import is_inside
from akw.markdown import syntax

_MAX_BYTES = 4 << 20
_MAX_HOPS = 4
_MAX_FILES = 100
_COMMENT = r"(?s)<!--.*?-->"
_IMPORT = r"(?<!\S)@((?:\\ |[^\s#])+)"


def folders_down_to(folder: str, top: str = "") -> list[str]:
    """The folders from `top`, or from the disk's root, down to this one."""
    folders = [os.path.realpath(folder)]
    while folders[-1] not in (top, os.path.dirname(folders[-1])):
        folders.append(os.path.dirname(folders[-1]))
    return folders[::-1]


def folders_in_checkout(folder: str) -> list[str]:
    return folders_down_to(folder, Checkout(folder).top)


def text_of(path: str) -> str:
    """A plain file's text. It is "" for one that is missing, huge or cannot be read."""
    try:
        return files.read_text(path) if os.path.isfile(path) and os.path.getsize(path) <= _MAX_BYTES else ""
    except OSError:
        return ""


def read(paths: Iterable[str]) -> dict[str, str]:
    """By real path, the text of each of these files that has any."""
    texts = {os.path.realpath(path): text_of(path) for path in paths if os.path.isfile(path)}
    return {path: text for path, text in texts.items() if text.strip()}


def with_imports(texts: dict[str, str], within: str) -> dict[str, str]:
    """These files and the ones that they import, as far as those lie in a folder."""
    found = dict(texts)
    for _ in range(_MAX_HOPS):
        named = [each for path, text in texts.items() for each in imports(path, text)][:_MAX_FILES]
        texts = read(path for path in named if path not in found and is_inside(path, within))
        found |= texts
    return found


def imports(path: str, text: str) -> list[str]:
    """The real paths that a file names with `@`, outside code and comments."""
    if "@" not in text:
        return []
    lines = syntax.lines_with_code(text.replace("\0", "").splitlines())
    prose = "\n".join(syntax.without_code(line) for line, is_code in lines if not is_code)
    names = re.findall(_IMPORT, re.sub(_COMMENT, " ", prose))
    paths = [os.path.expanduser(name.replace("\\ ", " ")) for name in names]
    return [os.path.realpath(os.path.join(os.path.dirname(path), each)) for each in paths]
