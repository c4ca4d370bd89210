"""Making turns of a conversation, so that each of Cursor's records of it gives the same ones.

The records share no id for a turn or a row. So a turn is known by its prompt, and a fork's copy of it by its words and
its minute.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from akw.base import clock
from akw.hosts.cursor.tools import ToolCall
from akw.hosts.event import REPLY, Entry
from akw.hosts.tool_calls import Result
from akw.hosts.transcript import BOUNDARY, Session, Step, steps_of

_NOT_ALIKE = re.compile(r"@\S+|\W")  # The editor keeps a mentioned file's name, and the model is sent its path.
_COMPARED_CHARS = 2000


@dataclass
class Message:
    entries: list[Entry]
    at: str = ""
    """Its time, or "" where the record gives none."""
    opens_turn: bool = False


def call_entries(session: Session, call: ToolCall, result: Result) -> list[Entry]:
    """What is kept of a call. The session learns what a command shows of its repository."""
    if call.command:
        session.note_command(call.command, result.output, call.folder)
    return call.entries(result, session.folder)


def steps(session: Session, messages: Iterable[Message], at: str) -> Iterator[Step]:
    """A conversation's steps. A message with no time has that of the one before it, or at first `at`."""
    times_asked: Counter[str] = Counter()
    history = ""
    for turn in _by_turn(messages):
        opening = turn[0].entries if turn[0].opens_turn else []
        prompt = _digest(opening[0].text if opening else "")
        times_asked[prompt] += 1
        turn_id = f"{prompt}-{times_asked[prompt]}"
        replies = [entry.text for message in turn for entry in message.entries if entry.kind == REPLY and entry.text]
        history = _digest(history + prompt + clock.to_minute(turn[0].at) + "".join(replies[-1:]))
        row_id = history if turn[0].at else ""
        at = turn[0].at or at
        yield Step(session, BOUNDARY, "", at, turn_id)
        for message in turn:
            at = max(at, message.at)
            yield from steps_of(session, message.entries, at, row_id=row_id)


def _by_turn(messages: Iterable[Message]) -> Iterator[list[Message]]:
    turn: list[Message] = []
    for message in messages:
        if message.opens_turn and turn:
            yield turn
            turn = []
        turn.append(message)
    if turn:
        yield turn


def _digest(text: str) -> str:
    words = _NOT_ALIKE.sub("", text)[:_COMPARED_CHARS] or text
    return hashlib.blake2b(words.encode(errors="replace"), digest_size=8).hexdigest()
