"""The pages that an import made from memory files. Like all that akw finds, they stay here until they are accepted."""

from collections.abc import Iterable, Iterator

from akw.base import files
from akw.current_project import Scope, project_named
from akw.journal import database, imports
from akw.markdown.page import Page, Unreadable, parse_page, read_page_bytes
from akw.review import proposal_page
from akw.vault import found_page, tiers
from akw.vault.scan import scan
from akw.workspace import Workspace

SORT = "memory"
FILE = "imported_from"
"""The property that names the file that an item came from."""


def every(space: Workspace) -> list[Page]:
    """All of them, whether waiting, rejected, merged or accepted."""
    root = space.locations.vault
    return list(_read(root, (path for path in scan(root).stamps if not tiers.is_session(path))))


def holds_in(page: Page, project: Scope | None) -> bool:
    """Whether a page is global, or is this project's."""
    names = list(filter(None, [page.get("project_id"), page.get("project")]))
    return not names or (project is not None and project.holds(*names))


def journal_key(project: str, name: str) -> int:
    """The key under which the journal notes that an item was offered. `project` is "" for a global one."""
    return imports.key(f"memory {project.lower()} {name}")


def take_in(space: Workspace, pulled: list[str]) -> None:
    """Count as offered the items on the pages that a sync brought, so that it still holds once a page is forgotten."""
    curated = [path for path in pulled if tiers.is_curated(path) and path.endswith(".md")]
    pages = list(_read(space.locations.vault, curated))
    if not pages:
        return
    with database.transaction(space.journal):
        for page in pages:
            for item_id in page.get_list(found_page.IDS):
                key = journal_key(page.get("project_id", "project"), item_id)
                imports.claim_rows(space.journal, [key], imports.key(item_id))
    withdraw_accepted(space)


def withdraw_accepted(space: Workspace) -> None:
    """Take out of the inbox what was accepted on another machine. A page that a person has edited stays."""
    root = space.locations.vault
    if not any(_read(root, proposal_page.waiting(root))):
        return
    accepted = [page for page in every(space) if tiers.is_curated(page.path)]
    with space.vault.change("Accepted on another machine", by_rule=True) as change:
        for page in _read(root, proposal_page.waiting(root)):
            twins = [each for each in accepted if each.get_list(found_page.IDS) == page.get_list(found_page.IDS)]
            if not twins or page.get("status") != proposal_page.PENDING or not found_page.is_untouched(page):
                continue
            named = page.get("project_id", "project")
            if any(holds_in(twin, project_named(space, named) if named else None) for twin in twins):
                change.erase(page.path)


def _read(root: str, paths: Iterable[str]) -> Iterator[Page]:
    for path in paths:
        try:
            text = files.decode(read_page_bytes(root, path)).text
            page = parse_page(path, text) if FILE in text else None
        except (Unreadable, FileNotFoundError):
            continue
        if page and page.get(found_page.SOURCE) == SORT:
            yield page
