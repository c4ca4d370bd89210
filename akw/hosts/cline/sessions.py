"""A session of Cline's CLI or SDK: `ID.messages.json`, its manifest `ID.json`, and a file for each subagent."""

import os
import re
from collections.abc import Iterator

from akw.base import json_files
from akw.base.errors import Invalid
from akw.hosts import json_lines, subagents
from akw.hosts.cline import json_lists
from akw.hosts.cline.conversation import Conversation
from akw.hosts.file_search import matching
from akw.hosts.json_lines import Row, Skip, mapping, mappings
from akw.hosts.payloads import text
from akw.hosts.transcript import Session, Step

SUFFIX = ".messages.json"

_OF_A_HELPER = re.compile(r'"agent":\s*"(?:subagent|teammate)"')
_HEADER_CHARS = 500


def main_file(folder: str) -> str:
    return os.path.join(folder, os.path.basename(folder) + SUFFIX)


def recognises(path: str, head: str) -> bool:
    has_messages = '"messages"' in head or '"role"' in head
    return path.lower().endswith(SUFFIX) and has_messages and not _is_of_a_helper(head)


def title_of(path: str) -> str:
    """A session's name. Until someone gives it one, Cline takes the start of the prompt."""
    if not path.lower().endswith(SUFFIX):
        return ""
    manifest = _manifest(path)
    title = text(manifest.get("metadata"), "title")
    prompt = " ".join(text(manifest, "prompt").split())
    opening = re.sub(r"^<user_\w+[^>]*>\s*", "", prompt)
    return "" if opening.startswith(title.rstrip(".…")) else title


def read(path: str, skip: Skip) -> Iterator[Step]:
    saved = _saved(path, skip)
    manifest = _manifest(path)
    metadata = mapping(manifest, "metadata")
    session = Session(
        "cline",
        text(saved, "sessionId") or text(manifest, "session_id") or os.path.basename(path)[: -len(SUFFIX)],
        text(manifest, "cwd") or text(manifest, "workspace_root") or _folder_in(text(saved, "system_prompt")),
        branch=text(metadata.get("git"), "branch"),
        remote=text(metadata.get("git"), "url"),
        title=title_of(path),
    )
    if isinstance(manifest.get("interactive"), bool):
        session.note_caller(is_script=not manifest["interactive"])
    started_at = json_lines.time_of(manifest.get("started_at") or saved.get("updated_at"), json_lines.modified(path))
    messages = mappings(saved, "messages")
    # Cline can take over another host's session. What was said until then is in that host's history.
    if taken_over_at := json_lines.time_of(mapping(metadata, "importedFrom").get("importedAt"), ""):
        messages = [message for message in messages if json_lines.time_of(message.get("ts"), "") > taken_over_at]
    messages += _summaries(path)
    work = subagents.Work()
    for helpers_messages in _helpers_messages(path, skip):
        work.add(Conversation(Session("cline", session.id, session.folder), started_at).steps(helpers_messages))
    return work.among(Conversation(session, started_at).steps(messages))


def _saved(path: str, skip: Skip) -> Row:
    """What a file of messages holds. One may be a bare list of them."""
    if json_lines.head(path).lstrip("\ufeff \t\r\n").startswith("["):
        return {"messages": json_lists.read(path, skip)}
    return json_lines.whole_file(path)


def _manifest(path: str) -> Row:
    return json_files.read_note(f"{path[: -len(SUFFIX)]}.json")


def _summaries(path: str) -> list[Row]:
    """The summary of a compaction. Newer versions keep that in a file of its own, and leave the messages whole."""
    compacted = mappings(json_files.read_note(f"{path[: -len(SUFFIX)]}.compaction.json"), "messages")
    return [message for message in compacted if text(message.get("metadata"), "kind") == "compaction_summary"]


def _folder_in(system_prompt: str) -> str:
    """The folder that the model was told of. It serves where the messages were copied without their manifest."""
    stated = re.search(r"Working Directory: (.+)", system_prompt)
    return stated[1].strip() if stated else ""


def _helpers_messages(path: str, skip: Skip) -> Iterator[list[Row]]:
    """The messages of each subagent and teammate. Their files are beside the session's, in its own folder."""
    folder = os.path.dirname(path)
    if path != main_file(folder):
        return
    for other in matching(folder, f"*{SUFFIX}"):
        if other != path:
            try:
                yield mappings(_saved(other, skip), "messages")
            except Invalid as error:
                skip(f"{os.path.basename(other)}: {error.message}")


def _is_of_a_helper(head: str) -> bool:
    return _OF_A_HELPER.search(head[:_HEADER_CHARS]) is not None
