"""Finding who said a quotation, and in which turn.

Only what the user and the agent said counts, never another agent's words, tool output or injected text.
A prompt that an agent handed in counts as the agent's words.
"""

import bisect
import re
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass

from akw.base.errors import AkwError
from akw.base.text import shorten
from akw.capture import drafts, echoes
from akw.current_project import Scope, project_named
from akw.hosts import speakers
from akw.hosts.event import BY_USER, PLANS, PROMPT, REPLY
from akw.index.filter import PageFilter
from akw.index.index import Index
from akw.journal import append, sessions
from akw.journal.database import Database
from akw.markdown import frontmatter, links
from akw.markdown.page import Page
from akw.review import proposal_page
from akw.review.proposal_page import AGENT, USER, Quotation
from akw.search import query
from akw.search.query_run import Search
from akw.search.search import of_project
from akw.vault import approval, session_page, tiers
from akw.workspace import Workspace

MIN_CHARS = 6

_CONTEXT_CHARS = 160  # Kept on each side of a quotation, when its sentence is long.
_OPENING_CHARS = 20  # Enough of a quotation to find where it starts.
_WORDS_LOOKED_UP = 3
_PAGES_READ = 20


@dataclass(frozen=True)
class Found:
    quotation: Quotation
    session_id: str


def is_usable(quote: str) -> bool:
    """Whether a quotation is particular enough to check. A single English word is in any conversation."""
    is_one_plain_word = quote.isalpha() and quote.isascii()
    return len(quote.strip()) >= MIN_CHARS and not is_one_plain_word


def look_for(space: Workspace, index: Index, quote: str, project: Scope, session_id: str) -> Found | None:
    """Find where a quotation was said in a project.

    The user's words beat an agent's. After that, the given session's beat another's.
    """
    best = _in_journal(space, quote, project, session_id)
    if best and best.quotation.speaker == USER:
        return best
    for found in _in_pages(space, index, quote, project):
        if found.quotation.speaker == USER:
            return found
        best = best or found
    return best


def check_again(space: Workspace, page: Page) -> Page:
    """Look once more for a proposal's quotation that was not found, and return the page as it is then.

    An agent proposes before its reply is stored, so a quotation from that reply is found only later.
    """
    quote = page.get(proposal_page.UNHEARD)
    if not quote or approval.decision_of(page):  # History must still know who wrote a decided page's bytes.
        return page
    session_ids = page.get_list("sessions")
    session_id = session_ids[-1] if session_ids else ""
    segment = append.latest_segment(space.reader, session_id)
    if not segment:
        return page
    try:
        with space.vault.change("Checked a quotation") as change:
            page = space.vault.read(page.path)
            decoded = space.vault.read_to_edit(page.path)
            project = project_named(space, segment["project_id"] or "")
            found = _in_journal(space, quote, project, session_id)
            if not found and segment["ended_at"] is None:
                return page  # It may yet be said.
            text = decoded.text
            if found:
                speaker = proposal_page.stronger(proposal_page.evidence_of(page), found.quotation.speaker)
                change.vouch({"evidence": speaker}, found.quotation.block)
                text = proposal_page.with_evidence(page, found.quotation, text, decoded.newline)
            text = frontmatter.set_properties(text, {proposal_page.UNHEARD: None}, decoded.newline)
            change.write_derived(page.path, decoded.encode(text))
        return space.vault.read(page.path)
    except (OSError, sqlite3.Error, AkwError):
        return page  # Nothing can be written, as in a sandbox. The next look at the inbox tries again.


def _in_journal(space: Workspace, quote: str, project: Scope, session_id: str) -> Found | None:
    db = space.journal
    words = re.findall(r"\b[A-Za-z0-9]+\b", quote)
    longest_words = sorted(words, key=len, reverse=True)[:_WORDS_LOOKED_UP]
    for speaker, kinds in ((USER, BY_USER), (AGENT, (REPLY, *PLANS, PROMPT))):
        for turn_id, segment_id, group_id, text in sessions.entries_with_words(
            db, kinds, longest_words, project.id, session_id
        ):
            sentence = _sentence_with(quote, text)
            if not sentence:
                continue
            if speaker == USER and not _is_from_user(db, turn_id, text, quote):
                continue
            drafts.write(db, space.vault, [segment_id])
            path, turn, day = sessions.place_of(db, turn_id)
            if path and space.vault.exists(path):  # A draft that was deleted no longer vouches for anything.
                return Found(Quotation(speaker, sentence, _link(path, turn, day)), group_id)
    return None


def _is_from_user(db: Database, turn_id: int, prompt: str, quote: str) -> bool:
    if not in_own_words(quote, prompt):
        return False
    return any(entry.is_from_user and entry.text == prompt for entry in sessions.entries_of(db, turn_id))


def in_own_words(quote: str, prompt: str) -> str:
    """The sentences of a prompt in which the person said a quotation, or "".

    Release 0.3.0 stored apps' preambles and other agents' messages as prompts, and not all can be read again.
    """
    return _sentence_with(quote, speakers.own_words(prompt))


def _in_pages(space: Workspace, index: Index, quote: str, project: Scope) -> Iterator[Found]:
    """Search the session pages too, since a session from another machine has no turns in this journal."""
    if not index.totals.pages:
        return
    recorded = PageFilter(tiers=tiers.SESSION_TIERS, project=of_project(space, project))
    search = Search(index, query.plain(quote), recorded, loosely=False)
    for ranked in search.best(_PAGES_READ):
        page = search.page(ranked)
        if page is None or not session_page.is_captured(page):
            continue
        entry = ranked.stored.entry
        for said in session_page.messages(page):
            if said.author not in (session_page.USER, session_page.AGENT):
                continue
            if sentence := _sentence_with(quote, said.text):
                is_the_users = said.author == session_page.USER and in_own_words(quote, said.text)
                speaker = USER if is_the_users else AGENT
                link = _link(entry.path, said.turn, entry.date)
                yield Found(Quotation(speaker, sentence, link), entry.session_id)


def _sentence_with(quote: str, text: str) -> str:
    """The sentences of `text` that hold the quotation, or "".

    They are kept whole, so that "use Chrome" cannot be cut out of "never use Chrome" unseen.
    """
    text = " ".join(echoes.without_marked(text).replace(echoes.ECHO_MARK, "⋯ ⋯").split())
    has_quote = query.phrase_matcher(quote)
    if not has_quote(query.folded_for_phrases(text)):
        return ""
    sentences = re.split(r"(?<=[.?!。？！])\s+", text)

    def span_has_quote(first: int, last: int) -> bool:
        return has_quote(query.folded_for_phrases(" ".join(sentences[first : last + 1])))

    # Find the earliest sentence in which the quotation ends, then walk back to the one in which it starts.
    last = bisect.bisect_left(range(len(sentences)), True, key=lambda end: span_has_quote(0, end))
    first = last
    while first > 0 and not span_has_quote(first, last):
        first -= 1
    return _around(quote, " ".join(sentences[first : last + 1]))


def _around(quote: str, text: str) -> str:
    """Cut a long text down to the quotation and some words on each side."""
    opening = quote.strip().lower()[:_OPENING_CHARS]
    start = max(text.lower().find(opening) - _CONTEXT_CHARS, 0)
    kept = shorten(text[start:], len(quote) + 2 * _CONTEXT_CHARS)
    return f"… {kept}" if start else kept


def _link(path: str, turn: int, day: str) -> str:
    return links.to(path, session_page.block_id(turn), f"turn {turn} of {day}")
