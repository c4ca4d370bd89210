"""OpenCode's history: its SQLite database, the output of `opencode export`, or the JSON files from before both."""

import os
from collections.abc import Callable, Iterable, Iterator

from akw.base import foreign_sqlite, locations
from akw.base.errors import Invalid
from akw.base.text import clean
from akw.hosts import json_lines, subagents
from akw.hosts.contract import TranscriptFiles
from akw.hosts.event import COMPACTION, ERROR, INTERRUPT, REPLY, UNDONE, Entry
from akw.hosts.file_search import matching
from akw.hosts.json_lines import Row, Skip, mapping, mappings
from akw.hosts.opencode import hooks, tools
from akw.hosts.opencode.database import Database
from akw.hosts.opencode.messages import Message, from_export
from akw.hosts.payloads import keyword, text
from akw.hosts.transcript import BOUNDARY, Session, Step

FILES = TranscriptFiles(suffixes=(".json", ".db"))


def places() -> list[str]:
    root = os.path.join(locations.from_variable("XDG_DATA_HOME", "~/.local/share"), "opencode")
    databases = matching(root, "opencode*.db")
    if chosen := os.environ.get("OPENCODE_DB"):
        databases = sorted({*databases, os.path.join(root, chosen)})
    return [*databases, os.path.join(root, "storage", "session")]


def recognises(path: str, head: str) -> bool:
    if head.startswith("SQLite format 3"):
        with foreign_sqlite.opened(path) as db:
            return bool(db.execute("SELECT 1 FROM sqlite_master WHERE name IN ('session', 'session_v2')").fetchone())
    is_session = '"ses_' in head[:500] and ('"directory"' in head or '"messages"' in head)
    return path.lower().endswith(".json") and is_session


def read(path: str, skip: Skip) -> Iterator[Step]:
    if path.lower().endswith(".json"):
        return _read_json(path, skip)
    return _read_database(path, skip)


def _read_json(path: str, skip: Skip) -> Iterator[Step]:
    """Read an export, which holds its messages, or an old session file, whose messages are in files of their own."""
    saved = json_lines.whole_file(path)
    info = mapping(saved, "info") or saved
    exported = from_export(mappings(saved, "messages"))
    if info.get("parentID"):
        return
    at = json_lines.modified(path)
    work = subagents.Work()

    def messages_of(session_id: str) -> Iterator[Message]:
        return _messages_in_files(path, session_id, skip)

    own = exported or list(messages_of(text(info, "id")))
    _add_subagents(work, info, own, messages_of, at)
    yield from work.among(_session_steps(info, own, at))


def _add_subagents(
    work: subagents.Work, info: Row, own: list[Message], messages_of: Callable[[str], Iterable[Message]], at: str
) -> None:
    """Add the work of each subagent that a call of `task` names, at any depth."""
    known = {"", text(info, "id")}
    parts = [part for message in own for part in message.parts]
    while parts:
        child_id = text(mapping(parts.pop(), "state").get("metadata"), "sessionId")
        if child_id not in known:
            known.add(child_id)
            messages = list(messages_of(child_id))
            work.add(_session_steps({"id": child_id, "directory": info.get("directory")}, messages, at))
            parts += [part for message in messages for part in message.parts]


def _read_database(path: str, skip: Skip) -> Iterator[Step]:
    with foreign_sqlite.opened(path) as db:
        database = Database(db, skip)
        children: dict[str, list[Row]] = {}
        for info in database.sessions.values():
            children.setdefault(text(info, "parent_id"), []).append(info)

        def steps_of(info: Row) -> Iterator[Step]:
            started_at = json_lines.time_of(info.get("time_created"), json_lines.modified(path))
            work = subagents.Work()
            for child in children.pop(info["id"], []):
                work.add(steps_of(child))
            return work.among(_session_steps(info, database.messages_of(info), started_at))

        for info in children.pop("", []):
            yield from steps_of(info)


def _messages_in_files(session_file: str, session_id: str, skip: Skip) -> Iterator[Message]:
    """Read `storage/message/<session>/` and `storage/part/<message>/`, beside `storage/session/<project>/`."""
    storage = os.path.dirname(os.path.dirname(os.path.dirname(session_file)))
    for info in _stored_rows(os.path.join(storage, "message"), session_id, skip):
        parts = _stored_rows(os.path.join(storage, "part"), text(info, "id"), skip)
        yield Message(info, list(parts))


def _stored_rows(parent: str, owner_id: str, skip: Skip) -> Iterator[Row]:
    """The JSON files in the folder that is named for a session or a message."""
    folder = os.path.join(parent, os.path.basename(clean(owner_id)))
    for path in matching(folder, "*.json"):
        try:
            yield json_lines.whole_file(path)
        except Invalid as error:
            skip(f"{os.path.basename(path)}: {error.message}")


def _session_steps(info: Row, messages: Iterable[Message], at: str) -> Iterator[Step]:
    if not text(info, "id"):
        return
    folder = text(info, "directory") or text(info.get("location"), "directory")
    session = Session("opencode", text(info, "id"), folder, title=hooks.title_in(info))
    is_run = _is_script(mappings(info, "permission"))
    # Reverted messages stay until the next prompt, which deletes them.
    reverted_from = text(info.get("revert"), "messageID")
    is_reverted = False
    turn_id = ""
    undone: list[str] = []
    for number, message in enumerate(messages):
        at = json_lines.time_of(mapping(message.info, "time").get("created"), at)
        row_id = f"{number} {at}"  # A fork gives its copies new ids, and keeps their times.
        if keyword(message.info, "role") != "user":
            for entry in _assistant_entries(message, session):
                yield Step(session, entry.kind, entry.text, at, call_id=entry.call_id, row_id=row_id)
        elif any(text(part, "text").strip() for part in hooks.written_parts(message.parts)):
            turn_id = text(message.info, "id") or row_id
            session.note_caller(is_script=is_run if message.is_run is None else message.is_run)
            for entry in hooks.prompt_entries(message.parts) or [Entry(BOUNDARY, "")]:
                yield Step(session, entry.kind, entry.text, at, turn_id=turn_id, row_id=row_id)
        is_reverted = is_reverted or (bool(reverted_from) and message.info.get("id") == reverted_from)
        if is_reverted and turn_id and turn_id not in undone:
            undone.append(turn_id)
    for turn_id in undone:
        yield Step(session, UNDONE, "rolled back", at, turn_id)


def _is_script(rules: list[Row]) -> bool:
    """Whether `opencode run` started a session in OpenCode 1. It forbids the tools that would wait for a person."""
    denied = {text(rule, "permission") for rule in rules if text(rule, "action") == "deny"}
    return {"question", "plan_exit"} <= denied


def _assistant_entries(message: Message, session: Session) -> Iterator[Entry]:
    text_kind = COMPACTION if message.info.get("summary") is True else REPLY
    for part in message.parts:
        if hooks.is_text(part) and not part.get("synthetic"):
            yield Entry(text_kind, text(part, "text"))
        elif keyword(part) == "tool":
            state = mapping(part, "state")
            if part.get("tool") in tools.SHELLS:
                arguments = mapping(state, "input")
                session.note_command(text(arguments, "command"), tools.output_of(state), text(arguments, "workdir"))
            yield from tools.entries(text(part, "tool"), state, text(part, "callID"), session.folder)
    error = message.info.get("error")
    if text(error, "name") == "MessageAbortedError" or keyword(error) == "aborted":
        yield Entry(INTERRUPT, "interrupted")
    elif error:
        yield Entry(ERROR, text(mapping(error, "data") or error, "message"))
