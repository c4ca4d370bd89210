"""The transcripts in `projects/FOLDER/agent-transcripts/`. They have prompts, replies and calls, but no results."""

import os
import re
from collections.abc import Iterator

from akw.base import files
from akw.hosts import json_lines, subagents
from akw.hosts.cursor import conversation, folders, model_messages, plain_text
from akw.hosts.file_search import matching
from akw.hosts.json_lines import Row, Skip
from akw.hosts.transcript import Session, Step

FOLDER = "agent-transcripts"
SUBAGENTS = "subagents"

_FIRST_ROW = re.compile(r'\W*"role": ?"(?:user|assistant)",\s*"message": ?\{|\W*"type": ?"turn_ended",\s*"status"')
_FIRST_LINES = re.compile(r"\W*user:\s*\n.*<user_query>", re.DOTALL)


def recognises(path: str, head: str) -> bool:
    if path.lower().endswith(".txt"):
        return bool(_project(path) or _FIRST_LINES.match(head))
    if not path.lower().endswith(".jsonl"):
        return False
    return bool(_project(path) or _FIRST_ROW.match(head) or _opens_with_message(head))


def read(path: str, skip: Skip) -> Iterator[Step]:
    folder = os.path.dirname(path)
    if os.path.basename(folder) == SUBAGENTS:
        return iter(())
    rows = _rows(path, skip)
    session = Session("cursor", os.path.splitext(os.path.basename(path))[0], model_messages.stated_folder(rows))
    session.lacks_results = True
    if not session.folder and (project := _project(path)):
        session.folder = folders.of_project(project, model_messages.paths(rows))
    work = subagents.Work()
    if os.path.basename(folder) == session.id:
        for subagent in matching(folder, f"{SUBAGENTS}/*.jsonl"):
            work.add(_steps(session, subagent, _rows(subagent, skip)))
    return work.among(_steps(session, path, rows))


def _opens_with_message(head: str) -> bool:
    """Whether the first row is only a role and its message, in either order."""
    first = json_lines.first_row(head)
    return first.keys() == {"role", "message"} and isinstance(first["message"], dict)


def _project(path: str) -> str:
    """The folder that holds a transcript's `agent-transcripts`, or "" if it was copied out of that."""
    return path.rpartition(f"{os.sep}{FOLDER}{os.sep}")[0]


def _rows(path: str, skip: Skip) -> list[Row]:
    if path.lower().endswith(".txt"):
        return plain_text.rows(files.read_text(path))
    return list(json_lines.rows(path, skip))


def _steps(session: Session, path: str, rows: list[Row]) -> Iterator[Step]:
    messages = list(model_messages.read(session, rows))
    first_time = next((message.at for message in messages if message.at), json_lines.modified(path))
    return conversation.steps(session, messages, first_time)
