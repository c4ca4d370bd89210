"""The chats of Qwen Code before 0.4: one JSON file in Gemini CLI's format, whose replies have the type "qwen"."""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import PurePath, PureWindowsPath

from akw.base import layouts
from akw.hosts import json_lines
from akw.hosts.file_search import matching
from akw.hosts.json_lines import Row, mapping, mappings
from akw.hosts.payloads import keyword, text
from akw.hosts.qwen.messages import as_parts

_REPLY = re.compile(r'"type": ?"(qwen|gemini)"')


def recognises(path: str, head: str) -> bool:
    """Only a reply tells the file from Gemini CLI's. Before the first one, its place has to."""
    has_hash = '"projectHash"' in head[:1000]
    reply = _REPLY.search(head)
    if reply:
        return reply[1] == "qwen" and (has_hash or '"messages"' in head[:1000])
    return has_hash and ".qwen" in PurePath(path).parts


def rows(path: str) -> Iterator[Row]:
    """The chat as the rows that the host writes today."""
    chat = json_lines.whole_file(path)
    session = {"sessionId": chat.get("sessionId"), "cwd": _project_folder(path, chat)}
    yield session | {"timestamp": chat.get("startTime")}
    for message in mappings(chat, "messages"):
        row = {"uuid": message.get("id"), "timestamp": message.get("timestamp")}
        parts = as_parts(message.get("content"))
        calls = mappings(message, "toolCalls")
        if keyword(message) == "user":
            yield row | {"type": "user", "message": {"parts": parts}}
        elif keyword(message) in ("qwen", "gemini", "model", "assistant"):
            yield row | {"type": "assistant", "message": {"parts": parts + [{"functionCall": call} for call in calls]}}
            for call in calls:
                result = {"functionResponse": call | {"response": _response_to(call)}}
                yield row | {"type": "tool_result", "message": {"parts": [result]}, "toolCallResult": call}


def _response_to(call: Row) -> Row:
    results = mappings(call, "result") or [mapping(call, "result")]
    return mapping(mapping(results[0], "functionResponse"), "response")


def _project_folder(path: str, chat: Row) -> str:
    """The folder that has the chat's hash, among those of its files, of the host's later chats, and the current one."""
    for folder in _likely_folders(path, chat):
        if hashlib.sha256(folder.encode(errors="replace")).hexdigest() == chat.get("projectHash"):
            return folder
    return ""


def _likely_folders(path: str, chat: Row) -> Iterator[str]:
    yield os.getcwd()
    for message in mappings(chat, "messages"):
        for call in mappings(message, "toolCalls"):
            for key in ("file_path", "absolute_path", "path", "directory"):
                named = text(call.get("args"), key)
                if layouts.is_full_path(named):
                    place = PureWindowsPath(named) if "\\" in named else PurePath(named)
                    yield from map(str, [place, *place.parents])
    host_folder = os.path.normpath(os.path.join(os.path.abspath(path), *[os.pardir] * 4))
    for chats in matching(host_folder, "projects/*/chats"):
        later = next(filter(os.path.isfile, matching(chats, "*.jsonl")), "")
        if later:
            yield text(next(json_lines.rows_with(later, '"cwd"'), None), "cwd")
