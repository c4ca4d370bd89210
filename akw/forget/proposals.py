"""Taking forgotten sessions out of the proposals that rest on them, whether waiting, rejected or merged."""

from akw.current_project import Scope
from akw.forget import kinds
from akw.journal import database, erase
from akw.markdown import frontmatter, links
from akw.markdown.page import Page, load_pages, parse_page
from akw.pages import archive
from akw.review import memory_page, proposal_page
from akw.vault import found_page, tiers
from akw.vault.scan import scan
from akw.vault.store import Change
from akw.workspace import Workspace


def resting_on(space: Workspace, session_ids: set[str]) -> list[Page]:
    """The proposals that name any of these sessions."""
    root = space.vault.root
    proposals = filter(kinds.is_proposal, load_pages(root, sorted(scan(root).stamps)))
    return [page for page in proposals if not session_ids.isdisjoint(_sessions_named(page))]


def _sessions_named(proposal: Page) -> list[str]:
    return [*proposal.get_list("sessions"), *proposal.get_list(found_page.ALSO_QUOTED)]


def imported_for(space: Workspace, project: Scope) -> list[str]:
    """The paths of a project's imported memory that nobody has accepted. A model drew its notes from the sessions."""
    own = [page for page in memory_page.every(space) if project.holds(page.get("project_id"), page.get("project"))]
    return [page.path for page in own if found_page.stays_here(page)]


def erase_imported(space: Workspace, project: Scope) -> None:
    with space.vault.change("Forgot") as change:
        for path in imported_for(space, project):
            with database.transaction(space.journal):
                erase.erase_history(space.journal, path, rows_too=True)
            change.erase(path)


def other_sessions(proposal: Page, session_ids: set[str]) -> list[str]:
    """The sessions that stand behind a proposal once these have gone.

    None does for a waiting one that akw found, since its words may be theirs. It is found again if it still holds.
    """
    if found_page.stays_here(proposal) and not proposal.path.startswith(tiers.ARCHIVE):
        return []
    return [session for session in proposal.get_list("sessions") if session not in session_ids]


def withdraw(space: Workspace, change: Change, session_ids: set[str], session_pages: set[str]) -> None:
    """Remove these sessions' quotations from proposals. A proposal that no other session stands behind is deleted."""
    link_names = set()
    for path in session_pages:
        name = archive.draft_name(path)
        link_names |= {links.name_of(name), links.name_of(archive.PREFIX + name)}

    for proposal in resting_on(space, session_ids):
        erase.erase_history(space.journal, proposal.path, rows_too=True)
        others = other_sessions(proposal, session_ids)
        if not others:
            change.erase(proposal.path)
        elif found_page.stays_here(proposal):
            change.write_derived(proposal.path, found_page.blanked(proposal, others).encode())
        elif proposal.is_utf8:
            _remove_quotations(space, change, proposal.path, link_names, others)
        else:
            space.remarks.append(
                f"{proposal.path} is not UTF-8, so it still holds its quotations. Remove them by hand."
            )


def _remove_quotations(space: Workspace, change: Change, path: str, link_names: set[str], others: list[str]) -> None:
    """Rewrite a proposal without its quotations from these pages, and with the evidence that is then left."""
    decoded = space.vault.read_to_edit(path)
    text = proposal_page.without_quotations(decoded.text, link_names)
    left = proposal_page.quotations(parse_page(path, text))
    speakers = [proposal_page.NONE, *(quotation.speaker for quotation in left)]
    properties = {
        "sessions": others,
        "seen": len(others),
        "evidence": max(speakers, key=lambda speaker: proposal_page.STRENGTH[speaker]),
        "sources": [quotation.link for quotation in left] or None,
    }
    text = frontmatter.set_properties(text, properties, decoded.newline)
    change.write_derived(path, decoded.encode(text))
