"""Qwen Code's chats: JSON lines with Claude Code's envelope around Gemini's messages, or an older single JSON file."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from akw.base import json_files, locations
from akw.hosts import json_lines, subagents
from akw.hosts.contract import TranscriptFiles
from akw.hosts.file_search import matching
from akw.hosts.json_lines import Row, Skip, mapping
from akw.hosts.payloads import text
from akw.hosts.qwen import older_chats, setup
from akw.hosts.qwen.chat import Chat
from akw.hosts.transcript import Step

FILES = TranscriptFiles(
    suffixes=(".jsonl", ".json"),
    skipped_folders=("subagents",),
    skipped_files=("usage_record.jsonl",),
    fork_mark='"forkedFrom"',
)

_CHATS = ("projects/*/chats/*.jsonl", "projects/*/chats/archive/*.jsonl", "tmp/*/chats/*.json")
_NO_CHAT = ".ledger.jsonl"
_START_OF_PARTS = re.compile(r'"message": ?\{\s*(?:"role": ?"\w+",\s*)?"parts": ?\[')
_MODELS_ROLE = re.compile(r'"role": ?"model"')
_ENVELOPE_CHARS = 2000


def places() -> list[str]:
    """The chats themselves, since the files beside them have the same endings."""
    found = [path for root in _roots() for pattern in _CHATS for path in matching(root, pattern)]
    return [path for path in found if not path.endswith(_NO_CHAT)]


def recognises(path: str, head: str) -> bool:
    """Its messages are told from Claude Code's by having `parts` in place of `content`, or by the role `model`."""
    if not path.lower().endswith(".jsonl"):
        return older_chats.recognises(path, head)
    if _MODELS_ROLE.search(head) and _has_a_models_message(head):
        return True
    if '"parts"' not in head and '"systemPayload"' not in head:
        return False
    for line in head.lstrip("\ufeff").split("\n"):
        row = json_lines.parse(line)
        if row is None and _START_OF_PARTS.search(line, 0, _ENVELOPE_CHARS):
            return True  # The head ends inside this row.
        if row and ("message" in row or "systemPayload" in row):
            return "parts" in mapping(row, "message") or "systemPayload" in row
    return False


def read(path: str, skip: Skip) -> Iterator[Step]:
    if not path.lower().endswith(".jsonl"):
        return _steps(older_chats.rows(path), path)
    work = subagents.Work()
    for subagent in _subagent_files(path):
        work.add(_steps(json_lines.rows(subagent, skip), subagent))
    own_rows = (row for row in json_lines.rows(path, skip) if not row.get("isSidechain"))
    return work.among(_steps(own_rows, path))


def read_rows(rows: Sequence[Row], path: str) -> Iterator[Step]:
    chat = Chat(path, is_live=True)
    for row in rows:
        yield from chat.steps_in(row)


def _has_a_models_message(head: str) -> bool:
    rows = map(json_lines.parse, head.split("\n"))
    return any(text(mapping(row, "message"), "role") == "model" for row in rows)


def _steps(rows: Iterable[Row], path: str) -> Iterator[Step]:
    chat = Chat(path)
    for row in rows:
        yield from chat.steps_in(row)
    yield from chat.loose_ends()


def _roots() -> list[str]:
    """The host's folder, and the ones that a variable or a setting has moved its chats to."""
    settings = json_files.read_leniently(setup.hooks_file())
    configured = os.path.expanduser(text(settings.get("advanced"), "runtimeOutputDir"))
    roots = [setup.folder(), locations.from_variable("QWEN_RUNTIME_DIR", setup.folder()), configured]
    return list(dict.fromkeys(filter(os.path.isabs, roots)))


def _subagent_files(path: str) -> list[str]:
    chats, name = os.path.split(os.path.abspath(path))
    project = os.path.dirname(chats.removesuffix(f"{os.sep}archive"))
    folder = os.path.join(project, "subagents", os.path.splitext(name)[0])
    return list(filter(os.path.isfile, matching(folder, "*.jsonl")))
