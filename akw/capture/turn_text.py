"""One turn as its draft shows it: what was said, in order, then its errors, and then the commands, folded."""

import itertools
import re
from collections.abc import Iterator

from akw.hosts import event
from akw.hosts.event import Entry
from akw.journal.sessions import Turn
from akw.markdown import escape
from akw.vault import episodes, session_page
from akw.vault.episodes import Episode

_SHOWN = (
    *event.BY_USER,
    *event.PLANS,
    event.REPLY,
    event.QUESTION,
    event.PEER,
    event.ATTACHED,
    event.ERROR,
    event.INTERRUPT,
)
_REMARK_CHARS = 400  # A longer reply says something, wherever in the turn it comes.
_MIN_FOLDED = 2
_REFUSED_CHARS = 200


def blocks(turn: Turn, first_day: str, met: list[Episode]) -> list[str]:
    """The turn's paragraphs. Its heading gives the day too, if that is not the session's first."""
    commands = _commands(turn)
    folded = [session_page.commands_callout(commands)] if commands else []
    return [*said_blocks(turn, first_day), *map(episodes.callout, met), *folded]


def said_blocks(turn: Turn, first_day: str) -> list[str]:
    """The turn's heading and words. The id that links point at follows what the turn opens with."""
    day = turn.created_at[:10]
    time = turn.created_at[11:16]
    found = [session_page.turn_heading(turn.number, f"{time} UTC" if day == first_day else f"{day} {time} UTC")]
    if turn.texts(event.UNDONE):
        found.append(session_page.UNDONE)
    said = [entry for entry in turn.entries if entry.kind in _SHOWN]
    block_id = session_page.block_id(turn.number)
    if said and said[0].kind in event.OPENERS:
        found += [_block(said[0]), block_id, *_blocks(turn, said[1:])]
    else:
        found += [f"{session_page.NO_PROMPT} {block_id}", *_blocks(turn, said)]
    if said and said[-1].kind in (*event.BY_USER, event.ATTACHED):
        found.append(session_page.NO_REPLY)
    return found


def _blocks(turn: Turn, said: list[Entry]) -> Iterator[str]:
    """A paragraph for each message. Short remarks between tool calls are folded together."""
    last_reply = next((entry for entry in reversed(said) if entry.kind == event.REPLY), None)

    def is_remark(entry: Entry) -> bool:
        return entry.kind == event.REPLY and entry is not last_reply and len(entry.text) < _REMARK_CHARS

    for are_remarks, grouped in itertools.groupby(said, is_remark):
        entries = list(grouped)
        if are_remarks and len(entries) >= _MIN_FOLDED:
            yield session_page.callout(session_page.REMARKS, "\n\n".join(entry.text for entry in entries))
            continue
        for entry in entries:
            if entry.kind == event.REASON:
                yield from _refused(turn, entry.call_id)
            yield _block(entry)


def _block(entry: Entry) -> str:
    if entry.kind == event.REPLY:
        return escape.block(entry.text)
    if entry.kind == event.INTERRUPT:
        return session_page.INTERRUPTED
    is_handed_in = entry.kind == event.PROMPT and not entry.is_from_user
    return session_page.callout(session_page.HANDED_IN if is_handed_in else entry.kind, entry.text)


def _refused(turn: Turn, call_id: str) -> Iterator[str]:
    """The command or the file that the user's reason is about."""
    for entry in turn.entries:
        if entry.call_id == call_id and entry.kind in (event.REFUSED_COMMAND, event.REFUSED_FILE):
            yield session_page.REFUSED + escape.code_span(entry.text[:_REFUSED_CHARS])
            return


def _commands(turn: Turn) -> list[str]:
    """The commands in order, each with how it ended. One that is repeated at once is listed once."""
    notes = session_page.COMMAND_NOTES
    commands: list[str] = []
    place_of_call = {}
    for entry in turn.entries:
        if entry.kind in notes:
            place_of_call[entry.call_id] = len(commands)
            commands.append(entry.text + notes[entry.kind])
        elif entry.kind in event.OF_AN_ERROR and entry.call_id in place_of_call:
            place = place_of_call[entry.call_id]
            if entry.kind == event.EXIT_CODE:
                commands[place] += session_page.EXIT_NOTE + entry.text
            elif not re.search(session_page.COMMAND_END, commands[place]):
                commands[place] += session_page.ERROR_NOTE
    return [command for command, _ in itertools.groupby(commands)]
