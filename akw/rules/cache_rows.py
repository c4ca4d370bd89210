"""What the cache keeps of a curated page."""

import json
import posixpath
from dataclasses import dataclass

from akw.base.text import clip
from akw.index.entry import entry_of
from akw.markdown.page import Page, load_pages
from akw.pages import words
from akw.pages.quote import approved_block, quoted
from akw.rules import rule_page
from akw.rules.triggers import Triggers
from akw.search import trust
from akw.vault import citations, claim_text

MAX_WORDS_BYTES = 1_500
_MAX_TITLE_BYTES = 160


@dataclass(frozen=True)
class Row:
    path: str
    page: tuple[object, ...]
    """Its values in the table `pages`."""
    triggers: Triggers | None
    files: list[str]


def read(root: str, paths: list[str]) -> list[Row]:
    """The rows for those of these pages that are curated."""
    rows = (_row(page) for page in load_pages(root, paths))
    return [row for row in rows if row]


def _row(written: Page) -> Row | None:
    page = claim_text.as_meant(written)
    entry = entry_of(page, 0)
    if trust.level_of(entry) != trust.CURATED:
        return None
    triggers = None if rule_page.faults(page) else rule_page.triggers_of(page)
    files = [posixpath.normpath(file.replace("\\", "/")) for file in page.get_list(citations.FILES)]
    said = clip(approved_block(words.of(page)), MAX_WORDS_BYTES) if triggers or files else ""
    is_global = entry.pinned and not (entry.project or entry.project_id)
    # A global page cites the files of the project that it came from.
    projects = [entry.origin] if is_global and entry.origin else entry.projects
    values = (
        page.path,
        quoted(clip(entry.title, _MAX_TITLE_BYTES)),
        said,
        entry.project_id,
        json.dumps(projects),
        is_global,
        entry.expires,
        entry.supersedes,
        entry.superseded_by,
    )
    return Row(page.path, values, triggers, files)
