"""The turn that a lesson's page shows to decide by. It is conversation, so it is never guidance and never shared.

Review takes it off as it accepts a lesson. A person who moves the file among the curated pages leaves it on.
"""

import re
from typing import TYPE_CHECKING

from akw.base import files
from akw.markdown.page import Page, Unreadable, parse_page, read_page_bytes
from akw.vault import tiers
from akw.vault.scan import scan

if TYPE_CHECKING:
    from akw.vault.store import Change

HEADING = "## The turn around it"
SECTION = rf"(?m)^{HEADING}\r?\n(?:(?:>.*)?\r?\n|>.*\Z)*"

_OF_A_LESSON = r"(?m)^found_as: *[\"']?lesson\b"


def is_in(text: str) -> bool:
    """Whether a page's text is a lesson's, and still has its turn."""
    return HEADING in text and bool(re.search(SECTION, text) and re.search(_OF_A_LESSON, text))


def without(text: str) -> str:
    return re.sub(SECTION, "", text)


def bytes_without(data: bytes) -> bytes:
    """A file's content without the turn. That of any other file is given back as it is."""
    decoded = files.decode(data)
    if not is_in(decoded.text):
        return data
    if not decoded.is_valid:
        return without(data.decode("latin-1")).encode("latin-1")  # This keeps every other byte.
    return decoded.encode(without(decoded.text))


def hidden(page: Page) -> Page:
    """A curated page with its turn's lines emptied, so that the others keep their numbers. Else the page itself."""
    if not is_in(page.text) or not tiers.is_curated(page.path):
        return page
    return parse_page(page.path, re.sub(SECTION, lambda turn: "\n" * turn[0].count("\n"), page.text))


def take_off(root: str, change: "Change", path: str) -> None:
    """Remove the turn from a page's file, if it has one. History keeps no copy of it."""
    try:
        before = read_page_bytes(root, path)
    except (Unreadable, FileNotFoundError):
        return
    after = bytes_without(before)
    if after != before:
        change.write_derived(path, after, replacing=before)


def take_off_curated(root: str, change: "Change") -> None:
    """Remove the turn from every lesson that was moved among the curated pages."""
    scanned = scan(root)
    for path in filter(tiers.is_curated, scanned.stamps.keys() - set(scanned.links)):
        take_off(root, change, path)
