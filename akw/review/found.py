"""Queueing the proposals that akw finds itself: a project's best few, kept up to date, and none of them twice.

A finder, such as `pitfalls.py`, makes `Finding`s and hands them to `Queue.offer`.
"""

import os
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from akw.base import files
from akw.base.errors import AkwError
from akw.capture import ignore
from akw.current_project import Scope
from akw.journal import projects
from akw.markdown import escape, frontmatter
from akw.markdown.page import SUMMARY_CHARS, Page, Unreadable, load_texts, parse_page
from akw.review import proposal_page
from akw.vault import filenames, found_page, tiers
from akw.vault.scan import Scan
from akw.workspace import Workspace

WAITING = 3
"""How many findings of one sort wait in a project at a time, unless its queue has more room."""
NOT_NOW = (sqlite3.Error, OSError, AkwError, files.SavedMeanwhile)
"""What is raised when a store is busy or read-only."""

_TITLE_CHARS = 120
_MAX_SESSIONS = 20


@dataclass(frozen=True)
class Finding:
    """Something worth proposing. Its texts are redacted already."""

    keys: list[str]
    """Any one of these tells that a later finding is the same. Only their hashes are stored."""
    name: str
    """The words for the page's file name."""
    kind: str
    evidence: str
    title: str
    summary: str
    body: str
    """Markdown, escaped, to go below the title. It has no links: those go in `sources`."""
    date: str
    sessions: list[str]
    """All that support it. Those that it quotes come first, so that forgetting one of them reaches the page."""
    sources: list[str]
    properties: dict[str, object] = field(default_factory=dict)


@dataclass
class Update:
    """What came of bringing queues up to date."""

    grown: int = 0
    """By how many pages the inbox grew."""
    is_complete: bool = False
    """Whether no project was left for later."""


