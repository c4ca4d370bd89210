"""A project's latest sessions, in a line or two each."""

from collections.abc import Callable
from dataclasses import dataclass

from akw.capture.composing import gist
from akw.search.entries import Entry
from akw.vault import session_page
from akw.vault.page import Page, Unreadable

_ASKED_CHARS, _ENDED_CHARS = 160, 240


@dataclass(frozen=True)
class SessionRecord:
    date: str
    agent: str
    asked: str
    ended: str
    path: str
    unfinished: bool = False
    trust: str = "record"


def latest(entries: list[Entry], read: Callable[[str], Page], limit: int) -> tuple[list[SessionRecord], int]:
    """Newest first, and how many were passed over.

    A session that was resumed shows its latest stretch and its first, which says what it set out to do.
    """
    by_session: dict[str, list[Entry]] = {}
    for entry in sorted(entries, key=lambda entry: (entry.time, entry.path), reverse=True):
        by_session.setdefault(entry.session_id or entry.path, []).append(entry)
    records = []
    for stretches in list(by_session.values())[:limit]:
        for entry in stretches[:1] + stretches[1:][-1:]:
            try:
                records.append(_record(entry, read(entry.path)))
            except (FileNotFoundError, Unreadable):
                continue
    return records, len(entries) - len(records)


def _record(entry: Entry, page: Page) -> SessionRecord:
    asked, ended = entry.title, entry.summary
    if session_page.is_captured(page):
        said = session_page.messages(page)
        prompts = [message.text for message in said if message.speaker == session_page.USER]
        outcomes = [message.text for message in said if message.speaker == session_page.SUMMARY] or [
            message.text for message in said if message.speaker == session_page.AGENT
        ]
        asked = next((prompt for prompt in prompts[:5] if len(prompt) >= 12), asked)
        ended = outcomes[-1] if outcomes else ""
    return SessionRecord(
        entry.date,
        entry.agent,
        gist(asked, _ASKED_CHARS),
        gist(ended, _ENDED_CHARS),
        entry.path,
        page.is_true("unfinished"),
    )
