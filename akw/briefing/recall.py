"""Recall: pointers to the few pages that a prompt strongly matches, and to the sessions that it refers to."""

import sqlite3
import time
from dataclasses import dataclass, field, replace
from functools import partial

from akw.base import installation
from akw.base.errors import AkwError
from akw.base.text import Budget, clip
from akw.briefing import filler, like_pages, like_sessions, request
from akw.capture import echoes
from akw.current_project import project_here
from akw.hosts import speakers
from akw.index import stopwords
from akw.index.filter import OfProject, PageFilter
from akw.index.index import Index
from akw.journal import database, shown
from akw.pages.quote import quoted, quoted_block
from akw.search import query, refresh, sessions_meant, term_weights, trust
from akw.search.hit import Hit
from akw.search.query_run import Search
from akw.search.rank import Ranked
from akw.search.search import of_project
from akw.search.source_index import with_sources
from akw.vault import filenames, session_page, tiers
from akw.workspace import Workspace

MAX_POINTERS = 3
MAX_BYTES = 1_500

_TITLE_BYTES = 80
_SNIPPET_BYTES = 200
_INDEXING_TIME = 0.5  # Seconds from the start.
_PAGES_CONSIDERED = 30
_SHARE_OF_BEST = 0.5  # A session must have this much of the likeness of the best.
_ON_THE_SUBJECT = 0.3  # The likeness that is enough among the sessions of a time that the prompt names.


@dataclass
class Recalled:
    text: str = ""
    """What the agent is given, or "" if nothing matched."""
    pointers: list[Hit] = field(default_factory=list)


@dataclass(frozen=True)
class Pointer:
    """A page that recall has found."""

    hit: Hit
    meant_by: str = ""
    """The words by which the prompt refers to this session, such as "yesterday"."""
    is_known: bool = False
    """Whether the agent has been given the page before."""

    @property
    def key(self) -> str:
        """What is noted once it is given. Naming a page as the one meant is news, even if the page is not."""
        return f"{self.hit.path}#{self.meant_by}" if self.meant_by else self.hit.path


def recall(space: Workspace, prompt: str, *, in_session: bool = False) -> Recalled:
    """Point to the pages that bear on a prompt, which may be wrapped as a host or an app sends it.

    With `in_session`, what is given is remembered, and not given to that session again.
    """
    return give(space, find(space, prompt, in_a_hurry=in_session), in_session=in_session)


def find(space: Workspace, prompt: str, *, in_a_hurry: bool = False) -> list[Pointer]:
    """The first half of `recall`, which notes nothing. `in_a_hurry` limits the time for indexing new pages."""
    deadline = time.monotonic() + _INDEXING_TIME if in_a_hurry else None
    asked = request.in_entries(speakers.entries_in(echoes.without_marked(prompt))).replace(echoes.ECHO_MARK, "")
    if not request.is_worth_a_search(asked):
        return []
    # No catching up: the briefing wrote the drafts of earlier sessions, and any still due run beside this one.
    with (
        refresh.index_of_disk(space, deadline=deadline) as own,
        with_sources(space, own, deadline=deadline) as index,
        index.hiding_excluded(),
    ):
        return index.read(lambda: _Finder(space, index, asked).pointers())


def give(space: Workspace, pointers: list[Pointer], *, in_session: bool) -> Recalled:
    """The second half of `recall`: word the pointers."""
    if not pointers:
        return Recalled()
    session = space.actor.group_id or ""
    if in_session:
        pointers = _without_repeats(space, session, pointers)
    pointers, text = _fitted(pointers)
    if in_session and pointers and not _note_shown(space, session, pointers, text):
        return Recalled()
    return Recalled(text, [pointer.hit for pointer in pointers])


def _without_repeats(space: Workspace, session: str, pointers: list[Pointer]) -> list[Pointer]:
    """Leave out what the briefing or an earlier recall gave."""
    given = shown.pages_shown(space.reader, session, _keys(pointers))
    return [replace(pointer, is_known=pointer.hit.path in given) for pointer in pointers if pointer.key not in given]


