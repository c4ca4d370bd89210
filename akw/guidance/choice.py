"""Choosing the curated pages that are a project's guidance."""

import time

from akw.current_project import Scope
from akw.guidance import merged_claims
from akw.guidance.merged_claims import MergedClaims
from akw.index import unindexed
from akw.index.entry import PROJECT_PAGES, Entry, entry_of
from akw.index.filter import PageFilter
from akw.journal import drafts, projects
from akw.markdown.page import load_pages
from akw.search import trust
from akw.vault import filenames, tiers
from akw.vault.scan import Scan
from akw.workspace import Workspace

FILTERS = (PageFilter(pinned=True), PageFilter(tiers=tiers.CURATED, names_a_project=True), trust.SUCCESSIONS)
# Words in the frontmatter of any curated page that `FILTERS` take.
_TELLING_KEYS = ("pinned", "project", "scope", "supersede")


class Membership:
    """Tells which pages belong to one project."""

    def __init__(self, space: Workspace, project: Scope) -> None:
        self._project = project
        self._inherited = drafts.inherited(space.reader)
        self._other_ids = {other.id for other in projects.every(space.reader)} - {project.id}

    def has_session(self, entry: Entry) -> bool:
        return self._project.holds(*self._names_on(entry))

    def has_guidance(self, entry: Entry) -> bool:
        """A page that names a project is for that project alone, even if it is pinned."""
        names = self._names_on(entry)
        return self._project.holds(*names) if names else entry.pinned

    def is_anothers(self, entry: Entry) -> bool:
        """Whether a page names projects, and this is not one of them."""
        names = self._names_on(entry)
        return bool(names) and not self._project.holds(*names)

    def _names_on(self, entry: Entry) -> list[str]:
        """The names and ids of the projects that a page is about."""
        if entry.project_id in self._other_ids and len(entry.projects) < 2:
            return [entry.project_id]  # Another's project may have this one's name.
        names = [*entry.projects, entry.project_id]
        if entry.path in self._inherited:
            project_name, project_id, _ = self._inherited[entry.path]
            names += [project_name, project_id]
        return [name for name in names if name]


def candidates(space: Workspace, scanned: Scan, deadline: float) -> unindexed.Catalog:
    """The entries to choose from. No session's page is parsed."""

    def is_worth_it(path: str, text: str) -> bool:
        return not path.startswith(tiers.SESSIONS) and is_worth_parsing(path, text)

    listed = unindexed.gather(space.locations, scanned, PageFilter(any_of=FILTERS), is_worth_it, deadline)
    listed.entries = [entry for entry in listed.entries if not filenames.is_conflict_copy(entry.path)]
    return listed


def choose(
    root: str, entries: list[Entry], membership: Membership, scanned: Scan
) -> tuple[list[Entry], dict[str, MergedClaims]]:
    """The project's curated pages that are still in force, the most important first, and the claims merged in them."""
    merged = {
        path: drafts
        for path, every in merged_claims.by_page(root, scanned.stamps).items()
        if (drafts := list(filter(membership.has_guidance, every)))
    }
    unlisted = merged.keys() - {entry.path for entry in entries}
    entries = entries + [entry_of(page, time.time()) for page in load_pages(root, unlisted)]
    superseded = trust.successors(root, entries, scanned.stamps)
    guidance = []
    claims = {}
    for entry in entries:
        if trust.level_of(entry) != trust.CURATED or entry.path in superseded or trust.is_expired(entry):
            continue
        if entry.path in scanned.excluded:
            continue
        is_ours = membership.has_guidance(entry)
        if entry.path in merged and (is_ours or not (entry.project or entry.project_id)):
            claims[entry.path] = MergedClaims([draft.title for draft in merged[entry.path]], alone=not is_ours)
        if is_ours or entry.path in claims:
            guidance.append(entry)
    guidance.sort(key=lambda entry: entry.path)  # This settles the ties in the next sort.
    guidance.sort(key=lambda entry: max(map(_importance, [entry, *merged.get(entry.path, [])])), reverse=True)
    return guidance, claims


def of_project(space: Workspace, project: Scope) -> list[Entry]:
    """All of a project's guidance, for a caller that keeps the index open."""
    from akw.search.refresh import index_of_disk  # A hook has no time to bring the index up to date.

    with index_of_disk(space) as index:
        listed = index.entries(PageFilter(any_of=FILTERS))
    entries = [entry for entry in listed if not filenames.is_conflict_copy(entry.path)]
    guidance, _ = choose(space.locations.vault, entries, Membership(space, project), space.stores.scan())
    return guidance


def _importance(entry: Entry) -> tuple[bool, bool, bool, str]:
    return entry.pinned, bool(entry.project), entry.said_by_user, entry.dated[:10]  # The same in every zone.


def is_worth_parsing(path: str, text: str) -> bool:
    """A quick test of whether a page that the index lacks could be in a briefing."""
    if path.startswith((tiers.SESSIONS, PROJECT_PAGES)):
        return True
    has_frontmatter = "---" in text[:20]
    if not has_frontmatter:
        return False
    head = text[: text.find("\n---", 8)].lower()
    return any(key in head for key in _TELLING_KEYS)
