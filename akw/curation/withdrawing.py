"""Taking a forgotten session's words and support out of the proposals that it stood behind."""

from akw.base import files
from akw.journal import erase
from akw.markdown import frontmatter, links
from akw.markdown.page import Page, load_pages, parse_page
from akw.pages import archive
from akw.review import proposal_page
from akw.vault import tiers
from akw.vault.scan import scan
from akw.vault.store import Change
from akw.workspace import Workspace

_FOLDERS = (tiers.PROPOSALS, tiers.REJECTIONS, tiers.MERGED)


def affected(space: Workspace, session_ids: set[str]) -> list[Page]:
    paths = sorted(path for folder in _FOLDERS for path in scan(space.vault.root, folder).stamps)
    return [page for page in load_pages(space.vault.root, paths) if session_ids & {*page.get_list("sessions")}]


def withdraw(space: Workspace, change: Change, session_ids: set[str], session_pages: set[str]) -> None:
    """A proposal that no other session stands behind goes altogether."""
    names = {
        links.name_of(prefix + archive.draft_name(path)) for path in session_pages for prefix in ("", archive.PREFIX)
    }
    for page in affected(space, session_ids):
        path = page.path
        erase.erase_history(space.journal, path, rows_too=True)
        if not (others := [each for each in page.get_list("sessions") if each not in session_ids]):
            change.erase(path)
            continue
        decoded = files.decode(space.vault.read_bytes(path))
        text = proposal_page.without_quotations(decoded.text, names)
        left = proposal_page.quotations(parse_page(path, text))
        strongest = max([proposal_page.NONE, *(each.speaker for each in left)], key=proposal_page.STRENGTH.__getitem__)
        changes = {
            "sessions": others,
            "seen": len(others),
            "evidence": strongest,
            "sources": [each.link for each in left] or None,
        }
        change.write_derived(path, decoded.encode(frontmatter.set_properties(text, changes, decoded.newline)))
