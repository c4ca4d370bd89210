"""Telling the speakers apart in entries that an earlier release stored, without their transcript."""

from collections.abc import Iterator

from akw.hosts import speakers
from akw.hosts.claude import hooks as claude_hooks
from akw.hosts.event import ATTACHED, FILE, PROMPT, Entry

_PLAN_FOLDER = "/.claude/plans/"


def entries(stored: list[Entry], agent: str) -> list[Entry]:
    """A stored turn's entries as today's rules give them. A turn never comes back empty, since links may name it."""
    found = [new for entry in stored for new in _reread(entry, agent)]
    return found or [Entry(ATTACHED, each.text) if each.kind == PROMPT else each for each in stored]


def _reread(entry: Entry, agent: str) -> Iterator[Entry]:
    if entry.kind == PROMPT and entry.is_from_user:
        split = claude_hooks.prompt_entries if agent == "claude" else speakers.entries_in
        yield from (each.with_text(each.text.strip("\n").rstrip()) for each in split(entry.text))
    elif entry.kind != FILE or _PLAN_FOLDER not in entry.text.replace("\\", "/"):
        yield entry