class Queue:
    """The findings of one sort, such as `error`, that are in the vault.

    `keys_on` reads a finding's keys from its page's words, for when the way of making keys has changed since.
    """

    def __init__(
        self,
        space: Workspace,
        scanned: Scan,
        sort: str,
        keys_on: Callable[[Page], list[str]] = lambda _: [],
        room: int = WAITING,
    ) -> None:
        self._space = space
        self._paths = scanned.stamps
        self._sort = sort
        self._keys_on = keys_on
        self._room = room
        self.is_outdated = False
        """Whether an offer was dropped because the inbox had changed."""
        self.written: set[str] = set()
        """The paths of the pages that it wrote or removed."""

    def offer(self, project: Scope, findings: Iterable[Finding]) -> int:
        """Make a project's queue the first few of these that nobody has decided on. Returns by how much it grew.

        `findings` is read no further than is needed. A waiting page that a person has edited is left as it is, and any
        other that is no longer among the first few goes. Raises if the vault is busy or read-only.
        """
        waiting = self._of(project, self._waiting)
        settled = [page for page in waiting if _is_a_persons(page)]
        unmatched = [page for page in waiting if page not in settled]
        room = self._room - len(settled)
        wanted: list[tuple[Finding, Page | None]] = []
        for finding in findings if room > 0 else ():
            if self._page_of(finding, self._of(project, self._rejected_or_merged)):
                continue
            page = self._page_of(finding, unmatched)
            if page:
                unmatched.remove(page)
            elif self._page_of(finding, waiting) or self._page_of(finding, self._of(project, self._accepted_or_moved)):
                continue
            wanted.append((finding, page))
            if len(wanted) == room:
                break
        writes = [(page, self._laid_out(project, finding, page)) for finding, page in wanted]
        writes = [(old, new) for old, new in writes if old is None or not _say_the_same(old, new)]
        return self._write(writes, unmatched) if writes or unmatched else 0

    def projects_waiting(self) -> set[str]:
        """The id or name of each project that has a page waiting."""
        return {page.get("project_id", "project") for page in self._waiting} - {""}

    @cached_property
    def _waiting(self) -> list[Page]:
        return list(self._parsed(self._waiting_texts.items()))

    @cached_property
    def _waiting_texts(self) -> dict[str, str]:
        return dict(self._texts(proposal_page.waiting(self._space.locations.vault)))

    @cached_property
    def _rejected_or_merged(self) -> list[Page]:
        return list(self._read(path for path in self._paths if path.startswith((tiers.REJECTIONS, tiers.MERGED))))

    @cached_property
    def _accepted_or_moved(self) -> list[Page]:
        """This reads much of the vault, so it is asked last."""
        passed_over = (f"{tiers.PROPOSALS}/", f"{tiers.WORK}/", f"{tiers.SKILLS}/", tiers.REJECTIONS, tiers.MERGED)
        paths = (path for path in self._paths if not path.startswith(passed_over) and not tiers.is_session(path))
        return list(self._read(paths))

    def _read(self, paths: Iterable[str]) -> Iterator[Page]:
        return self._parsed(self._texts(paths))

    def _texts(self, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
        """The path and text of each page that looks like a finding of this sort."""
        sign = re.compile(rf"{found_page.SOURCE}\W+{self._sort}")
        return ((path, text) for path, text in load_texts(self._space.locations.vault, paths) if sign.search(text))

    def _parsed(self, texts: Iterable[tuple[str, str]]) -> Iterator[Page]:
        for path, text in texts:
            try:
                page = parse_page(path, text)
            except Unreadable:
                continue
            if page.get(found_page.SOURCE) == self._sort:
                yield page

    def _of(self, project: Scope, pages: list[Page]) -> list[Page]:
        """The pages that hold in a project. A person may have made one global."""

        def holds(page: Page) -> bool:
            named = page.get("project_id", "project") if project.id else page.get("project")
            return not named or project.holds(named)

        return list(filter(holds, pages))

    def _page_of(self, finding: Finding, pages: list[Page]) -> Page | None:
        ids = set(found_page.ids_for(finding.keys))
        for page in pages:
            if not ids.isdisjoint([*page.get_list(found_page.IDS), *found_page.ids_for(self._keys_on(page))]):
                return page
        return None

    def _laid_out(self, project: Scope, finding: Finding, page: Page | None) -> Page:
        """A finding's page, in the place of any that it has."""
        name = filenames.slug(finding.name) or self._sort
        path = page.path if page else f"{tiers.PROPOSALS}/{name}-{os.urandom(2).hex()}.md"
        properties = {
            "summary": escape.plain(finding.summary, SUMMARY_CHARS),
            "kind": finding.kind,
            "status": proposal_page.PENDING,
            "project": project.name,
            "project_id": project.id or None,
            "date": finding.date,
            "evidence": finding.evidence,
            "seen": len(finding.sessions),
            "proposed_by": "akw",
            "sessions": finding.sessions[:_MAX_SESSIONS],
            "sources": finding.sources or None,
            **finding.properties,
            found_page.SOURCE: self._sort,
            found_page.IDS: found_page.ids_for(finding.keys),
        }
        title = escape.line(escape.plain(finding.title, _TITLE_CHARS))
        return found_page.new(path, properties, f"# {title}\n\n{finding.body}\n")

    def _write(self, writes: list[tuple[Page | None, Page]], gone: list[Page]) -> int:
        """Write nothing if the inbox has changed since it was read. The next look starts again."""
        vault = self._space.vault
        with vault.change("Found a proposal", by_rule=True) as change:
            if dict(self._texts(proposal_page.waiting(vault.root))) != self._waiting_texts:
                self.is_outdated = True
                return 0
            for old, new in writes:
                change.write_derived(new.path, new.text.encode(), replacing=vault.read_bytes(new.path) if old else None)
            for page in gone:
                change.erase(page.path)
        new_pages = [new for _, new in writes]
        paths = {page.path for page in new_pages + gone}
        self.written |= paths
        kept = [page for page in self._waiting if page.path not in paths]
        self._waiting_texts |= {page.path: page.text for page in new_pages}
        for page in gone:
            del self._waiting_texts[page.path]
        self._waiting = sorted(kept + new_pages, key=lambda page: page.path)
        return sum(old is None for old, _ in writes) - len(gone)


def is_ignored(space: Workspace, scope: Scope) -> bool:
    project = projects.named(space.reader, scope.id) if space.settings.ignore else None
    return project is not None and ignore.covers_project(space.settings.ignore, space.reader, project)


def count_sessions(space: Workspace, page: Page, sessions: list[str]) -> None:
    """Raise the `seen` of a page that covers a finding. Its words stay as they are, and it gains no quotation."""
    changes: dict[str, object] = {"seen": len(sessions)}
    if not tiers.is_curated(page.path):
        changes["sessions"] = sessions  # So that a proposal from one of them is not counted again.
    with space.vault.change("Found a claim again", by_rule=True) as change:
        before = space.vault.read_bytes(page.path)
        decoded = space.vault.read_to_edit(page.path)
        text = frontmatter.set_properties(decoded.text, changes, decoded.newline)
        change.write_derived(page.path, decoded.encode(text), replacing=before)


def _is_a_persons(page: Page) -> bool:
    return page.get("status") != proposal_page.PENDING or not found_page.is_untouched(page)


def _say_the_same(old: Page, new: Page) -> bool:
    """Whether two pages do so, however their properties are laid out."""
    return all(new.get_list(key) == old.get_list(key) for key in (found_page.SEAL, "sources"))