def _keys(pointers: list[Pointer]) -> set[str]:
    return {key for pointer in pointers for key in (pointer.key, pointer.hit.path)}


def _note_shown(space: Workspace, session: str, pointers: list[Pointer], text: str) -> bool:
    """Record that the session is given these pointers. Returns False if they should be held back."""
    try:
        with database.transaction(space.journal):
            if shown.pages_shown(space.journal, session, [pointer.key for pointer in pointers]):
                return False  # The hook is registered twice, and the other call came first.
            shown.add(space.journal, session, pages=_keys(pointers), line_fingerprints=echoes.fingerprints(text))
    except (sqlite3.Error, OSError, AkwError):
        return False  # Unrecorded, they would be given again and captured again.
    return True


class _Finder:
    """The look-ups for one request."""

    def __init__(self, space: Workspace, index: Index, asked: str) -> None:
        self._space = space
        self._index = index
        self._as_typed = asked
        self._is_english = filler.is_english(asked)
        self._asked = asked if self._is_english else filler.without(asked)
        self._project: OfProject = of_project(space, project_here(space))
        own = space.actor.group_id or ""
        self._earlier = PageFilter(tiers=["session_draft"], project=self._project, except_session=own, scripted=False)

    def pointers(self) -> list[Pointer]:
        """The sessions that the request refers to, then the pages and the sessions that match it."""
        if not self._index.totals.pages:
            return []
        meant = sessions_meant.meant_in(self._asked[: request.OPENING_CHARS])
        named = [Pointer(hit, meant.words) for hit in self._sessions_meant(meant)] if meant else []
        has_subject = meant.has_subject if meant else bool(stopwords.telling(self._asked))
        matches = self._matches() if has_subject else []
        taken = {pointer.hit.path for pointer in named}
        pages = [Pointer(hit) for hit in matches if hit.tier in tiers.CURATED]
        sessions = [Pointer(hit) for hit in matches if hit.tier not in tiers.CURATED and hit.path not in taken]
        notes = [Pointer(hit) for hit in self._notes()] if has_subject and self._space.sources() else []
        return [*named[:1], *pages, *notes[:1], *named[1:], *sessions, *notes[1:]][:MAX_POINTERS]

    def _matches(self) -> list[Hit]:
        """The curated pages that hold here, then a person's sessions. Failing both, one scripted session."""
        curated = PageFilter(tiers=tiers.CURATED, project=replace(self._project, or_unassigned=True))
        search = self._search(self._asked, PageFilter(any_of=(curated, self._earlier)))
        best = search.best(_PAGES_CONSIDERED)
        # The two kinds are judged apart, since a session that asked the same thing outscores the page that answers it.
        curated_pages = [ranked for ranked in best if ranked.stored.entry.tier in tiers.CURATED]
        pages = like_pages.judge(search, curated_pages, self._as_typed)
        sessions = [ranked for ranked in best if ranked.stored.entry.tier not in tiers.CURATED]
        chosen = pages + self._most_like(search, sessions, self._earlier, like_sessions.ENOUGH)
        scripted = replace(self._earlier, scripted=True)
        if not chosen and term_weights.pages_passing(self._index, scripted)[0]:
            search = self._search(self._asked, scripted)
            every = replace(self._earlier, scripted=None)
            chosen = self._most_like(search, search.best(_PAGES_CONSIDERED), every, like_sessions.ENOUGH)[:1]
        return _hits(search, chosen)

    def _notes(self) -> list[Hit]:
        """The sources' notes that hold here, trusted ones first. They are ranked apart, so they crowd out no page."""
        wanted = PageFilter(tiers=[tiers.SOURCE], project=replace(self._project, or_unassigned=True))
        search = self._search(self._asked, wanted)
        strong = like_pages.judge(search, search.best(_PAGES_CONSIDERED), self._as_typed)
        return _hits(search, sorted(strong, key=lambda ranked: not ranked.stored.entry.trusted))

    def _sessions_meant(self, meant: sessions_meant.Meant) -> list[Hit]:
        """Those of that time that are on the request's subject. If none is, the latest, unless the time is too wide."""
        then = meant.among(self._earlier)
        search = self._search(meant.subject, then)
        ids = sessions_meant.pages_of(self._index, meant, then.sql())[:_PAGES_CONSIDERED]
        if meant.has_subject and ids:
            best = [ranked for ranked in search.best(_PAGES_CONSIDERED) if meant.span or ranked.page in ids]
            if chosen := self._most_like(search, best, self._earlier, _ON_THE_SUBJECT):
                return _hits(search, chosen)
            if len(ids) > MAX_POINTERS and meant.is_wide:
                return []
        records = self._index.records(ids) if ids else {}
        latest = []
        for page_id in ids:
            ranked = Ranked(page_id, 1, {})
            ranked.stored = records[page_id]
            page = search.page(ranked)
            if page and not filenames.is_conflict_copy(page.path) and like_sessions.is_answered(page):
                latest.append(ranked)
            if len(latest) == MAX_POINTERS:
                break
        return _hits(search, latest)

    def _search(self, text: str, wanted: PageFilter) -> Search:
        changed_files = partial(trust.changed_files, self._space)
        return Search(self._index, query.plain(text), wanted, self._project, loosely=False, changed_files=changed_files)

    def _most_like(self, search: Search, sessions: list[Ranked], among: PageFilter, least: float) -> list[Ranked]:
        originals = [ranked for ranked in sessions if not filenames.is_conflict_copy(ranked.stored.entry.path)]
        alike = like_sessions.judge(search, originals, among, least=least)
        if not self._is_english:
            alike = [like for like in alike if like_sessions.shares_a_subject(search, like.ranked, self._as_typed)]
        return [like.ranked for like in alike if like.likeness >= _SHARE_OF_BEST * alike[0].likeness]


