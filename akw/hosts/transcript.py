"""The steps that every history reader yields, and how they become turns."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from akw.hosts.clues import Clues
from akw.hosts.event import APP, COMPACTION, ERROR, INTERRUPT, PROMPT, PULL_REQUEST, UNDONE, Entry

# A step has one of these kinds, or the kind of an entry.
BOUNDARY = "boundary"
"""A turn starts that no person prompted."""
SLASH_COMMAND = "slash_command"
"""The person typed a slash command. It is a prompt only if the agent answers it, as the host handles many itself."""

_NO_TURN_ALONE = (SLASH_COMMAND, INTERRUPT, ERROR, APP, PULL_REQUEST)


@dataclass
class Session:
    """One conversation in a transcript. All its steps share this one object."""

    agent: str
    id: str
    folder: str = ""
    branch: str = ""
    remote: str = ""
    """The repository's remote, where the host notes it. It may hold a password, so it is never stored."""
    title: str = ""
    """The host's title for it, which a reader may learn only after the last step."""
    scripted: bool | None = None
    """Whether only scripts have run it. It is None until a row tells."""
    lacks_results: bool = False
    """Whether its file has tool calls without their results, so that an edit in it may have failed."""
    clues: Clues = field(default_factory=Clues)
    """What its commands show of its repository."""

    def note_caller(self, *, is_script: bool) -> None:
        """Note who ran a part of the session. One that a person took up is theirs."""
        self.scripted = is_script and self.scripted is not False

    def note_command(self, command: str, output: str, ran_in: str = "") -> None:
        """Take what a command shows of the repository. `ran_in` may be relative to the session's folder."""
        folder = os.path.join(self.folder, ran_in) if ran_in else ""
        self.clues.note_command(command, output, folder=self.folder, ran_in=folder)


@dataclass(slots=True)
class Step:
    """One thing that a transcript says happened."""

    session: Session
    kind: str
    text: str
    at: str
    turn_id: str = ""
    """A new value starts a new turn. With "", the step joins the current one."""
    call_id: str = ""
    row_id: str = ""
    """An id that is the same in any copy of the row. It is set where a fork or a resumed session may hold one."""
    row_key: int = 0
    """The journal's key for `row_id`, which the importer fills in."""
    of_turn: str = ""
    """The id by which hooks know the step's turn, where its row repeats that. It starts no turn."""

    def __reduce__(self) -> tuple[type["Step"], tuple[object, ...]]:
        """An import hands every step between processes, and the default way for a class with slots is slow."""
        ids = (self.turn_id, self.call_id, self.row_id, self.row_key, self.of_turn)
        return Step, (self.session, self.kind, self.text, self.at, *ids)


@dataclass
class Turn:
    session: Session
    id: str
    at: str
    last_at: str
    entries: list[Entry] = field(default_factory=list)


def steps_of(session: Session, entries: Iterable[Entry], at: str, *, row_id: str, turn_id: str = "") -> list[Step]:
    """A step for each of the entries that one row holds."""
    return [Step(session, entry.kind, entry.text, at, turn_id, entry.call_id, row_id) for entry in entries]


def turns(steps: Iterable[Step]) -> Iterator[Turn]:
    """Gather steps into turns, one at a time, so that any transcript takes little memory.

    A compaction summary is a turn of its own. So is the mark that a turn was rolled back, which has that turn's id.
    """
    current: Turn | None = None
    for step in steps:
        if step.kind == COMPACTION:
            if step.text:
                yield Turn(step.session, "", step.at, step.at, [Entry(COMPACTION, step.text)])
            continue
        if step.kind == UNDONE:
            yield from _finished(current)
            current = None
            yield Turn(step.session, step.turn_id, step.at, step.at, [Entry(UNDONE, step.text)])
            continue
        if current is None or step.session is not current.session or step.turn_id not in ("", current.id):
            yield from _finished(current)
            current = Turn(step.session, step.turn_id, step.at, step.at)
        if step.kind != BOUNDARY and step.text.strip():
            current.entries.append(Entry(step.kind, step.text, step.call_id))
            current.last_at = max(current.last_at, step.at)
    yield from _finished(current)


def _finished(turn: Turn | None) -> Iterator[Turn]:
    """Yield the turn if anything happened in it, with its slash commands as prompts."""
    if turn and any(entry.kind not in _NO_TURN_ALONE for entry in turn.entries):
        turn.entries = [Entry(PROMPT, entry.text) if entry.kind == SLASH_COMMAND else entry for entry in turn.entries]
        yield turn
