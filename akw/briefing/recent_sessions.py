"""A project's latest sessions, in a line or two each."""

from collections.abc import Callable
from dataclasses import dataclass

from akw.capture.draft_text import could_be_a_topic, gist
from akw.index import stopwords
from akw.index.entry import Entry
from akw.markdown.page import Page, Unreadable
from akw.vault import session_page

_ASKED_CHARS, _ENDED_CHARS = 160, 240
_ANSWERED_CHARS, _LAST_ASKED_CHARS = 160, 90


@dataclass(frozen=True)
class SessionRecord:
    date: str
    agent: str
    asked: str
    ended: str
    path: str
    unfinished: bool = False
    trust: str = "record"
    answered: str = ""
    last_asked: str = ""
    """Where the session went on: the reply to what was asked, and the prompt to which it ended."""


def latest(entries: list[Entry], read: Callable[[str], Page], limit: int) -> tuple[list[SessionRecord], int]:
    """Newest first, and how many were passed over.

    A session that was resumed shows its latest stretch and its first, which says what it set out to do.
    """
    by_session: dict[str, list[Entry]] = {}
    for entry in sorted(entries, key=lambda entry: (entry.time, entry.path), reverse=True):
        by_session.setdefault(entry.session_id or entry.path, []).append(entry)
    records = []
    worthwhile = [each for each in by_session.values() if not all(map(_is_small_talk, each))]
    for stretches in (worthwhile or list(by_session.values()))[:limit]:
        for entry in stretches[:1] + stretches[1:][-1:]:
            try:
                records.append(_record(entry, read(entry.path)))
            except (FileNotFoundError, Unreadable):
                continue
    return records, len(entries) - len(records)


def _is_small_talk(entry: Entry) -> bool:
    return not could_be_a_topic(entry.title) and stopwords.is_small_talk(entry.title, entry.summary)


def _record(entry: Entry, page: Page) -> SessionRecord:
    asked, ended, answered, last_asked = entry.title, entry.summary, "", ""
    if session_page.is_captured(page):
        said = session_page.messages(page)
        prompts, replies, summaries = (
            {message.turn: message.text for message in said if message.speaker == speaker}
            for speaker in (session_page.USER, session_page.AGENT, session_page.SUMMARY)
        )
        first = next((turn for turn in list(prompts)[:5] if could_be_a_topic(prompts[turn])), 0)
        weighty = [turn for turn in replies if not stopwords.is_small_talk(prompts.get(turn, ""), replies[turn])]
        last = (weighty or list(replies) or [0])[-1]
        asked, ended = prompts.get(first, asked), next(iter(summaries.values()), replies.get(last, ""))
        if first and last != first and not summaries:
            answered, last_asked = replies.get(first, ""), prompts.get(last, "")
    return SessionRecord(
        entry.date,
        entry.agent,
        gist(asked, _ASKED_CHARS),
        gist(ended, _ENDED_CHARS),
        entry.path,
        page.is_true("unfinished"),
        answered=gist(answered, _ANSWERED_CHARS),
        last_asked=gist(last_asked, _LAST_ASKED_CHARS),
    )
