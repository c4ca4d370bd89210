"""Gemini CLI's chats: JSON lines in which a message is written again as it grows, or, before that, one JSON file."""

import hashlib
import os
from collections.abc import Iterator

from akw.base import files
from akw.hosts import json_lines
from akw.hosts.event import PROMPT, REPLY, Entry
from akw.hosts.gemini import hooks
from akw.hosts.json_lines import Row, Skip, listed, mapping
from akw.hosts.payloads import keyword, text
from akw.hosts.transcript import Session, Step


def places() -> list[str]:
    root = os.path.join(hooks.folder(), "tmp")
    return [os.path.join(root, name, "chats") for name in sorted(os.listdir(root))] if os.path.isdir(root) else []


def recognises(path: str, head: str) -> bool:
    return '"projectHash"' in head[:1000] and '"sessionId"' in head[:1000]


def read(path: str, skip: Skip) -> Iterator[Step]:
    """Later patches only trim what the model is sent, and a rewind does not unsay a turn, so neither is applied."""
    session, at = Session("gemini", os.path.basename(path).partition(".")[0]), json_lines.modified(path)
    messages: dict[str, list[Step]] = {}
    for number, row in enumerate(
        json_lines.json_lines(path, skip) if path.lower().endswith(".jsonl") else [json_lines.json_file(path)]
    ):
        if "projectHash" in row:
            if row.get("kind") == "subagent":
                return
            session.id, at = text(row, "sessionId") or session.id, json_lines.time_of(row.get("startTime"), at)
            session.folder = _folder(path, text(row, "projectHash"))
        for place, message in enumerate(listed(row, "messages") or listed(mapping(row, "$set"), "messages") or [row]):
            at, message_id = (
                json_lines.time_of(message.get("timestamp"), at),
                text(message, "id") or f"row-{number}-{place}",
            )
            if found := [
                Step(session, entry.kind, entry.text, at, message_id if entry.kind == PROMPT else "")
                for entry in _entries(message, session)
            ]:
                messages[message_id] = found
    for found in messages.values():
        yield from found


def _entries(message: Row, session: Session) -> list[Entry]:
    key = "displayContent" if message.get("displayContent") else "content"
    said = text(message, key) or "\n".join(
        text(part, "text") for part in listed(message, key) if not part.get("thought")
    )
    if keyword(message) == "user":
        prompt = "" if said.startswith(("<state_snapshot>", "System: ")) else hooks.human_text(said)
        return [Entry(PROMPT, prompt)] if prompt else []
    if keyword(message) != "gemini":
        return []
    entries = [Entry(REPLY, said)]
    for call in listed(message, "toolCalls"):
        failed = call.get("status") in ("error", "cancelled")
        entries += hooks.tool_entries(text(call, "name"), call.get("args"), session.folder, failed=failed)
    return entries


def _folder(path: str, project_hash: str) -> str:
    """A chat names its project only by a hash of the folder. Files beside it give the folder itself."""
    home = os.path.dirname(os.path.dirname(os.path.abspath(path)))
    if named := files.read_text(os.path.join(home, ".project_root")).strip():
        return named
    registry = files.read_bytes(os.path.join(os.path.dirname(os.path.dirname(home)), "projects.json")) or b""
    for folder in [*mapping(json_lines.parsed(files.decode(registry).text), "projects"), os.getcwd()]:
        if hashlib.sha256(folder.encode(errors="replace")).hexdigest() == project_hash:
            return folder
    name = os.path.basename(home)
    return "" if len(name) == 64 else name
