"""Finding what the last rows of a transcript tell and no hook has, and the stored turn that each thing belongs to.

Only turns that hooks stored are added to, so a fork's copies and forgotten turns do not come in this way.
"""

import sqlite3
from dataclasses import dataclass, field

from akw import hosts
from akw.capture import privacy
from akw.hosts import event, json_lines
from akw.hosts.event import Entry, Event
from akw.hosts.transcript import Step
from akw.journal import append
from akw.journal.database import Database

_KINDS = (
    event.QUESTION,
    event.ANSWER,
    event.REASON,
    *event.PLANS,
    event.COMMAND,
    event.FAILED_COMMAND,
    *event.OF_AN_ERROR,
    event.REFUSED_COMMAND,
    event.INTERRUPTED_COMMAND,
    event.REFUSED_FILE,
    event.PULL_REQUEST,
    event.INTERRUPT,
    event.UNDONE,
)


@dataclass
class _Turn:
    """A turn of the transcript, with the entries that hooks may have missed."""

    id: str
    opening: Step | None = None
    entries: list[Entry] = field(default_factory=list)
    has_work: bool = False


def in_rows(db: Database, arrived: Event, seen: bytes, new: bytes) -> list[tuple[sqlite3.Row, Event]]:
    """What is not stored, as scrubbed events, each with its turn's row. Earlier events have looked through `seen`."""
    turns = _turns(arrived, _rows(seen), _rows(new))
    running = _running(db, arrived.group_id, turns)
    found = []
    for turn in turns:
        if not turn.entries:
            continue
        stored = _stored(db, arrived.group_id, turn)
        if stored is None and turn is running:
            stored = _last_without_id(db, arrived.group_id)
        if stored is None:
            continue
        known = append.calls_in(db, stored["id"]) | {(entry.kind, entry.call_id) for entry in arrived.entries}
        entries = [entry for entry in turn.entries if _may_be_new(entry, known)]
        late = Event(event.RECORD, arrived.agent, arrived.group_id, folder=arrived.folder, entries=entries)
        late.at = arrived.at
        privacy.scrub(late)
        late.entries = _with_commands([entry for entry in late.entries if entry not in arrived.entries], known)
        if late.entries:
            found.append((stored, late))
    return found


def _rows(data: bytes) -> list[json_lines.Row]:
    return list(filter(None, map(json_lines.parse, data.decode(errors="replace").split("\n"))))


def _turns(arrived: Event, seen: list[json_lines.Row], new: list[json_lines.Row]) -> list[_Turn]:
    reader = hosts.load_tail(arrived.agent)
    steps = list(reader.read_rows(seen + new, arrived.transcript))
    # A message has no call's id to be known by, and its stored text may since have been forgotten.
    typed_earlier = set()
    if any(map(_is_typed_in_turn, steps)):
        typed_earlier = {step.row_id for step in reader.read_rows(seen, arrived.transcript) if _is_typed_in_turn(step)}
    turns: dict[str, _Turn] = {}
    current = ""
    for step in steps:
        turn_id = step.of_turn or step.turn_id or current
        turn = turns.setdefault(turn_id, _Turn(turn_id))
        if step.kind != event.UNDONE:
            current = turn_id
        if step.kind == event.PROMPT and step.turn_id:
            turn.opening = turn.opening or step
        is_new_message = _is_typed_in_turn(step) and step.row_id not in typed_earlier
        if is_new_message or (step.kind not in (*event.OPENERS, event.APP, event.UNDONE) and step.text):
            turn.has_work = True
        is_pasted_plan = step.kind == event.APPROVED_PLAN and not step.call_id
        entry = Entry(step.kind, step.text, step.call_id)
        if (is_new_message or (step.kind in _KINDS and not is_pasted_plan)) and entry not in turn.entries[-1:]:
            turn.entries.append(entry)
    return list(turns.values())


def _is_typed_in_turn(step: Step) -> bool:
    return step.kind == event.PROMPT and not step.turn_id


def _may_be_new(entry: Entry, known: set[tuple[str, str]]) -> bool:
    """Whether a turn that holds these kinds and calls may lack an entry."""
    call_id = privacy.short_id(entry.call_id)
    if entry.kind == event.COMMAND:  # A hook carries each success, unless the command was left running.
        return (event.UNKNOWN_COMMAND, call_id) in known
    return entry.kind == event.PROMPT or (entry.kind, call_id) not in known


def _with_commands(entries: list[Entry], known: set[tuple[str, str]]) -> list[Entry]:
    """The entries without the errors of commands that are not kept."""
    calls = known | {(entry.kind, entry.call_id) for entry in entries}
    commands = {call_id for kind, call_id in calls if kind in event.COMMANDS}
    return [entry for entry in entries if entry.kind not in event.OF_AN_ERROR or entry.call_id in commands]


def _stored(db: Database, group_id: str, turn: _Turn) -> sqlite3.Row | None:
    """The turn as hooks stored it. Where they give no ids, it is known by its prompt and its time."""
    if turn.id and (named := append.turn_with_host_id(db, group_id, privacy.scrub_id(turn.id))):
        return named
    if turn.opening is None:
        return None
    return append.turn_opened_near(db, group_id, privacy.scrub_text(event.PROMPT, turn.opening.text), turn.opening.at)


def _running(db: Database, group_id: str, turns: list[_Turn]) -> _Turn | None:
    """The last turn with any work, unless hooks have stored a later one."""
    for turn in reversed(turns):
        if turn.has_work:
            return turn
        if _stored(db, group_id, turn):
            return None
    return None


def _last_without_id(db: Database, group_id: str) -> sqlite3.Row | None:
    segment = append.latest_segment(db, group_id)
    last = append.last_turn(db, segment["id"]) if segment else None
    return last if last and not last["host_id"] else None
