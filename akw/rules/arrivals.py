"""The rules that a sync brings. Nobody here has seen them, so none refuses a call until it has been announced."""

from collections.abc import Mapping

from akw.base.text import clean
from akw.journal import database, firings
from akw.markdown.page import Page, Unreadable, load_pages, page_from_bytes
from akw.rules import rule_page
from akw.rules.triggers import NOTE
from akw.vault import tiers
from akw.workspace import Workspace

_REACH = ("project", "project_id", "scope", "pinned", "status", "expires", "valid_until", "superseded_by")


def note(space: Workspace, writes: Mapping[str, bytes | None]) -> list[str]:
    """Note the rules among the files that a sync is about to write. Returns a sentence on each that is news."""
    arriving = [page for path, data in writes.items() if (page := _refusing_rule(path, data))]
    here = {page.path: _effect(page) for page in load_pages(space.locations.vault, [page.path for page in arriving])}
    new = [page for page in arriving if here.get(page.path) != _effect(page)]
    if new:
        with database.transaction(space.journal):
            for page in new:
                firings.note_arrival(space.journal, page.path)
    return [clean(f"{page.title} ({page.path}) {rule_page.triggers_of(page).describe()}.") for page in new]


def _refusing_rule(path: str, data: bytes | None) -> Page | None:
    if not data or not path.lower().endswith(".md") or not tiers.is_curated(path):
        return None
    if b"when_" not in data.replace(b"\0", b"").lower():
        return None
    try:
        page = page_from_bytes(path, data)
    except Unreadable:
        return None
    triggers = rule_page.triggers_of(page)
    return page if triggers and triggers.action != NOTE and not rule_page.faults(page) else None


def _effect(page: Page) -> list[object]:
    """All that decides which calls a rule refuses."""
    return [*rule_page.triggers_of(page).as_list(), *map(page.get_list, _REACH)]