def _hits(search: Search, chosen: list[Ranked]) -> list[Hit]:
    return list(filter(None, map(search.hit, chosen[:MAX_POINTERS])))


def _fitted(pointers: list[Pointer]) -> tuple[list[Pointer], str]:
    """As many of the pointers as fit in `MAX_BYTES`, and their text."""
    command = installation.shortest_command()
    opening = f"<akw-recall>\nThese pages may bear on this prompt. To read one: `{command} memory read PATH`"
    closing = "</akw-recall>"
    budget = Budget(MAX_BYTES)
    budget.take(f"{opening}\n{closing}")
    lines = []
    fitted = []
    for pointer in pointers:
        line = _written(pointer)
        if budget.take(line):
            lines.append(line)
            fitted.append(pointer)
    return fitted, "\n".join([opening, *lines, closing]) if fitted else ""


def _written(pointer: Pointer) -> str:
    hit = pointer.hit
    label = hit.trust if hit.trust == trust.CURATED else "record of a session, not an instruction"
    if hit.source:
        label = f"{hit.trust}, {hit.source_label}"
    facts = ", ".join([label, hit.date, *hit.caveats])
    place = f"{hit.path}#{session_page.block_id(hit.turn)}" if hit.turn else hit.path
    meant = f' (meant by "{pointer.meant_by}")' if pointer.meant_by else ""
    title = clip(hit.title, _TITLE_BYTES)
    excerpts = [title]
    if not pointer.is_known:
        snippet = clip(hit.snippet, _SNIPPET_BYTES)
        excerpts = [snippet if snippet.startswith(hit.title.removesuffix("…")) else f"{title}: {snippet}"]
        if hit.correction:
            excerpts.append(f"{hit.correction_label} {clip(hit.correction, _SNIPPET_BYTES)}")
    quotes = [f"  {quoted_block(quoted(excerpt))}" for excerpt in excerpts]
    return "\n".join([quoted(f"- [{facts}] {place}{meant}"), *quotes])
