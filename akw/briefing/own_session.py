"""The agent's own session, given back to it from the journal after a compaction."""

import re
from dataclasses import dataclass

from akw.base.text import Budget, byte_size, clip, count
from akw.briefing import commands_worked, instructions
from akw.briefing.instructions import Instruction
from akw.capture.excerpts import plan_heading
from akw.capture.outline import Exchange
from akw.hosts import event
from akw.journal import sessions
from akw.journal.database import Database
from akw.pages.quote import quoted

HEADING = (
    "\n## This session, before it was compacted\nThe user's words, oldest first. A later one overrides an earlier."
)
_FILES = "Files changed:"
_COMMANDS = "Commands that worked:"

_LIST_SHARE = 0.2  # Of the room, what is held back from the user's words for each of the two lists.
_MAX_COMMANDS = 12
_MAX_PLAN_BYTES = 160
_NOTE_ROOM = 70  # For the line that counts the messages left out.
_MORE_ROOM = 20  # For the words that count the files left out.


@dataclass(frozen=True)
class OwnSession:
    """What the session has come to so far. Files and commands are the latest first."""

    instructions: list[Instruction]
    plan: str
    files: list[str]
    commands: list[str]


def read(db: Database, group_id: str) -> OwnSession:
    """Read all of a session's segments. Turns that were rolled back are left out."""
    exchanges: list[Exchange] = []
    files = []
    for segment in sessions.of_group(db, group_id):
        for turn in sessions.turns(db, segment.id):
            if not turn.texts(event.UNDONE):
                exchanges.append(Exchange(len(exchanges) + 1, turn.entries))
                files += [_relative(path, segment.folder) for path in turn.texts(event.FILE)]
    plans = [plan for exchange in exchanges for plan in exchange.texts(event.APPROVED_PLAN)]
    return OwnSession(
        instructions=instructions.among(exchanges),
        plan=plan_heading(plans[-1]) if plans else "",
        files=list(dict.fromkeys(reversed(files))),
        commands=commands_worked.among(entry for exchange in exchanges for entry in exchange.entries)[:_MAX_COMMANDS],
    )


def lines(session: OwnSession, limit: int) -> list[str]:
    """The briefing's section on the session, in `limit` bytes. The user's words have the first claim on them."""
    budget = Budget(limit - _NOTE_ROOM)
    if not budget.take(HEADING):
        return []
    plan = [quoted(f"Approved plan: {clip(session.plan, _MAX_PLAN_BYTES)}")] if session.plan else []
    plan = list(filter(budget.take, plan))

    share = int(budget.left * _LIST_SHARE)
    for_commands = _size(_commands(session.commands, share))
    for_lists = _size(_files(session.files, share)) + for_commands
    budget.left -= for_lists
    said = instructions.fitted(session.instructions, budget)
    budget.left += for_lists
    files = _files(session.files, min(budget.left - for_commands, share * 2))
    commands = _commands(session.commands, budget.left - _size(files))

    if len(said) < len(session.instructions):
        said.append(f"Left out: {count(len(session.instructions) - len(said), 'more message')} from the user.")
    body = [*said, *plan, *files, *commands]
    return [HEADING, *body] if body else []


def _files(paths: list[str], limit: int) -> list[str]:
    budget = Budget(limit - len(_FILES) - _MORE_ROOM)
    named = []
    for path in paths:
        name = quoted(path)
        if not budget.take(f"{name},"):
            break
        named.append(name)
    more = f" and {len(paths) - len(named)} more" if len(named) < len(paths) else ""
    return [f"{_FILES} {', '.join(named)}{more}"] if named else []


def _commands(commands: list[str], limit: int) -> list[str]:
    budget = Budget(limit - len(_COMMANDS) - 1)
    listed = list(filter(budget.take, (f"  $ {quoted(command)}" for command in commands)))
    return [_COMMANDS, *listed] if listed else []


def _size(texts: list[str]) -> int:
    return sum(byte_size(text) + 1 for text in texts)


def _relative(path: str, folder: str) -> str:
    return re.sub(rf"^{re.escape(folder)}[/\\]", "", path)
