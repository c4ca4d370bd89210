"""Who said a quotation, and in which turn. Only prompts and replies count, never tool output or injected text."""

import bisect
import re
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass

from akw.base.errors import AkwError
from akw.base.text import shorten
from akw.capture import drafts, echoes
from akw.current_project import Scope, project_named
from akw.hosts.event import PROMPT, REPLY
from akw.index.filter import PageFilter
from akw.index.index import Index
from akw.journal import append, sessions
from akw.markdown import frontmatter, links
from akw.markdown.page import Page
from akw.review import proposal_page
from akw.review.proposal_page import AGENT, USER, Quotation
from akw.search import query
from akw.search.query_run import Search
from akw.search.search import of_project
from akw.vault import session_page, tiers
from akw.workspace import Workspace

MIN_CHARS = 6

_CONTEXT_CHARS = 160
_PAGES_READ = 20


@dataclass(frozen=True)
class Found:
    quotation: Quotation
    session_id: str


def is_usable(quote: str) -> bool:
    """One word is in any conversation."""
    return len(quote.strip()) >= MIN_CHARS and (len(quote.split()) > 1 or not quote.isalpha() or not quote.isascii())


def look_for(space: Workspace, index: Index, quote: str, project: Scope, session_id: str) -> Found | None:
    """The user's words beat an agent's; then that session's beat another's."""
    found = _in_journal(space, quote, project, session_id)
    if found is None or found.quotation.speaker != USER:
        on_pages = list(_in_pages(space, index, quote, project))
        found = next((each for each in on_pages if each.quotation.speaker == USER), found or next(iter(on_pages), None))
    return found


def check_again(space: Workspace, page: Page) -> Page:
    """An agent proposes before its reply is stored, so a quotation from that reply is found only later."""
    if not (quote := page.get(proposal_page.UNHEARD)):
        return page
    session_id = next(reversed(page.get_list("sessions")), "")
    if not (segment := append.latest_segment(space.reader, session_id)):
        return page
    try:
        with space.vault.change("Checked a quotation") as change:
            page, decoded = space.vault.read(page.path), space.vault.read_to_edit(page.path)
            found = _in_journal(space, quote, project_named(space, segment["project_id"] or ""), session_id)
            if not found and segment["ended_at"] is None:
                return page
            text = (
                proposal_page.with_evidence(page, found.quotation, decoded.text, decoded.newline)
                if found
                else decoded.text
            )
            text = frontmatter.set_properties(text, {proposal_page.UNHEARD: None}, decoded.newline)
            change.write_derived(page.path, decoded.encode(text))
        return space.vault.read(page.path)
    except (OSError, sqlite3.Error, AkwError):
        return page  # As in a sandbox. The next look at the inbox tries again.


def _in_journal(space: Workspace, quote: str, project: Scope, session_id: str) -> Found | None:
    db = space.journal
    words = sorted(re.findall(r"\b[A-Za-z0-9]+\b", quote), key=len, reverse=True)[:3]
    for speaker, kind in ((USER, PROMPT), (AGENT, REPLY)):
        for turn_id, segment_id, group_id, text in sessions.said(db, kind, words, project.id, session_id):
            if sentence := _sentence_with(quote, text):
                drafts.write(db, space.vault, [segment_id])
                path, number, day = sessions.place_of(db, turn_id)
                if path and space.vault.exists(path):  # A draft that was deleted no longer vouches for anything.
                    return Found(Quotation(speaker, sentence, _link(path, number, day)), group_id)
    return None


def _in_pages(space: Workspace, index: Index, quote: str, project: Scope) -> Iterator[Found]:
    """Sessions from another machine have a page and no turns in this journal."""
    if not index.totals.pages:
        return
    wanted = query.plain(quote)
    recorded = PageFilter(tiers=tiers.SESSION_TIERS, project=of_project(space, project))
    search = Search(index, wanted, recorded, loosely=False)
    for ranked in search.best(_PAGES_READ):
        page, entry = search.page(ranked), ranked.stored.entry
        for said in session_page.messages(page) if page and session_page.is_captured(page) else ():
            if said.speaker != session_page.SUMMARY and (sentence := _sentence_with(quote, said.text)):
                speaker = USER if said.speaker == session_page.USER else AGENT
                yield Found(Quotation(speaker, sentence, _link(entry.path, said.turn, entry.date)), entry.session_id)


def _sentence_with(quote: str, text: str) -> str:
    """The whole sentence is kept, so that "use Chrome" cannot be cut out of "never use Chrome" unseen."""
    text = " ".join(echoes.without_marked(text).replace(echoes.ECHO_MARK, "⋯ ⋯").split())
    is_in = query.phrase_matcher(quote)
    if not is_in(query.folded_for_phrases(text)):
        return ""
    sentences = re.split(r"(?<=[.?!。？！])\s+", text)

    def holds(first: int, last: int) -> bool:
        return is_in(query.folded_for_phrases(" ".join(sentences[first : last + 1])))

    last = bisect.bisect_left(range(len(sentences)), True, key=lambda at: holds(0, at))
    first = next((at for at in range(last, -1, -1) if holds(at, last)), 0)
    whole = " ".join(sentences[first : last + 1])
    start = max(whole.lower().find(quote.strip().lower()[:20]) - _CONTEXT_CHARS, 0)
    return ("… " if start else "") + shorten(whole[start:], len(quote) + 2 * _CONTEXT_CHARS)


def _link(path: str, turn: int, day: str) -> str:
    return links.to(path, session_page.block_id(turn), f"turn {turn} of {day}")
