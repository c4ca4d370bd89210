"""A project's latest sessions, in a line or two each."""

from collections.abc import Callable
from dataclasses import dataclass

from akw.capture.wording import could_be_a_topic, gist
from akw.index import stopwords
from akw.index.entry import Entry
from akw.markdown.page import Page, Unreadable
from akw.vault import session_page

_ASKED_CHARS = 160
_ANSWERED_CHARS = 160
_LAST_ASKED_CHARS = 90
_ENDED_CHARS = 240
_OPENING_PROMPTS = 5  # A session's topic is looked for in this many prompts.


@dataclass(frozen=True)
class SessionRecord:
    """What a briefing says of one segment of a session."""

    date: str
    agent: str
    asked: str
    ended: str
    """Its summary, or else its last reply that is more than small talk."""
    path: str
    unfinished: bool = False
    trust: str = "record"
    answered: str = ""
    """The reply to `asked`, if the session went on to something else."""
    last_asked: str = ""
    """In that case, the prompt that `ended` is the reply to."""


@dataclass(frozen=True)
class Latest:
    records: list[SessionRecord]
    passed_over: int
    """How many drafts have no record here."""


@dataclass(frozen=True)
class _Outline:
    """The messages that a record quotes, at their full length."""

    asked: str
    ended: str
    answered: str = ""
    last_asked: str = ""


def latest(entries: list[Entry], read: Callable[[str], Page], limit: int) -> Latest:
    """Records of the `limit` latest sessions, newest first. Small talk is shown only if there is nothing else.

    A session that was resumed shows its latest segment and its first, which says what it set out to do.
    """
    by_session: dict[str, list[Entry]] = {}
    for entry in sorted(entries, key=lambda entry: (entry.time, entry.path), reverse=True):
        by_session.setdefault(entry.session_id or entry.path, []).append(entry)
    sessions = list(by_session.values())
    worthwhile = [segments for segments in sessions if not all(map(_is_small_talk, segments))]
    records = []
    for segments in (worthwhile or sessions)[:limit]:
        shown = [segments[0], segments[-1]] if len(segments) > 1 else segments
        for entry in shown:
            try:
                records.append(_record(entry, read(entry.path)))
            except (FileNotFoundError, Unreadable):
                continue
    return Latest(records, passed_over=len(entries) - len(records))


def _is_small_talk(entry: Entry) -> bool:
    return not could_be_a_topic(entry.title) and stopwords.is_small_talk(entry.title, entry.summary)


def _record(entry: Entry, page: Page) -> SessionRecord:
    outline = _outline(entry, page)
    return SessionRecord(
        date=entry.date,
        agent=entry.agent,
        asked=gist(outline.asked, _ASKED_CHARS),
        ended=gist(outline.ended, _ENDED_CHARS),
        path=entry.path,
        unfinished=page.is_true("unfinished"),
        answered=gist(outline.answered, _ANSWERED_CHARS),
        last_asked=gist(outline.last_asked, _LAST_ASKED_CHARS),
    )


def _outline(entry: Entry, page: Page) -> _Outline:
    if not session_page.is_captured(page):
        return _Outline(entry.title, entry.summary)
    messages = session_page.messages(page)

    def by_turn(speaker: str) -> dict[int, str]:
        return {message.turn: message.text for message in messages if message.speaker == speaker}

    prompts = by_turn(session_page.USER)
    replies = by_turn(session_page.AGENT)
    summaries = list(by_turn(session_page.SUMMARY).values())
    first = _opening_turn(prompts)
    asked = prompts.get(first, entry.title)
    if summaries:
        return _Outline(asked, summaries[0])
    last = _closing_turn(prompts, replies)
    ended = replies.get(last, "")
    if first and last != first:
        return _Outline(asked, ended, answered=replies.get(first, ""), last_asked=prompts.get(last, ""))
    return _Outline(asked, ended)


def _opening_turn(prompts: dict[int, str]) -> int:
    """The first turn whose prompt could be the session's topic, or 0."""
    for turn in list(prompts)[:_OPENING_PROMPTS]:
        if could_be_a_topic(prompts[turn]):
            return turn
    return 0


def _closing_turn(prompts: dict[int, str], replies: dict[int, str]) -> int:
    """The last answered turn that is more than small talk, else the last answered turn, else 0."""
    answered = list(replies)
    for turn in reversed(answered):
        if not stopwords.is_small_talk(prompts.get(turn, ""), replies[turn]):
            return turn
    return answered[-1] if answered else 0
