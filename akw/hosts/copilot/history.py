"""Copilot CLI's sessions: a log of events in a folder or a flat file, or, before that, one JSON file."""

import os
import re
from collections.abc import Iterator, Sequence

from akw.hosts import json_lines
from akw.hosts.contract import TranscriptFiles
from akw.hosts.copilot import older_sessions, setup, workspace
from akw.hosts.copilot.conversation import Conversation
from akw.hosts.file_search import matching
from akw.hosts.json_lines import Row, Skip, mapping
from akw.hosts.transcript import Step

FILES = TranscriptFiles(
    suffixes=(".jsonl", ".json"),
    skipped_folders=("rewind-snapshots",),
    skipped_files=("session.db", "session-store.db"),
    title_of=workspace.title_of,
)

_SESSIONS = ("history-session-state/*.json", "session-state/*.jsonl", f"session-state/*/{workspace.EVENTS}")
_EVENT_TYPE = re.compile(r'"type": ?"(?:session\.(?:start|resume|import_legacy)|(?:user|assistant)\.message)"')


def places() -> list[str]:
    """The logs themselves, since the agent keeps files of its own beside them. Older versions follow XDG."""
    roots = {setup.folder()}
    if state_home := os.environ.get("XDG_STATE_HOME"):
        roots.add(os.path.join(state_home, ".copilot"))
    return [path for root in sorted(roots) for pattern in _SESSIONS for path in matching(root, pattern)]


def recognises(path: str, head: str) -> bool:
    if not path.lower().endswith(".jsonl"):
        return path.lower().endswith(".json") and older_sessions.recognises(head)
    event_type = _EVENT_TYPE.search(head)
    if event_type is None:
        return False
    line = head[head.rfind("\n", 0, event_type.start()) + 1 :].partition("\n")[0]
    event = json_lines.parse(line.lstrip("\ufeff"))
    if event is None:  # The head ends inside it.
        return _EVENT_TYPE.match(line.lstrip("\ufeff{ ")) is not None
    return "data" in event and "." in str(event.get("type"))


def read(path: str, skip: Skip) -> Iterator[Step]:
    conversation = Conversation(path, workspace.beside(path), is_live=False)
    for event in _events(path, skip):
        yield from conversation.steps_in(event)
    yield from conversation.loose_ends()


def read_rows(rows: Sequence[Row], path: str) -> Iterator[Step]:
    conversation = Conversation(path, {}, is_live=True)
    for event in rows:
        yield from conversation.steps_in(event)


def _events(path: str, skip: Skip) -> Iterator[Row]:
    """A session's events. One that was resumed from the oldest format holds all of that in one event."""
    if not path.lower().endswith(".jsonl"):
        yield from older_sessions.events(json_lines.whole_file(path))
        return
    for event in json_lines.rows(path, skip):
        if event.get("type") == "session.import_legacy":
            yield from older_sessions.events(mapping(mapping(event, "data"), "legacySession"))
        else:
            yield event
