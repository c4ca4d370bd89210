"""The inbox items for stale guidance: a curated page whose cited files have changed, until a person says it is true."""

import contextlib
import math
import os
import sqlite3
from collections.abc import Iterator

from akw.base import clock
from akw.base.errors import AkwError, Conflict, Invalid, Refused
from akw.current_project import root_of
from akw.index import unindexed
from akw.index.entry import Entry, entry_of
from akw.index.filter import Operator, PageFilter
from akw.journal import database, notes
from akw.markdown import frontmatter
from akw.markdown.page import Page, load_pages
from akw.pages import history
from akw.review import proposal_page
from akw.review.inbox_item import Detail, Item
from akw.search import refresh, trust
from akw.vault import citations, tiers
from akw.vault.exclusions import Exclusions
from akw.vault.scan import Scan
from akw.workspace import Workspace

STALE = "stale"

_CITING = PageFilter(operators=[Operator("property", "", citations.FILES)])
_TICKED = PageFilter(operators=[Operator("property", "", citations.STILL_TRUE)])


def items(space: Workspace, *, is_index_open: bool = False) -> Iterator[Item]:
    """The stale pages that some briefing gives. They follow the inbox but do not wait in it, since they are in use."""
    wanted = PageFilter(tiers=["knowledge"], any_of=(_CITING, trust.SUCCESSIONS))
    scanned = space.stores.scan_of(tiers.KNOWLEDGE)
    if is_index_open:
        with refresh.index_of_disk(space) as index:
            entries = index.entries(wanted)
    else:
        entries = _knowledge(space, scanned, wanted, (f"{citations.FILES}:", "supersede")).entries
    citing = [entry for entry in entries if entry.cites and _is_guidance(entry)]
    superseded = trust.successors(space.locations.vault, entries, scanned.stamps) if citing else {}
    excluded = Exclusions(space.locations.vault).among([entry.path for entry in citing])
    for entry in sorted(citing, key=lambda entry: entry.path):
        if entry.path not in superseded and entry.path not in excluded and trust.changed_files(space, entry):
            yield Item(entry.path, STALE, entry.title, project=entry.project or None, date=entry.date)


def describe(space: Workspace, shown: Detail) -> None:
    """Fill in the page's claim, the files that changed, and the difference that "still true" makes."""
    page = space.vault.read(shown.item.path)
    changed = trust.changed_files(space, entry_of(page, modified=0))
    shown.text = proposal_page.claim_of(page)
    shown.more = page.prose.strip("\n")
    shown.changed_files = changed
    shown.warnings.append(
        f"Changed since this was approved: {', '.join(changed)}. "
        "Say that it is still true, after an edit if it needs one. Rejecting it marks it deprecated."
    )
    shown.diff = history.unified(page.path, page.text, frontmatter.set_properties(page.text, _confirmed(space, page)))


def files_mark(space: Workspace, path: str) -> str:
    """A mark of a page's cited files as they are now."""
    page = space.vault.read(path)
    return "\n".join(citations.hash_lines(_root_of(space, page), page.get_list(citations.FILES)))


def accept(space: Workspace, item: Item) -> str:
    return confirm(space, item.path)


def reject(space: Workspace, item: Item, reason: str) -> str:
    """Take the page out of briefings and recall. Search still finds it."""
    space.actor.require_curator("retire a page")
    reason = " ".join(space.vault.vetted(reason, where="the reason").split())
    with space.vault.change(f"Deprecated {item.path}") as change:
        change.set_properties(item.path, {"status": "deprecated", "reason": reason or None})
    return f"Deprecated {item.path}"


def confirm(space: Workspace, path: str) -> str:
    """Note that a page holds for its cited files as they are now. Returns what was done, as a sentence."""
    if space.actor.is_agent:
        raise Refused(
            "Only a person may say that a page is still true, and this command was run by an agent.",
            hint="Ask the person to run it, or propose a correction with --supersedes.",
        )
    with space.vault.change(f"Still true: {path}") as change:
        page = space.vault.read(path)
        if not tiers.is_curated(page.path) or not page.get_list(citations.FILES):
            raise Invalid(f"{page.path} is no curated page that cites a file.", hint="`akw review` lists stale pages.")
        change.set_properties(page.path, _confirmed(space, page))
    return f"Still true: {page.path}"


def ticked(space: Workspace, deadline: float) -> list[str]:
    """The curated pages on which someone has set `still_true`. Each session starts with this, so it is kept quick."""
    scanned = space.stores.scan_of(tiers.KNOWLEDGE)
    mark = str(sum(scanned.stamps.values()))
    if not scanned.stamps or notes.get(space.reader, notes.NOTHING_TICKED) == mark:
        return []
    listed = _knowledge(space, scanned, _TICKED, (citations.STILL_TRUE,), deadline)
    curated = [entry.path for entry in listed.entries if trust.level_of(entry) == trust.CURATED]
    pages = [page for page in load_pages(space.locations.vault, curated) if page.is_true(citations.STILL_TRUE)]
    if not pages and not listed.unread:
        with contextlib.suppress(sqlite3.Error, OSError, AkwError), database.impatient(space.journal, 0) as db:
            notes.put(db, notes.NOTHING_TICKED, mark)
    return [page.path for page in pages if _has_its_files_here(space, page)]


def check_tick_is_current(space: Workspace, path: str) -> None:
    """Raise if a cited file was written after the page, since the person cannot have seen that change."""
    page = space.vault.read(path)
    ticked_at = os.path.getmtime(os.path.join(space.vault.root, path))
    for name in trust.changed_files(space, entry_of(page, modified=0)):
        file = os.path.join(_root_of(space, page), name)
        if os.path.exists(file) and os.path.getmtime(file) > ticked_at:
            raise Conflict(f"{name} changed again after the page was ticked.", hint="Look at it, and tick it again.")


def _is_guidance(entry: Entry) -> bool:
    is_briefed = entry.pinned or bool(entry.project or entry.project_id)
    is_curated = entry.tier == "knowledge" and trust.level_of(entry) == trust.CURATED
    return is_briefed and is_curated and not trust.is_expired(entry)


def _knowledge(
    space: Workspace, scanned: Scan, wanted: PageFilter, words: tuple[str, ...], deadline: float = math.inf
) -> unindexed.Catalog:
    """The wanted pages of a scan. One that is not indexed is wanted if it has any of `words`."""

    def has_a_word(_: str, text: str) -> bool:
        block = frontmatter.locate(text)
        return block is not None and any(word in text[: block.end].lower() for word in words)

    return unindexed.gather(space.locations, scanned, wanted, has_a_word, deadline)


def _confirmed(space: Workspace, page: Page) -> dict[str, object]:
    """The properties that cite the files as they are now. A file that is gone is cited no more."""
    if not _has_its_files_here(space, page):
        raise Invalid(f"The files that {page.path} cites are not on this machine.", hint="Run this in its project.")
    root = _root_of(space, page)
    cited = [name for name in page.get_list(citations.FILES) if os.path.exists(os.path.join(root, name))]
    return {
        citations.FILES: cited or None,
        citations.HASHES: citations.hash_lines(root, cited) or None,
        citations.STILL_TRUE: None,
        "confirmed_at": clock.today(),
    }


def _has_its_files_here(space: Workspace, page: Page) -> bool:
    return os.path.isdir(_root_of(space, page))


def _root_of(space: Workspace, page: Page) -> str:
    entry = entry_of(page, modified=0)
    return root_of(space, entry.project_id or entry.project or entry.origin)
