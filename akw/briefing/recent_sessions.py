"""Choosing the sessions of a project that a briefing tells of."""

from collections.abc import Callable
from dataclasses import dataclass

from akw.briefing.session_record import SessionPage, SessionRecord
from akw.capture.excerpts import could_be_a_topic
from akw.index import stopwords
from akw.index.entry import Entry
from akw.markdown.page import Page, Unreadable

_MAX_SESSIONS_READ = 100  # In looking for those that have a reply.
_MAX_LATER_PAGES = 8  # Of one session, after its first.


@dataclass(frozen=True)
class Latest:
    records: list[SessionRecord]
    passed_over: int
    """How many drafts the other sessions have."""


def latest(entries: list[Entry], read: Callable[[str], Page], limit: int) -> Latest:
    """Records of at most `limit` sessions: a person's, then those with no reply, then scripted ones, each newest first.

    Small talk is shown only if there is nothing else.
    """
    by_session: dict[str, list[Entry]] = {}
    for entry in sorted(entries, key=lambda entry: (entry.time, entry.path), reverse=True):
        by_session.setdefault(entry.session_id or entry.path, []).append(entry)
    sessions = list(by_session.values())
    worthwhile = [segments for segments in sessions if not all(map(_is_small_talk, segments))] or sessions
    worthwhile.sort(key=_is_scripted)

    answered: list[SessionRecord] = []
    unanswered: list[SessionRecord] = []
    scripted: list[SessionRecord] = []
    for segments in worthwhile[:_MAX_SESSIONS_READ]:
        if len(answered) + len(scripted) == limit:
            break
        pages = _pages(segments, read)
        if not pages:
            continue
        record = pages[0].record(later=pages[1:])
        if _is_scripted(segments):
            scripted.append(record)
        elif any(page.has_reply for page in pages):
            answered.append(record)
        else:
            unanswered.append(record)
    records = (answered + unanswered + scripted)[:limit]
    paths = {record.path for record in records}
    untold = [segments for segments in sessions if paths.isdisjoint(entry.path for entry in segments)]
    return Latest(records, passed_over=sum(map(len, untold)))


def _is_small_talk(entry: Entry) -> bool:
    return not could_be_a_topic(entry.title) and stopwords.is_small_talk(entry.title, entry.summary)


def _is_scripted(segments: list[Entry]) -> bool:
    return all(entry.scripted for entry in segments)


def _pages(newest_first: list[Entry], read: Callable[[str], Page]) -> list[SessionPage]:
    """A session's first page and its last few, oldest first. Small talk is left out if there is more."""
    first, *later = [entry for entry in newest_first[::-1] if not _is_small_talk(entry)] or newest_first[::-1]
    pages = []
    for entry in [first, *later[-_MAX_LATER_PAGES:]]:
        try:
            pages.append(SessionPage(entry, read(entry.path)))
        except (FileNotFoundError, Unreadable):
            continue
    return pages
