"""Gemini CLI's chats: JSON lines in which a message is written again as it grows, or, before that, one JSON file."""

import hashlib
import os
from collections.abc import Iterable, Iterator

from akw.base import files
from akw.hosts import json_lines
from akw.hosts.contract import TranscriptFiles
from akw.hosts.event import PROMPT, REPLY, Entry
from akw.hosts.gemini import hooks, setup
from akw.hosts.json_lines import Row, Skip, mapping, mappings
from akw.hosts.payloads import keyword, text
from akw.hosts.transcript import Session, Step

FILES = TranscriptFiles(suffixes=(".jsonl", ".json"))

_HARNESS_PROMPTS = ("<state_snapshot>", "System: ")
_HASH_LENGTH = 64


def places() -> list[str]:
    root = os.path.join(setup.folder(), "tmp")
    if not os.path.isdir(root):
        return []
    return [os.path.join(root, name, "chats") for name in sorted(os.listdir(root))]


def recognises(path: str, head: str) -> bool:
    header = head[:1000]
    return '"projectHash"' in header and '"sessionId"' in header


def read(path: str, skip: Skip) -> Iterator[Step]:
    """Read each message as it was last written.

    Later patches only trim what the model is sent, and a rewind does not unsay a turn, so neither is applied.
    """
    session = Session("gemini", os.path.basename(path).partition(".")[0])
    at = json_lines.modified(path)
    steps_by_message: dict[str, list[Step]] = {}
    for number, row in enumerate(_rows(path, skip)):
        is_header = "projectHash" in row
        if is_header:
            if row.get("kind") == "subagent":
                return
            session.id = text(row, "sessionId") or session.id
            session.folder = _project_folder(path, text(row, "projectHash"))
            at = json_lines.time_of(row.get("startTime"), at)
        for place, message in enumerate(_messages_in(row)):
            at = json_lines.time_of(message.get("timestamp"), at)
            message_id = text(message, "id") or f"row-{number}-{place}"
            if entries := _entries(message, session.folder):
                steps_by_message[message_id] = [
                    Step(session, entry.kind, entry.text, at, turn_id=message_id if entry.kind == PROMPT else "")
                    for entry in entries
                ]
    for steps in steps_by_message.values():
        yield from steps


def _rows(path: str, skip: Skip) -> Iterable[Row]:
    if path.lower().endswith(".jsonl"):
        return json_lines.rows(path, skip)
    return [json_lines.whole_file(path)]


def _messages_in(row: Row) -> list[Row]:
    """A row lists messages, sets the whole list anew, or is one message itself."""
    return mappings(row, "messages") or mappings(mapping(row, "$set"), "messages") or [row]


def _entries(message: Row, cwd: str) -> list[Entry]:
    speaker = keyword(message)
    said = _text_of(message)
    if speaker == "user" and not said.startswith(_HARNESS_PROMPTS):
        prompt = hooks.human_text(said)
        return [Entry(PROMPT, prompt)] if prompt else []
    if speaker != "gemini":
        return []
    entries = [Entry(REPLY, said)]
    for call in mappings(message, "toolCalls"):
        failed = call.get("status") in ("error", "cancelled")
        entries += hooks.tool_entries(text(call, "name"), call.get("args"), cwd, failed=failed)
    return entries


def _text_of(message: Row) -> str:
    key = "displayContent" if message.get("displayContent") else "content"
    if plain := text(message, key):
        return plain
    return "\n".join(text(part, "text") for part in mappings(message, key) if not part.get("thought"))


def _project_folder(path: str, project_hash: str) -> str:
    """The folder of a chat's project, or failing that its name.

    A chat names its project only by a hash of the folder. It is kept in `.gemini/tmp/<name or hash>/chats/`, and files
    above it give the folder itself.
    """
    project_data = os.path.dirname(os.path.dirname(os.path.abspath(path)))
    if stated := files.read_text(os.path.join(project_data, ".project_root")).strip():
        return stated
    gemini_folder = os.path.dirname(os.path.dirname(project_data))
    registry = files.read_bytes(os.path.join(gemini_folder, "projects.json")) or b""
    registered = mapping(json_lines.parse(files.decode(registry).text), "projects")
    for folder in [*registered, os.getcwd()]:
        if hashlib.sha256(folder.encode(errors="replace")).hexdigest() == project_hash:
            return folder
    name = os.path.basename(project_data)
    return "" if len(name) == _HASH_LENGTH else name
