"""Telling the speakers apart in entries that an earlier release stored, without their transcript."""

from collections.abc import Iterator

from akw.hosts import speakers
from akw.hosts.claude import hooks as claude_hooks
from akw.hosts.codex import messages as codex_messages
from akw.hosts.event import ATTACHED, FILE, PROMPT, REPLY, Entry
from akw.hosts.gemini import hooks as gemini_hooks

_PLAN_FOLDER = "/.claude/plans/"
_PROMPT_READERS = {
    "claude": claude_hooks.prompt_entries,
    "codex": codex_messages.prompt_entries,
    "gemini": gemini_hooks.prompt_entries,
}


def entries(stored: list[Entry], agent: str) -> list[Entry]:
    """A stored turn's entries as today's rules give them. A turn never comes back empty, since links may name it."""
    found = [new for entry in stored for new in _reread(entry, agent)]
    return found or [Entry(ATTACHED, each.text) if each.kind == PROMPT else each for each in stored]


def _reread(entry: Entry, agent: str) -> Iterator[Entry]:
    if entry.kind == PROMPT and entry.is_from_user:
        split = _PROMPT_READERS.get(agent, speakers.entries_in)
        yield from (each.with_text(each.text.strip("\n").rstrip()) for each in split(entry.text))
    elif entry.kind == REPLY and agent == "codex":
        yield from (each for each in codex_messages.reply_entries(entry.text) if each.text)
    elif entry.kind != FILE or _PLAN_FOLDER not in entry.text.replace("\\", "/"):
        yield entry
